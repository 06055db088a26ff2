from datetime import timedelta

from rumourwatch.stream.runners.replay.pacing import paced
from rumourwatch.stream.runners.replay.schedule import ScheduledMessage
from tests.invented import START


def play(minutes, speed):
    """Give the second at which each batch came, with its size."""
    now = [0.0]

    def sleep(seconds):
        now[0] += seconds

    times = [START + timedelta(minutes=minute) for minute in minutes]
    slots = [ScheduledMessage(at, 0, None, False, at) for at in times]
    return [(now[0], len(batch)) for batch in paced(slots, speed, 10, lambda: now[0], sleep)]


def test_posts_fall_due_on_the_archives_clock_and_long_pauses_are_cut():
    assert play([0, 1, 1, 3, 100_000], speed=60) == [(0, 1), (1, 2), (3, 1), (13, 1)]


def test_full_speed_never_waits():
    assert play([0, 1, 100_000], speed=None) == [(0, 3)]
