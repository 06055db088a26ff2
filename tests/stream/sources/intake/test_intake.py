import pytest
from hypothesis import given
from hypothesis import strategies as st

from rumourwatch.inference.posts import Deletion
from rumourwatch.stream.monitor.expiry import DAY
from rumourwatch.stream.sources.intake.fetches import FetchSchedule
from rumourwatch.stream.sources.intake.index import PostIndex
from rumourwatch.stream.sources.intake.intake import Intake
from rumourwatch.stream.sources.items import PlatformPost
from rumourwatch.stream.sources.selection import Selection
from tests.invented import START


def post(id, parent=None, text="Words", **fields):
    root = None if parent else f"x:{id}"
    return PlatformPost(f"x:{id}", root, parent and f"x:{parent}", text, START, "twitter", **fields)


def take(intake, *items):
    return [found.message for item in items for found in intake.process(item, "file")]


@pytest.mark.parametrize(
    ("keyword", "text", "is_chosen"),
    [
        ("flood", "A #FLOOD!", True),
        ("flood", "Floodlights, and a flashflood", False),
        ("flood*", "Flooding in Averly", True),
        ("#flood", "A flood", False),
        ("gas leak", "A gas\n leak", True),
        ("c++ (beta)", "C++ (beta) is out", True),
        ("\u6d2a\u6c34", "\u5927\u6d2a\u6c34\u3067\u3059", True),
    ],
)
def test_keywords_are_whole_words_in_any_case(keyword, text, is_chosen):
    assert Selection((keyword,)).matches(post(1, text=text)) == is_chosen


@given(st.data())
def test_replies_that_name_only_a_parent_find_their_source_in_any_order(data):
    parents = {n: data.draw(st.sampled_from([None, *range(1, n)])) for n in range(1, 12)}
    lost = data.draw(st.sampled_from([None, *parents]))
    items = data.draw(st.permutations([post(*pair) for pair in parents.items() if pair[0] != lost]))
    intake = Intake(PostIndex.temporary())
    posts = take(intake, *items, *items[:3]) + [found.message for found in intake.release_orphans()]

    def root(n):
        return n if n == lost or parents[n] is None else root(parents[n])

    assert sorted((p.id, p.conversation_id) for p in posts) == sorted(
        (f"x:{n}", f"x:{root(n)}") for n in parents if n != lost
    )


def test_a_links_headline_chooses_a_post_and_so_does_quoting_a_chosen_one():
    posts = (
        post(1, headline="Flood kills ten"),
        *(post(n + 1, quoted_id=f"x:{n}") for n in (1, 7)),
    )
    assert [p.id for p in take(Intake(PostIndex.temporary(), Selection(("flood",))), *posts)] == [
        "x:1",
        "x:2",
    ]


def test_a_cycle_of_parents_ends():
    intake = Intake(PostIndex.temporary())
    assert take(intake, post(1, 2), post(2, 1)) == []
    assert len(list(intake.release_orphans())) == 2


def test_a_later_look_at_a_post_is_a_repeat_unless_it_is_a_later_edit():
    first, second = (START.replace(hour=hour) for hour in (10, 11))
    messages = take(
        Intake(PostIndex.temporary()),
        post(1, followers=5),
        post(1, followers=6),
        post(1, text="Third", edited_at=second),
        post(1, text="Second", edited_at=first),
    )
    assert [message.text for message in messages] == ["Words", "Third"]


def test_a_post_that_comes_after_its_deletion_has_no_text():
    intake = Intake(PostIndex.temporary(), Selection(("words",)))
    assert take(intake, Deletion.of("x:1")) == []
    blank, deletion = take(intake, post(1, handle="ana"))
    assert (blank.text, blank.author, deletion.id) == ("", None, "x:1")


def test_a_deletion_is_passed_on_after_its_conversation_is_dropped_but_not_for_ever():
    index = PostIndex.temporary()
    intake = Intake(index, Selection(("words",)))
    take(intake, post(1), post(2))
    [now] = index.db.execute("SELECT max(seen_at) FROM posts").fetchone()
    index.expire(now + 31 * DAY, 30, 90)
    assert take(intake, post(3, 1, "A late reply")) == []
    assert len(take(intake, Deletion.of("x:1"))) == 1
    index.expire(now + 91 * DAY, 30, 90)
    assert index.db.execute("SELECT count(*) FROM posts").fetchone() == (0,)


def test_lone_sources_cannot_crowd_out_the_visits_to_a_lively_conversation():
    fetches = FetchSchedule(index := PostIndex.temporary(), 0, repeatedly=True)
    take(Intake(index, None, fetches.on_new_post), *map(post, range(1, 50)), post(50, 49))
    assert "x:49" in {fetch.conversation_id for _ in range(2) for fetch in fetches.due(1)}
