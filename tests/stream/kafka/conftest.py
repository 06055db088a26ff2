from contextlib import closing

import pytest

from rumourwatch.stream.kafka.broker import free_port, running_broker
from tests.cluster import Cluster


@pytest.fixture(scope="session")
def broker(tmp_path_factory):
    port = free_port()
    with running_broker(port, tmp_path_factory.mktemp("kafka")):
        yield f"127.0.0.1:{port}"


@pytest.fixture
def cluster(broker, tmp_path):
    with closing(Cluster(broker, tmp_path)) as cluster:
        yield cluster
