from datetime import UTC, datetime, timedelta

import pytest

from rumourwatch.stream.runners.replay.schedule import Schedule
from rumourwatch.stream.sources.items import LocatedMessage
from tests.invented import START, deletion, edit, post


def played(*messages):
    return [slot.message for slot in Schedule(LocatedMessage(m, "file") for m in messages)]


def test_posts_and_changes_are_played_in_time_order():
    later = START + timedelta(minutes=4)
    ordered = [
        deletion(9),
        post(1),
        post(2, 1),
        edit(2, "x", 3),
        deletion(2, when=later),
        post(5, 1),
    ]
    assert played(*reversed(ordered)) == ordered


def dated(message, year):
    return message.model_copy(update={"created_at": datetime(year, 1, 1, tzinfo=UTC)})


@pytest.mark.parametrize("year", [1, 1970, 2001, 2027, 2099, 9999])
@pytest.mark.parametrize("wrong", [0, 1])
def test_a_post_with_a_wrong_date_stays_with_its_conversation(year, wrong):
    own = [post(2), post(3, 2), post(4, 2)]
    own[wrong] = dated(own[wrong], year)
    if wrong and year > START.year:
        own.append(own.pop(wrong))
    before, after = post(1, conversation="before"), post(9, conversation="after")
    assert played(after, *own, before) == [before, *own, after]


@pytest.mark.parametrize(
    "dates",
    [
        [START - timedelta(days=60 * n) for n in range(12)],
        [START + timedelta(days=3650, hours=n) for n in range(12)],
        [datetime(1970, 1, 1, n, tzinfo=UTC) for n in range(12)],
        [START - timedelta(days=3650 * (n > 200), minutes=n) for n in range(222)],
    ],
    ids=["sparse", "a drill in the future", "counted from zero", "a small event long before"],
)
def test_an_archive_with_no_stray_date_is_played_at_its_own_times(dates):
    posts = [post(1, conversation=str(n), created_at=date) for n, date in enumerate(dates)]
    assert [slot.at for slot in Schedule(LocatedMessage(p, "file") for p in posts)] == sorted(dates)


def test_however_many_dates_are_zero_or_in_the_future_they_do_not_move_the_clock():
    posts = [post(n, conversation=str(n)) for n in range(1, 100)]
    wrong = [dated(post(1, conversation=f"{y}-{n}"), y) for y in (1970, 2099) for n in range(90)]
    times = {slot.at for slot in Schedule(LocatedMessage(p, "file") for p in posts + wrong)}
    assert times == {p.created_at for p in posts}
