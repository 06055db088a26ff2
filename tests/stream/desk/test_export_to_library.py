"""Another newsroom's library reads the desk's ClaimReview."""

from rumourwatch.stream.runners.factchecks.collection import FactChecks
from tests.newsroom import BRIDGE


def test_a_changed_verdict_replaces_the_one_that_was_exported_before(desk, tmp_path):
    noor, export = desk.editor("Noor"), tmp_path / "claimreview.jsonld"
    with FactChecks(tmp_path / "theirs.sqlite", encoder="none") as factchecks:
        for verdict, finding in ("true", "true"), ("unverified", "unknown"), ("false", "false"):
            noor.act(desk.claim_of("a"), "verdict", verdict=verdict)
            export.write_text(noor.get("/exports/claimreview").text)
            factchecks.add(export)
            assert [(each.claim, each.finding) for each in factchecks] == [(BRIDGE, finding)]
