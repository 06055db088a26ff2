from contextlib import closing

import pytest

from rumourwatch.stream.desk.database import Database
from rumourwatch.stream.desk.notifier import Notifier
from rumourwatch.stream.runners.desk.remote import KafkaLink
from tests.cluster import wait_until


class Reader:
    """The half of a desk that reads Kafka."""

    def __init__(self, database, settings):
        self._database, self._settings = database, settings
        self.restart()

    def restart(self):
        notifier = Notifier(self._database, self._settings)
        self.link = KafkaLink(self._database, notifier, self._settings)

    def column(self, query):
        with self._database.read() as db:
            return [row[0] for row in db.execute(query)]

    def read_until(self, query, expected):
        def has_it():
            self.link.jobs[0]()
            assert self.link.trouble is None
            return self.column(query) == expected

        wait_until(has_it, f"{expected} from {query}")


@pytest.fixture
def reader(cluster, tmp_path):
    with closing(Database(tmp_path / "desk.sqlite")) as database:
        yield Reader(database, cluster.settings)
