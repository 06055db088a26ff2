"""Time triage with few claims and verdicts, and with a hundred times as many."""

import random
import time
from itertools import chain, islice
from statistics import median

import typer

from benchmarks.engine import TURNS, one_core
from benchmarks.inputs import claims
from benchmarks.tables import row, table
from rumourwatch.inference.model.bundle import load_bundle
from rumourwatch.stream.triage.events import Event
from tests.newsroom import Newsroom, verdict_event

FINDINGS = "true", "false", "unverified"
SIZES = 500, 50_000
TIMED, REPLIES = 10, 16


class Busy:
    """Triage with some open claims, and a tenth as many verdicts."""

    def __init__(self, size: int) -> None:
        self._room, self._rng = Newsroom(load_bundle()), random.Random(0)
        self._feed = claims(0, REPLIES)
        sources = (own[0] for own in self._feed)
        for source in islice(sources, size // 10):
            self._room.hear(source)
            self._judge(source.id)
        self._room.hear(*islice(sources, size))
        self._room.alerts.clear()

    def costs(self) -> tuple[float, float]:
        """Give the seconds for a post, in conversations of PHEME's mean size, and for a verdict."""
        posts = list(chain.from_iterable(islice(self._feed, TIMED)))
        signals = self._room.monitor.process(posts).signals
        return self._seconds(*signals) / len(posts), self._judge(posts[0].id)

    def _judge(self, id: str) -> float:
        verdict = self._rng.choice(FINDINGS)
        return self._seconds(verdict_event(id, self._room.now, conversation_id=id, verdict=verdict))

    def _seconds(self, *events: Event) -> float:
        began = time.perf_counter()
        self._room.send(*events)
        return time.perf_counter() - began


def main() -> None:
    """Print the median cost of a post and of a verdict."""
    with one_core():
        rooms = [Busy(size) for size in SIZES]
        turns = [[room.costs() for room in rooms] for _ in range(TURNS)]
    table("Triage", "", "500 claims, 50 verdicts", "50,000 and 5,000", "Ratio")
    for n, (name, unit) in enumerate({"A post, in µs": 1e6, "A verdict, in ms": 1e3}.items()):
        few, many = (unit * median(turn[size][n] for turn in turns) for size in (0, 1))
        row(name, few, many, many / few)


if __name__ == "__main__":
    typer.run(main)
