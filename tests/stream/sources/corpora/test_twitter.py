from datetime import timedelta

import pytest

from rumourwatch.inference.compact_posts import CompactPost, time_order
from rumourwatch.training.corpora.archive import read_archive
from tests.invented import START, post, write_thread
from tests.invented_corpora import edge, snowflake, write_lines

ID = snowflake(0)
SOURCE, FIRST, SECOND = (7, ID, 0.0), (8, "11", 1.5), (9, "12", 3.0)
TABLE = [
    "source_id,tweet_id,parent_idx,self_idx,num_parent,text",
    f"{ID},{ID},None,1,1,the bridge is shut . URL",
    f"{ID},{ID}_2,2,3,1,Not true",
    f"{ID},{ID}_1,1,2,1,Source ?",
]


def write_tree(root, *edges, corpus="twitter16"):
    write_lines(root / corpus / "source_tweets.txt", [f"{ID}\tthe bridge URL is shut"])
    return write_lines(root / corpus / f"tree/{ID}.txt", edges)


def read(*paths):
    archive = read_archive(paths)
    assert not archive.rejects
    return sorted((found.message for found in archive.messages), key=time_order)


def test_a_tree_gives_a_dated_source_and_textless_replies(tmp_path):
    write_tree(tmp_path, edge(None, SOURCE), edge(SOURCE, FIRST), edge(FIRST, SECOND))
    posts = read(tmp_path)
    assert [(p.id, p.parent_id, p.author.id, p.text, p.created_at - START) for p in posts] == [
        (ID, None, "7", "the bridge is shut", timedelta()),
        ("11", ID, "8", "", timedelta(minutes=1.5)),
        ("12", "11", "9", "", timedelta(minutes=3)),
    ]
    assert [CompactPost.of(p).has_urls for p in posts] == [True, False, False]


@pytest.mark.parametrize(
    "quirk",
    [
        edge(SOURCE, (5, ID, 0.2)),
        edge(FIRST, (5, "11", 9.0)),
        edge(FIRST, FIRST),
        edge(SOURCE, FIRST),
        edge(SOURCE, SECOND),
        edge(SECOND, FIRST),
        edge(FIRST, (5, ID, 4.0)),
    ],
    ids=["retweet", "reply retweeted", "loop", "repeat", "two parents", "cycle", "source as child"],
)
def test_a_quirk_changes_nothing(tmp_path, quirk):
    edges = edge(None, SOURCE), edge(SOURCE, FIRST), edge(FIRST, SECOND)
    write_tree(tmp_path / "clean", *edges)
    write_tree(tmp_path / "quirky", quirk, *edges)
    assert read(tmp_path / "quirky") == read(tmp_path / "clean")


def test_the_file_names_the_source_even_if_the_root_is_an_earlier_tweet(tmp_path):
    root = 7, "10", -30.0
    write_tree(tmp_path, edge(None, root), edge(root, (5, ID, 0.2)), edge(SOURCE, FIRST))
    assert [(p.id, p.parent_id, p.author.id) for p in read(tmp_path)] == [
        ("10", ID, "7"),
        (ID, None, "7"),
        ("11", ID, "8"),
    ]


def test_a_bad_edge_and_a_tree_without_a_source_are_rejected(tmp_path):
    tree = write_tree(tmp_path, edge(None, SOURCE), "['7', '1")
    assert [str(reject.place) for reject in read_archive([tmp_path]).rejects] == [f"{tree}:2"]
    assert "source_tweets.txt" in read_archive([tree]).rejects[-1].cause


def test_reply_text_is_read_alone_in_its_order(tmp_path):
    write_lines(tmp_path / "twitter16/data.csv", TABLE)
    write_lines(tmp_path / "twitter16/split_0/test.csv", ["never read"])
    assert [(p.id, p.parent_id, p.text) for p in read(tmp_path)] == [
        (ID, None, "the bridge is shut ."),
        (f"{ID}_1", ID, "Source ?"),
        (f"{ID}_2", f"{ID}_1", "Not true"),
    ]


def test_reply_text_replaces_the_textless_replies_of_either_corpus(tmp_path):
    for corpus in "twitter15", "twitter16":
        write_tree(tmp_path / "trees", edge(SOURCE, FIRST), corpus=corpus)
    write_lines(tmp_path / "text/twitter16/data.csv", TABLE)
    assert [p.text for p in read(tmp_path)] == ["the bridge is shut", "Source ?", "Not true"]


def test_a_raw_copy_is_played_in_place_of_renumbered_replies(tmp_path):
    write_lines(tmp_path / "twitter16/data.csv", TABLE)
    write_tree(tmp_path, edge(SOURCE, FIRST), edge(SOURCE, SECOND), corpus="twitter15")
    write_thread(tmp_path, "flood", [post(ID, None, "Raw", minute=0), post(11, ID, "Raw too")])
    assert {p.id: p.text for p in read(tmp_path)} == {ID: "Raw", "11": "Raw too", "12": ""}
