"""The box that asks "Has this been checked?"."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from rumourwatch.inference.factchecks.factcheck import FactCheck
from rumourwatch.inference.factchecks.matcher import Matcher
from rumourwatch.stream.desk.asking import indexes
from rumourwatch.stream.factchecks.library import Library
from tests.desk import LocalDesk
from tests.invented import deletion, edit, post
from tests.newsroom import BRIDGE, BRIDGE_CARS, UNRELATED, source
from tests.web import PEACEFUL, html

GARLIC = "Drinking boiled garlic water cures the Averly fever overnight"
CURFEW = "The council will impose a curfew on 12 streets from Monday"
ADDRESS = "https://examiner.example/garlic"


@pytest.fixture
def desk(desk, model):
    with closing(Library(desk.settings.library_path)) as library:
        garlic = FactCheck(claim=GARLIC, rating="Bunkum", publisher="Examiner", url=ADDRESS)
        library.put([garlic, FactCheck(claim=CURFEW, rating="Correct")])
    return LocalDesk(model, desk.database.path, encoder="none")


def sections(answer):
    return dict(re.findall(r'<section [^>]* id="(\w+)">(.*?)</section>', answer, re.DOTALL))


def test_it_finds_fact_checks_verdicts_and_live_claims_by_meaning(desk, model):
    desk = LocalDesk(model, desk.database.path)
    noor = desk.editor("Noor")
    noor.act(desk.claim_of("other"), "verdict", verdict="false", note="Private")
    noor.act(desk.claim_of("a"), "verdict", verdict="not_a_rumour")
    desk.publisher.publish()
    found = sections(noor.ask("Boiled garlic water will cure Averly fever overnight, drink it!"))
    assert all(said in found["factchecks"] for said in ("Examiner", "Bunkum", ADDRESS))
    found = sections(noor.ask("The singer Mira Vale has cancelled her world tour"))
    assert ("Verdict: false" in found["verdicts"], "factchecks" in found) == (True, False)
    assert "Verdict: not a rumour" in sections(noor.ask(BRIDGE))["verdicts"]
    live = noor.ask(BRIDGE_CARS.lower())
    assert desk.claim_of("cars") in sections(live)["claims"]
    assert ("No fact-check or verdict matches" in live, "Model " in live) == (True, False)
    assert "Nothing matches</b> among 3 fact-checks" in noor.ask("My cat enjoys sunny afternoons")


def test_a_claim_is_found_at_the_end_of_a_long_message(desk):
    answer = desk.editor().ask(f"{PEACEFUL}\r\n\r\n" * 100 + f"{GARLIC}. Please share!")
    assert "Bunkum" in sections(answer)["factchecks"]


def test_another_number_is_a_near_miss(desk):
    answer = desk.editor().ask(CURFEW.replace("12", "40"))
    assert "Nothing matches" in answer
    assert re.search("Differs: .*40", sections(answer)["near"])


def test_a_link_finds_its_fact_check_its_post_and_the_claims_that_share_it(desk):
    noor, shared = desk.editor(), "https://news.example/Wolf?id=7"
    reply = post(9, "wolf", "Oh", conversation="wolf", permalink="https://x.com/ann/status/99")
    desk.hear(source("wolf", UNRELATED[5], urls=[shared]), reply, source("garlic", GARLIC))
    found = sections(noor.ask("http://www.examiner.example/garlic/?utm_source=chat"))
    assert "Your link leads to it" in found["factchecks"]
    assert desk.claim_of("garlic") in found["claims"]
    for link, id, said in (
        ("example.org/a", "a", "Your link is one of its posts"),
        ("https://twitter.com/i/status/99?s=20", "wolf", "Your link is one of its posts"),
        (f"Is this so? {shared}&utm_medium=x", "wolf", "has the same link"),
    ):
        claims = sections(noor.ask(link))["claims"]
        assert (desk.claim_of(id) in claims, said in claims) == (True, True), link
    assert sections(noor.ask("https://news.example/Wolf?id=8")) == {}


def test_an_unknown_link_is_opened_only_with_leave_and_through_the_guard(desk, model, site):
    site.pages["/tip"] = html(f"{PEACEFUL}</p><p>{GARLIC}.")
    link, path = f"http://127.0.0.1:{site.port}/tip", desk.database.path
    assert "Paste the words of the claim" in desk.editor().ask(link)
    guarded = LocalDesk(model, path, encoder="none", fetch_links=True)
    assert "not public" in guarded.editor().ask(link)
    assert site.requests == []
    allowed = LocalDesk(model, path, encoder="none", fetch_links=True, fetch_also=["127.0.0.1/32"])
    assert "Bunkum" in sections(allowed.editor().ask(link))["factchecks"]


def test_an_empty_library_and_a_missing_encoder_say_what_to_do(desk, model, tmp_path):
    library = tmp_path / "new.sqlite"
    desk = LocalDesk(model, desk.database.path, library=library, encoder_dir=tmp_path / "none")
    answer = desk.editor().ask(BRIDGE_CARS)
    assert f"rumourwatch factchecks add FILE --library {library}" in answer
    assert ("by words alone" in answer, "model.safetensors" in answer) == (True, True)
    assert (desk.claim_of("cars") in sections(answer)["claims"], library.exists()) == (True, False)
    with closing(Library(library)) as opened:
        opened.put([FactCheck(claim=GARLIC)])
    assert GARLIC in sections(desk.editor().ask(GARLIC))["factchecks"]


def test_a_damaged_library_is_reported_and_claims_are_still_found(desk):
    desk.settings.library_path.write_text("Not a library. " * 100)
    answer = desk.editor().ask(BRIDGE_CARS)
    assert ("could not be read" in answer, "claims" in sections(answer)) == (True, True)


def test_each_wording_is_encoded_once_and_goes_with_its_post(desk, model, monkeypatch):
    encoded, fingerprint = [], Matcher.fingerprint
    monkeypatch.setattr(
        Matcher, "fingerprint", lambda self, f: encoded.append(f.claim) or fingerprint(self, f)
    )
    desk.editor().get("/ask")
    desk.asker.indexes.keep_up()
    assert desk.asker.indexes.claims is None
    desk.editor().ask(BRIDGE)
    encoded.clear()
    desk = LocalDesk(model, desk.database.path, encoder="none")
    noor = desk.editor()
    desk.hear(source("wolf", UNRELATED[5]), source("tax", UNRELATED[1]))
    assert "claims" in sections(noor.ask(UNRELATED[5]))
    assert sorted(encoded) == sorted([UNRELATED[5], UNRELATED[1]])
    desk.hear(deletion("wolf", "wolf"), edit("tax", UNRELATED[3], conversation="tax"))
    assert desk.rows("SELECT * FROM fingerprints WHERE claim_id = ?", desk.claim_of("wolf")) == []
    assert sections(noor.ask(UNRELATED[5])) == sections(noor.ask(UNRELATED[1])) == {}
    assert desk.claim_of("tax") in sections(noor.ask(UNRELATED[3]))["claims"]


def test_while_the_matcher_loads_questions_are_told_to_wait_and_pages_are_served(desk, monkeypatch):
    may_load, load = threading.Event(), indexes.load_matcher
    monkeypatch.setattr(indexes, "PATIENCE_SECONDS", 0.2)
    monkeypatch.setattr(indexes, "load_matcher", lambda *given: may_load.wait() and load(*given))

    def ask(editor):
        return editor.client.post("/ask", data=editor.read("/ask") | {"text": GARLIC}).text

    with ThreadPoolExecutor(6) as pool:
        pages = pool.map(ask, [desk.editor() for _ in range(6)])
        assert len(desk.editor().queue()) == 3
        assert all("data-again" in page and GARLIC in page for page in pages)
    may_load.set()
    assert "Bunkum" in desk.editor().ask(GARLIC)


def test_a_question_needs_access_and_leaves_no_trace(desk):
    assert desk.stranger().client.post("/ask", data={"text": GARLIC}).status_code == 401
    desk.editor().ask("Whistleblower Quillon says so")
    assert "Quillon" not in "".join(desk.database.connection.iterdump())
