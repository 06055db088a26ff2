"""A library reads the desk's ClaimReview."""

from rumourwatch.stream.runners.desk.library import publisher_for
from rumourwatch.stream.runners.factchecks.collection import FactChecks
from rumourwatch.stream.runners.settings import Settings
from tests.newsroom import BRIDGE


def test_a_changed_verdict_replaces_the_one_that_was_exported_before(desk, tmp_path):
    noor, export = desk.editor("Noor"), tmp_path / "claimreview.jsonld"
    with FactChecks(tmp_path / "theirs.sqlite", encoder="none") as factchecks:
        for verdict, finding in ("true", "true"), ("unverified", "unknown"), ("false", "false"):
            noor.act(desk.claim_of("a"), "verdict", verdict=verdict)
            export.write_text(noor.get("/exports/claimreview").text)
            factchecks.add(export)
            assert [(each.claim, each.finding) for each in factchecks] == [(BRIDGE, finding)]


def test_the_desks_own_library_does_not_take_its_verdicts_twice(desk, tmp_path):
    noor, export = desk.editor("Noor"), tmp_path / "claimreview.jsonld"
    noor.act(desk.claim_of("a"), "verdict", verdict="false")
    export.write_text(noor.get("/exports/claimreview").text)
    path = tmp_path / "ours.sqlite"
    publisher_for(desk.database, Settings(library=path)).publish()
    with FactChecks(path, encoder="none") as factchecks:
        assert factchecks.add(export).unchanged == 1
        assert [each.id for each in factchecks] == [f"verdict:{desk.claim_of('a')}"]
