"""A worker process: the agent in a Faust app, with metrics."""

import asyncio
import logging
import tempfile
from pathlib import Path

import faust

from rumourwatch.inference.model.bundle import load_bundle
from rumourwatch.stream import metrics
from rumourwatch.stream.kafka.agent import Agent
from rumourwatch.stream.kafka.topics import Topics, ensure_topics
from rumourwatch.stream.settings import Settings

log = logging.getLogger(__name__)


def run_worker(settings: Settings) -> None:
    """Assess posts until SIGTERM or SIGINT."""
    model = load_bundle(settings.model)
    topics = ensure_topics(settings)
    port = metrics.serve(settings.metrics_host, settings.metrics_port, model.name)
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", level=logging.WARNING)
    logging.getLogger("rumourwatch").setLevel(logging.INFO)
    log.info("Model %s; metrics at http://%s:%d/metrics", model.name, settings.metrics_host, port)

    loop = asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    with tempfile.TemporaryDirectory(prefix="rumourwatch-") as scratch:
        app = create_app(f"{settings.prefix}.workers", topics, settings.data_dir or Path(scratch))
        agent = Agent(app, topics, model, settings.policy)
        # Bytes, since Faust would throw its own decoding errors into the agent.
        posts = app.topic(topics.posts, key_type=bytes, value_type=bytes, allow_empty=True)
        app.agent(posts, name="monitor")(agent.consume)  # type: ignore[arg-type]
        app.on_partitions_assigned.connect(agent.on_assigned)  # type: ignore[arg-type]
        app.finalize()
        faust.Worker(
            app, loop=loop, loglevel=logging.WARNING, quiet=True, override_logging=False
        ).execute_from_commandline()


def create_app(group: str, topics: Topics, data_dir: Path) -> faust.App:
    """Configure Faust to move records and do nothing else."""
    data_dir.mkdir(parents=True, exist_ok=True)
    return faust.App(
        group,
        broker=[f"kafka://{server}" for server in topics.servers],
        datadir=data_dir,
        key_serializer="raw",
        value_serializer="raw",
        web_enabled=False,  # It would listen on every interface.
        topic_allow_declare=False,
        topic_disable_leader=True,
        table_standby_replicas=0,
        worker_redirect_stdouts=False,
        consumer_auto_offset_reset="earliest",
        broker_commit_interval=1.0,
        broker_heartbeat_interval=1.0,
        broker_session_timeout=20.0,  # How long a killed worker's partitions stand still.
        producer_acks=-1,
        producer_max_batch_size=256 * 1024,
    )
