"""The link that lets somebody in to a desk with no users."""

import stat
import webbrowser
from pathlib import Path
from queue import Queue
from urllib.parse import urlsplit

import pytest

from rumourwatch.stream.desk.browser import opened_in_browser
from tests.desk import LocalDesk


@pytest.mark.parametrize("query", ["", "?token=", "?token=wrong", "?token=%C3%A9%00"])
def test_without_the_link_nothing_is_shown_or_done(desk, query):
    stranger, claim = desk.stranger(), desk.claim_of("a")
    assert stranger.sign_in("Mallory").status_code == 401
    for path in "/", f"/claims/{claim}", "/audit", "/exports/claimreview":
        assert stranger.get(path + query, follow_redirects=True).request.path == "/sign-in"
    assert stranger.act(claim, "take", stranger.read("/sign-in")).status_code == 401
    assert stranger.get("/healthz").status_code == 200


def test_the_secret_is_swapped_for_a_cookie_and_shown_nowhere(desk):
    noor, secret = desk.stranger(), desk.url.partition("=")[2]
    for _ in range(2):
        assert noor.get(f"{desk.url}&view=all").location == "/?view=all"
    assert len(noor.queue()) == 3
    assert not [path for path in ("/", "/sign-in", "/audit") if secret in noor.get(path).text]
    with noor.client.session_transaction() as cookie:
        assert secret not in str(cookie)


def test_a_restart_ends_the_link_but_not_an_open_page(desk, model):
    link, noor = desk.url, desk.editor("Noor")
    restarted = LocalDesk(model, desk.database.path)
    noor.client.application = restarted.app
    assert len(noor.queue()) == 3
    assert "link is wrong" not in noor.get(link, follow_redirects=True).text
    assert "link is wrong" in restarted.stranger().get(link, follow_redirects=True).text


def test_a_cookie_from_before_links_lets_nobody_in(desk):
    stranger = desk.stranger()
    with stranger.client.session_transaction() as cookie:
        cookie.update(name="Mallory", token="")
    assert stranger.get("/").status_code == 302


def test_a_notification_leads_to_its_claim_once_the_link_is_pasted(desk):
    noor, path = desk.stranger(), f"/claims/{desk.claim_of('a')}"
    sign_in = noor.get(path).location
    form = noor.read(sign_in) | {"link": f" {desk.url}\n"}
    assert noor.client.post(sign_in, data=form).location == path
    assert noor.get(path).status_code == 200


def test_wrong_links_lock_nobody_out(desk):
    for _ in range(20):
        desk.stranger().get("/?token=wrong")
    assert len(desk.editor().queue()) == 3
    assert desk.rows("SELECT action FROM audit") == [("failed to sign in with a wrong link",)] * 3


def test_a_browser_is_given_a_private_file_and_not_the_secret(desk, monkeypatch):
    opened, program = Queue(), webbrowser.BaseBrowser()
    program.open = opened.put
    monkeypatch.setattr(webbrowser, "get", lambda: program)
    with opened_in_browser(desk.url):
        file = Path(urlsplit(opened.get(timeout=30)).path)
        assert desk.url in file.read_text()
        assert stat.S_IMODE(file.parent.stat().st_mode) == 0o700
    assert not file.parent.exists()
