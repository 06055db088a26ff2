"""A post's wrong date changes nothing for the other conversations of its claim."""

from datetime import UTC, datetime

import pytest

from tests.invented import START
from tests.newsroom import BRIDGE, BRIDGE_AGAIN, BRIDGE_CARS, UNRELATED, Newsroom, replies, source

YEARS = [1, 1970, 2015, 2029, 9999]


def dated(post, year):
    return post.model_copy(update={"created_at": datetime(year, 1, 1, tzinfo=UTC)})


def speed_after(room, stray, minute=0):
    room.hear(source("a", BRIDGE, minute, replay=stray.replay), *replies("a", 2, minute=minute))
    room.hear(stray)
    room.hear(source("b", BRIDGE, minute, replay=stray.replay), *replies("b", 31, minute=minute))
    return room.alert("b").spread.posts_an_hour


@pytest.mark.parametrize("year", YEARS)
def test_a_claims_speed_goes_on_counting(model, year):
    [reply] = replies("a", 1, "Source?")
    assert speed_after(Newsroom(model), dated(reply, year)) == speed_after(Newsroom(model), reply)


def test_it_does_so_too_when_a_worker_reads_an_archive(model):
    [reply] = replies("a", 1, "Source?")
    stray = dated(reply, START.year).model_copy(update={"replay": True})
    assert speed_after(Newsroom(model), stray, minute=-11 * 365 * 24 * 60) >= 32


@pytest.mark.parametrize("year", YEARS)
@pytest.mark.parametrize("wrong", range(3))
def test_grouping_and_suggestions_are_as_with_the_right_date(model, year, wrong):
    def play(posts):
        room = Newsroom(model)
        room.hear(source("first", UNRELATED[0]), *posts)
        room.judge("0", "false")
        return [(a.conversation_id, a.suggestion) for a in room.alerts]

    posts = [source(str(n), text) for n, text in enumerate([BRIDGE, BRIDGE_AGAIN, BRIDGE_CARS])]
    expected = play(posts)
    posts[wrong] = dated(posts[wrong], year)
    assert play(posts) == expected
