import json
import shutil
from collections import Counter

import pytest

from rumourwatch.inference.errors import InputError
from rumourwatch.training.corpora.archive import read_archive
from tests.invented import post, tweet, write_thread

POSTS = [post(1), post(2, 1), post(3, 2)]


def shape(*paths):
    archive = read_archive(paths)
    assert not archive.rejects
    return sorted((p.id, p.parent_id, p.conversation_id) for p, _, _ in archive.messages)


EXPECTED = [("1", None, "1"), ("2", "1", "1"), ("3", "2", "1")]


@pytest.fixture
def thread(tmp_path):
    return write_thread(tmp_path / "pheme", "flood", POSTS)


def add_reaction(thread, record):
    (thread / "reactions" / f"{record['id_str']}.json").write_text(json.dumps(record))


@pytest.mark.parametrize("veracity_layout", [True, False])
@pytest.mark.parametrize("levels_up", range(4))
def test_either_layout_is_read_from_any_level(tmp_path, veracity_layout, levels_up):
    thread = write_thread(tmp_path, "flood", POSTS, veracity_layout=veracity_layout)
    path = [thread, *thread.parents][levels_up]
    assert shape(path) == EXPECTED
    assert {found.message.event for found in read_archive([path]).messages} == {"flood"}


@pytest.mark.parametrize("kind", ["zip", "tar", "gztar", "bztar", "xztar"])
def test_an_archive_is_read_directly_and_a_cut_one_is_refused(tmp_path, thread, kind):
    archive = tmp_path / shutil.make_archive(tmp_path / "packed", kind, tmp_path / "pheme")
    assert shape(archive) == EXPECTED
    archive.write_bytes(archive.read_bytes()[: archive.stat().st_size // 3])
    with pytest.raises(InputError, match=r"packed.* cannot be read"):
        read_archive([archive])


def test_macos_litter_and_a_repeated_source_change_nothing(thread):
    (thread / "reactions" / "._2.json").write_bytes(b"\x00\x05\x16\x07")
    add_reaction(thread, tweet(POSTS[0]))
    assert shape(thread) == EXPECTED


def test_a_thread_in_both_releases_is_read_once(tmp_path, thread):
    other = write_thread(tmp_path / "older", "flood", POSTS[:2], veracity_layout=False)
    assert shape(other, thread) == EXPECTED


def test_replies_with_a_missing_or_no_parent_are_kept(thread):
    add_reaction(thread, tweet(post(4, 99)))
    add_reaction(thread, tweet(post(5)))
    assert shape(thread) == [*EXPECTED, ("4", "99", "1"), ("5", "1", "1")]


def test_a_source_that_answers_another_tweet_is_still_the_source(tmp_path):
    assert shape(write_thread(tmp_path, "flood", [post(1, 77)])) == EXPECTED[:1]


def test_a_broken_tweet_is_rejected_by_its_file_and_the_rest_are_read(thread):
    (thread / "reactions" / "9.json").write_text('{"id_str": ')
    archive = read_archive([thread])
    [reject] = archive.rejects
    assert reject.place.file.endswith("reactions/9.json")
    assert "JSON" in reject.cause
    assert len(archive.messages) == 3


def test_the_real_release_is_read_whole(pheme_archive):
    threads = pheme_archive.threads
    assert not pheme_archive.rejects
    assert Counter(thread.is_rumour for thread in threads) == {True: 2402, False: 699}
    assert sum(len(thread.posts) for thread in threads if thread.is_rumour) == 32_925
