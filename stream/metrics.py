"""A worker's Prometheus metrics."""

from collections import Counter as Tally
from typing import get_args

from prometheus_client import Counter, Gauge, Histogram, start_http_server

from rumourwatch.inference.errors import SettingsError
from rumourwatch.stream.monitor.alerts import Reason
from rumourwatch.stream.monitor.monitor import Outcome

RECORDS = Counter("rumourwatch_records", "Records read from the posts topic.", ["outcome"])
ASSESSMENTS = Counter("rumourwatch_assessments", "Assessments published.", ["rejected"])
ALERTS = Counter("rumourwatch_alerts", "Alert messages published.", ["reason", "status"])
CONVERSATIONS = Gauge("rumourwatch_conversations", "Conversations in memory.")
PARTITIONS = Gauge("rumourwatch_partitions", "Partitions of the posts topic that this worker owns.")
MODEL = Gauge("rumourwatch_model_info", "The model in use.", ["model"])
BATCH_SECONDS = Histogram(
    "rumourwatch_batch_seconds", "Time from taking a batch until its outputs and state are durable."
)


def serve(host: str, port: int, model: str) -> int:
    """Serve the metrics from a thread, and give the port."""
    MODEL.labels(model).set(1)
    # Every series starts at zero, or Prometheus would miss its first increase.
    for outcome in "accepted", "repeated", "forwarded", "rejected":
        RECORDS.labels(outcome)
    for rejected in "true", "false":
        ASSESSMENTS.labels(rejected)
    for reason in get_args(Reason):
        ALERTS.labels(reason, "raised")
        ALERTS.labels(reason, "withdrawn")
    try:
        server, _ = start_http_server(port, host)
    except OSError as error:
        raise SettingsError(
            f"cannot serve metrics on {host}:{port}: {error.strerror}; choose a --metrics-port"
        ) from None
    return server.server_port


def count(posts: int, outcome: Outcome) -> None:
    """Count what a monitor made of some posts."""
    RECORDS.labels("accepted").inc(posts - outcome.repeats)
    RECORDS.labels("repeated").inc(outcome.repeats)
    for rejected, amount in Tally(a.rejected for a in outcome.assessments).items():
        ASSESSMENTS.labels(str(rejected).lower()).inc(amount)
    for alert in outcome.alerts:
        ALERTS.labels(alert.reason, alert.status).inc()
