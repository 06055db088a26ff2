import json

from rumourwatch.training.corpora.archive import read_archive
from tests.invented import post, write_thread
from tests.invented_corpora import reddit, write_replies

POSTS = [post(1), post(2, 1), post(3, 2)]


def read(*paths):
    archive = read_archive(paths)
    assert not archive.rejects
    return sorted((found.message for found in archive.messages), key=lambda p: p.id)


def test_a_twitter_thread_has_an_event_only_inside_an_event_folder(tmp_path):
    placed = write_replies(tmp_path / "twitter-english/flood", POSTS)
    unplaced = write_replies(tmp_path / "a-test-set", POSTS)
    assert [p.event for p in read(unplaced)] == [None] * 3
    assert [p.event for p in read(unplaced, placed)] == ["flood"] * 3


def test_a_reddit_thread_is_read_without_its_stubs(tmp_path):
    thread = write_replies(tmp_path, [*POSTS[:2], post(3, 2, "[deleted]")], reddit)
    (thread / "replies/4.json").write_text('{"kind": "more", "data": {"id": "4"}}')
    posts = read(thread)
    assert [(p.id, p.parent_id, p.created_at) for p in posts] == [
        (p.id, p.parent_id, p.created_at) for p in POSTS
    ]
    assert {(p.platform, p.event, p.urls) for p in posts} == {("reddit", None, ())}
    assert posts[2].text == "[deleted]"


def test_a_reddit_source_is_its_title_its_text_and_its_link(tmp_path):
    listing = reddit(post(1, text="Bridge &amp; road shut"))
    listing["data"]["children"][0]["data"] |= {"selftext": "Is it so?", "is_self": False}
    thread = write_replies(tmp_path, POSTS[:1], reddit)
    (thread / "source-tweet/1.json").write_text(json.dumps(listing))
    [source] = read(thread)
    assert source.text == "Bridge & road shut\n\nIs it so?"
    assert source.urls == ("https://example.org/r",)


def test_a_thread_that_pheme_has_too_is_played_once_and_kept_twice(tmp_path):
    write_thread(tmp_path / "pheme", "flood", POSTS[:2])
    write_replies(tmp_path / "rumoureval", POSTS)
    assert [p.id for p in read(tmp_path)] == ["1", "2", "3"]
    sizes = {thread.corpus: len(thread.posts) for thread in read_archive([tmp_path]).threads}
    assert sizes == {"pheme": 2, "rumoureval": 3}
