"""Apprise against servers on loopback."""

import json
import time
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from types import SimpleNamespace

import pytest
from aiosmtpd.controller import Controller
from apprise.plugins.slack import NotifySlack

from rumourwatch.stream.kafka.broker import free_port
from tests.commands import error_of
from tests.desk import LocalDesk
from tests.invented import deletion
from tests.newsroom import BRIDGE, UNRELATED, source

HOSTILE = (
    "BREAKING: reports <!channel> @everyone <b>x</b> "
    "[go](https://evil.example) evil.example\r\nBcc: a"
)


@pytest.fixture
def hook():
    hook = SimpleNamespace(bodies=[], failing=set())

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(500 if self.path in hook.failing else 200)
            if self.path not in hook.failing:
                hook.bodies.append((self.path, body))
            self.end_headers()
            self.wfile.write(b"ok")

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        hook.address = f"127.0.0.1:{server.server_port}"
        yield hook
        server.shutdown()


def test_slack_email_and_a_webhook_get_a_link_and_inert_text(model, tmp_path, hook, monkeypatch):
    mails = []

    class Mailbox:
        async def handle_DATA(self, server, session, envelope):  # noqa: N802
            mails.append(message_from_bytes(envelope.content, policy=policy.default))
            return "250 OK"

    monkeypatch.setattr(NotifySlack, "webhook_url", f"http://{hook.address}/slack")
    smtp = Controller(Mailbox(), "127.0.0.1", free_port())
    smtp.start()
    mail = f"mailto://127.0.0.1:{smtp.port}?from=desk@example.org&to=noor@example.org"
    desk = LocalDesk(
        model, tmp_path / "desk", notify=f"slack://T1/B2/hushhush json://{hook.address} {mail}"
    )
    desk.hear(source("a", HOSTILE), now=time.time())
    desk.notifier.send_due()
    smtp.stop()
    texts = [json.dumps(body) for _, body in hook.bodies] + [
        mails[0].get_body(["plain"]).get_content()
    ]
    assert len(texts) == 3
    for text in texts:
        assert f"/claims/{desk.claim_of('a')}" in text
        assert not [part for part in ("<!", "@everyone", "<b>", "evil.example") if part in text]
    assert mails[0]["Bcc"] is None
    assert b"hushhush" not in b"".join(file.read_bytes() for file in tmp_path.iterdir())


def test_retries_outlive_a_restart_and_repeat_nothing_elsewhere(model, tmp_path, hook, monkeypatch):
    notify = [f"json://{hook.address}/{name}?verify=no" for name in ("down", "up")]
    hook.failing.add("/down")
    desk = LocalDesk(model, tmp_path / "desk", notify=notify)
    desk.hear(source("a", BRIDGE), source("gone", HOSTILE), now=time.time())
    desk.notifier.send_due()
    assert "2 notifications could not be sent" in desk.editor().get("/").text
    desk.hear(deletion("gone", "gone"))
    hook.failing.clear()
    later = time.time() + 60
    monkeypatch.setattr(time, "time", lambda: later)
    for _ in range(2):
        LocalDesk(model, tmp_path / "desk", notify=notify).notifier.send_due()
    assert [path for path, _ in hook.bodies] == ["/up", "/up", "/down"]


@pytest.mark.parametrize(
    ("replay", "age", "settings", "sent"),
    [
        (False, 0, {"hourly_budget": 2}, 2),
        (False, 7200, {}, 0),
        (True, 0, {}, 0),
        (True, 10**6, {"notify_replays": True, "hourly_budget": 1}, 1),
    ],
)
def test_only_fresh_live_alerts_within_the_budget_page(
    model, tmp_path, hook, replay, age, settings, sent
):
    desk = LocalDesk(model, tmp_path / "desk", notify=f"json://{hook.address}", **settings)
    posts = [source(str(n), text, replay=replay) for n, text in enumerate(UNRELATED)]
    desk.hear(*posts, now=time.time() - age)
    desk.notifier.send_due()
    assert len(hook.bodies) == sent


def test_a_wrong_address_is_refused_without_being_shown():
    line = error_of("demo", "--desk", env={"RUMOURWATCH_NOTIFY": "slak://secret"})
    assert "address 1" in line
    assert "secret" not in line
    assert "RUMOURWATCH_NOTIFY" in error_of("demo", "--desk", "--set=notify=json://localhost")
