"""The topics: their names, their settings, and where a conversation lives in them."""

from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from kafka import KafkaAdminClient
from kafka.errors import KafkaError, TopicAlreadyExistsError
from kafka.partitioner import murmur2

from rumourwatch.inference.errors import BrokerError
from rumourwatch.stream.settings import Settings

CONNECT_TIMEOUT_MS = 4000
_DAY_MS = 24 * 60 * 60 * 1000


@dataclass(frozen=True)
class Topics:
    """The topics under one prefix on one cluster."""

    servers: list[str]
    posts: str
    assessments: str
    alerts: str
    rejects: str
    state: str
    partitions: int
    """Of `posts` and of `state`: partition n of the one holds the state for n of the other."""

    def partition_of(self, conversation_id: str) -> int:
        """Find the partition that owns a conversation, as Java's default partitioner would."""
        return _hash(conversation_id) % self.partitions


@lru_cache(maxsize=2**16)
def _hash(key: str) -> int:
    return int(murmur2(key.encode())) & 0x7FFFFFFF


def ensure_topics(settings: Settings) -> Topics:
    """Create the topics that are missing, and check the ones that are not."""
    if settings.broker is None:
        raise BrokerError("no broker is set; give --broker HOST:PORT")
    servers = settings.broker.split(",")
    try:
        admin = KafkaAdminClient(bootstrap_servers=servers, bootstrap_timeout_ms=CONNECT_TIMEOUT_MS)
    except (KafkaError, OSError):
        raise BrokerError(
            f"no Kafka broker answers at {settings.broker}; `rumourwatch broker` starts one"
        ) from None
    try:
        return _ensure(admin, servers, settings)
    except KafkaError as error:
        raise BrokerError(f"cannot set up the topics at {settings.broker}: {error}") from None
    finally:
        admin.close()


def _ensure(admin: Any, servers: list[str], settings: Settings) -> Topics:
    existing = set(admin.list_topics())

    def create(kind: str, partitions: int, configs: dict[str, str]) -> str:
        name = f"{settings.prefix}.{kind}"
        if name not in existing:
            # The replication factor is left to the cluster.
            with suppress(TopicAlreadyExistsError):  # Another process was quicker.
                admin.create_topics({name: {"num_partitions": partitions, "configs": configs}})
            admin.wait_for_topics([name])
        return name

    def count_partitions(name: str) -> int:
        return len(admin.describe_topics([name])[0]["partitions"])

    posts = create("posts", settings.partitions, _kept_for(days=7))
    partitions = count_partitions(posts)
    topics = Topics(
        servers=servers,
        posts=posts,
        assessments=create("assessments", partitions, _kept_for(days=7)),
        alerts=create("alerts", 1, _kept_for(days=30)),
        rejects=create("rejects", 1, _kept_for(days=7)),
        state=create(
            "state", partitions, {"cleanup.policy": "compact", "segment.ms": f"{_DAY_MS}"}
        ),
        partitions=partitions,
    )
    if (found := count_partitions(topics.state)) != partitions:
        raise BrokerError(
            f"{posts} has {partitions} partitions and {topics.state} has {found}, so conversations "
            "would lose their state; start afresh under another --prefix"
        )
    return topics


def _kept_for(days: int) -> dict[str, str]:
    # By the broker's clock: a producer that stamped a post with 2015 would see it deleted at once.
    return {
        "cleanup.policy": "delete",
        "retention.ms": f"{days * _DAY_MS}",
        "segment.ms": f"{_DAY_MS}",
        "message.timestamp.type": "LogAppendTime",
    }
