from contextlib import closing

import pytest
from kafka import KafkaAdminClient
from kafka.admin import ConfigResource, ConfigResourceType

from rumourwatch.inference.errors import BrokerError
from rumourwatch.stream.kafka.topics import ensure_topics
from rumourwatch.stream.settings import Settings
from tests.invented import feed


@pytest.fixture
def admin(broker):
    with closing(KafkaAdminClient(bootstrap_servers=broker)) as admin:
        yield admin


def setting(admin, topic, name):
    resource = ConfigResource(ConfigResourceType.TOPIC, topic)
    return admin.describe_configs([resource])["topic"][topic][name]["value"]


def test_state_is_compacted_and_posts_age_by_the_brokers_clock(cluster, admin):
    assert setting(admin, cluster.topics.state, "cleanup.policy") == "compact"
    assert setting(admin, cluster.topics.posts, "message.timestamp.type") == "LogAppendTime"


def test_a_conversation_lives_where_a_default_producer_sends_it(cluster):
    cluster.send_posts(feed(30))
    records = cluster.records(cluster.topics.posts)
    assert all(r.partition == cluster.topics.partition_of(r.key.decode()) for r in records)
    assert len({r.partition for r in records}) == 4


def test_a_changed_partition_count_is_caught(cluster, admin):
    admin.create_partitions({cluster.topics.posts: 5})
    with pytest.raises(BrokerError, match=r"has 5 partitions and .* has 4"):
        ensure_topics(Settings(broker=cluster.broker, prefix=cluster.prefix))
