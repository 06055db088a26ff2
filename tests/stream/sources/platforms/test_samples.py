"""The platforms' real payloads."""

import json
import tarfile

import pytest

from tests.commands import read_lines, succeed
from tests.saved import Read


@pytest.fixture(scope="module")
def samples(published, tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")
    with tarfile.open(published("feed-samples")) as archive:
        archive.extractall(folder, filter="data")
    return folder / "feed-samples"


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        (
            "bluesky/expected_v1.jsonl",
            {"like": 105, "post": 17, "other": 12, "repost": 15, "deletion": 1, "account": 2},
        ),
        ("bluesky/getPostThread.json", {"post": 59, "stub": 1}),
        ("bluesky/golden_v1.jsonl", {"like": 1, "post": 1, "repost": 1, "other": 5, "account": 2}),
        ("mastodon/context.json", {"post": 3}),
        ("mastodon/status_with_previewcard.json", {"post": 1}),
        ("mastodon/tag_timeline.json", {"post": 20}),
        ("reddit/49l01s.raw.json", {"post": 191, "deletion": 4, "stub": 13}),
        ("x-api-v2/edited_after.jsonl", {"post": 1, "edit": 1}),
        ("x-api-v2/edited_before.jsonl", {"post": 1, "edit": 1}),
        ("x-api-v2/flat.jsonl", {"repost": 47, "post": 82, "repeat": 2}),
        ("x-api-v2/noflat.jsonl", {"repost": 47, "post": 82, "repeat": 2}),
        ("x-api-v2/streaming_output_with_error.jsonl", {"post": 10, "rejected": 1}),
        ("x-api-v2/tweets_compliance.jsonl", {"deletion": 2}),
    ],
)
def test_every_record_is_counted(samples, name, counts):
    assert Read(samples / name).counts == counts


def test_jetstream_has_one_fate_for_each_line(samples):
    for path in (samples / "bluesky").glob("*.jsonl"):
        assert sum(Read(path).counts.values()) == len(path.read_bytes().splitlines())


def test_a_page_and_its_flattened_lines_give_the_same_posts(samples):
    page, flat = (Read(samples / f"x-api-v2/{name}.jsonl") for name in ("noflat", "flat"))
    assert page.tree == flat.tree
    tweets = json.loads((samples / "x-api-v2/noflat.jsonl").read_bytes())["data"]
    for tweet in tweets:
        kinds = {each["type"]: f"x:{each['id']}" for each in tweet.get("referenced_tweets", ())}
        id = f"x:{tweet['id']}"
        assert (id in page.posts) == ("retweeted" not in kinds)
        if id in page.posts:
            assert page.posts[id] == flat.posts[id]
            assert page.tree[id] == (f"x:{tweet['conversation_id']}", kinds.get("replied_to"))


def test_an_edited_tweet_is_one_post_in_either_order(samples):
    paths = [samples / f"x-api-v2/edited_{name}.jsonl" for name in ("before", "after")]
    for ordered in paths, paths[::-1]:
        post, edit = Read(*ordered).messages
        assert (edit.id, edit.text != post.text) == (post.id, True)


def test_ordinary_posts_hardly_ever_alert(published, tmp_path):
    """The Reddit thread is left out, since RumourEval chose it as a rumour."""
    files = [f"--{kind}={tmp_path / kind}" for kind in ("assessments", "alerts")]
    succeed("replay", published("feed-samples"), *files)
    conversations = {a["conversation_id"] for a in read_lines(tmp_path / "assessments")}
    ordinary = {id for id in conversations if not id.startswith("reddit:")}
    alerted = {c["id"] for alert in read_lines(tmp_path / "alerts") for c in alert["conversations"]}
    assert len(ordinary) > 50
    assert len(alerted & ordinary) < 0.02 * len(ordinary)
