from rumourwatch.training.corpora.archive import read_archive
from tests.invented import post, write_thread
from tests.invented_corpora import write_processed

POSTS = [post(1), post(2, 1)]


def test_only_non_rumours_are_read(tmp_path):
    [thread] = read_archive([write_processed(tmp_path, [POSTS])]).threads
    assert (thread.event, thread.is_rumour) == ("prince-toronto", False)
    assert [(p.id, p.parent_id, p.text) for p, _, _ in thread.posts] == [
        (p.id, p.parent_id, p.text) for p in POSTS
    ]
    assert not read_archive([write_processed(tmp_path, [POSTS], label=1)]).threads


def test_a_raw_copy_wins(tmp_path):
    processed = write_processed(tmp_path, [POSTS])
    raw = write_thread(tmp_path, "prince-toronto", [post(1, text="Raw")], None)
    assert [p.text for p, _, _ in read_archive([processed, raw]).messages] == ["Raw"]


def test_the_real_files_hold_the_published_non_rumours(published):
    archive = read_archive([published("pheme-small-events-processed")])
    assert (len(archive.threads), len(archive.messages), archive.rejects) == (193, 447, [])
