import gzip

import pytest

from rumourwatch.inference.errors import InputError
from rumourwatch.stream.feeds.archive import read_archive
from tests.invented import post

POSTS = [post(1, text="Caf\u00e9 shut \u2028 \U0001f525"), post(2, 1)]
LINES = [p.to_json().decode() for p in POSTS]


def read(tmp_path, content):
    (tmp_path / "posts.jsonl").write_bytes(content)
    archive = read_archive([tmp_path / "posts.jsonl"])
    return [found.message for found in archive.messages], archive.rejects


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r", "\n \n\n"])
def test_a_file_as_editors_save_it_gives_the_same_posts(tmp_path, encoding, newline):
    assert read(tmp_path, newline.join(LINES).encode(encoding)) == (POSTS, [])


def test_bad_lines_are_rejected_by_number_and_the_rest_are_read(tmp_path):
    lines = [b"Export of 1 March", LINES[0].encode(), b"x" * 10**6, b'"\xe9"', LINES[1].encode()]
    posts, rejects = read(tmp_path, b"\n".join(lines))
    assert posts == POSTS
    assert [(r.place.line, r.truncated) for r in rejects] == [(1, False), (3, True), (4, False)]
    assert rejects[2].record == '"\\xe9"'


def test_a_gzipped_file_is_read(tmp_path):
    (tmp_path / "posts.jsonl.gz").write_bytes(gzip.compress("\n".join(LINES).encode()))
    assert [
        found.message for found in read_archive([tmp_path / "posts.jsonl.gz"]).messages
    ] == POSTS


def test_a_folder_with_nothing_to_read_is_an_error(tmp_path):
    (tmp_path / "notes.txt").write_text("nothing")
    with pytest.raises(InputError, match="holds no PHEME threads"):
        read_archive([tmp_path])
