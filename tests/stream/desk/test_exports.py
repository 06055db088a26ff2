import json
import re

import pytest

from rumourwatch.training.corpora.read import read_corpora
from tests.commands import error_of, succeed
from tests.invented import deletion
from tests.newsroom import BRIDGE, BRIDGE_DENIED, source


def test_claimreview_has_standing_human_verdicts_and_nothing_else(desk):
    noor, bridge = desk.editor("Noor"), desk.claim_of("a")
    noor.act(bridge, "verdict", verdict="true")
    noor.act(bridge, "verdict", verdict="false", note="Private", evidence="https://example.org/e")
    noor.act(desk.claim_of("other"), "verdict", verdict="not_a_rumour")
    desk.deliver()
    assert noor.queue("finding=false")  # A suggestion.
    desk.hear(source("unchecked", f"{BRIDGE}, I hear"))
    [review] = desk.reviews()
    assert (review["@type"], review["claimReviewed"]) == ("ClaimReview", BRIDGE)
    assert review["reviewRating"]["alternateName"] == "False"
    assert review["author"] == {"@type": "Person", "name": "Noor"}
    assert review["itemReviewed"]["appearance"]["url"] == "https://example.org/a"
    assert review["citation"] == ["https://example.org/e"]
    assert "Private" not in json.dumps(review)


def test_a_denial_is_never_published_as_the_false_claim(desk):
    desk.hear(source("d", BRIDGE_DENIED))
    desk.editor().act(desk.claim_of("d"), "verdict", verdict="false")
    desk.hear(deletion("a", "a"), deletion("b", "b"))
    assert desk.reviews() == []
    assert (
        "your own words." in desk.editor().act(desk.claim_of("d"), "verdict", verdict="true").text
    )
    desk.editor().act(desk.claim_of("d"), "verdict", verdict="false", wording="It fell</script>")
    assert [review["claimReviewed"] for review in desk.reviews()] == ["It fell</script>"]
    assert "</script>" not in desk.editor().get("/exports/claimreview").text


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        ("=1+1", "'=1+1"),
        ("\uff1d1", "'\uff1d1"),
        ("- asked @council; +44 20\n- no answer", "'- asked @council; +44 20\n- no answer"),
        ('Rang; +44 20 "twice",\t=nothing', 'Rang; +44 20 "twice",\t=nothing'),
        ("123456789012345678", "'123456789012345678"),
    ],
)
def test_a_cell_gets_one_apostrophe_before_it_or_none(desk, text, cell):
    desk.hear(source("f", f" \t{text}"))
    desk.editor().act(desk.claim_of("f"), "verdict", verdict="true", note=text)
    [row] = [row for row in desk.sheet("csv") if row["verdict"]]
    assert row["note"] == cell
    assert desk.sheet("audit")[0]["detail"] == f"true\n{text}"
    assert not [cell for cell in row.values() if re.match(r"\s*[=+\-@\uff1d]", cell)]


def test_verdicts_export_as_a_corpus_that_training_reads(desk, tmp_path):
    noor, file = desk.editor(), ("--database", desk.database.path)
    noor.act(desk.claim_of("a"), "verdict", verdict="false")
    noor.act(desk.claim_of("other"), "verdict", verdict="not_a_rumour")
    desk.deliver()
    desk.hear(source("unseen", BRIDGE), deletion("a.Source?0", "a"))
    succeed("export", "corpus", "--out", tmp_path / "corpus.zip", *file)
    conversations, rejects = read_corpora([tmp_path / "corpus.zip"])
    found = {c.posts[0].id: (c.label, c.is_rumour, len(c.posts)) for c in conversations}
    assert found == {"a": ("false", True, 3), "b": ("false", True, 1), "other": (None, False, 1)}
    assert (len({c.claim for c in conversations}), rejects) == (2, [])
    assert "overwritten" in error_of("export", "csv", "--out", desk.database.path, *file)
