"""Desks to test: one in this process, and the real command."""

import csv
import io
import json
import re
import signal
import subprocess
from html import unescape

import requests

from rumourwatch.stream.desk import accounts, tokens
from rumourwatch.stream.desk.database import Database
from rumourwatch.stream.desk.notifier import Notifier
from rumourwatch.stream.desk.web.app import create_app
from rumourwatch.stream.desk.web.site import Site
from rumourwatch.stream.monitor.models import Models
from rumourwatch.stream.pipeline import Pipeline
from rumourwatch.stream.runners.desk.remote import KafkaLink
from rumourwatch.stream.runners.desk.store import DeskStore
from rumourwatch.stream.runners.settings import Settings
from tests.cluster import wait_until
from tests.commands import BIN
from tests.invented import START

PASSWORD = "an invented password"


class Editor:
    """Sends forms with the hidden fields of a page, through Flask's client or over HTTP."""

    def __init__(self, client, address=""):
        self.client, self.address = client, address

    @classmethod
    def following(cls, link):
        """Come by the link that a running desk printed."""
        editor = cls(requests.Session(), link.rpartition("/")[0])
        editor.client.get(link)
        return editor

    def get(self, path, **options):
        return self.client.get(self.address + path, **options)

    def read(self, path):
        fields = re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', self.get(path).text)
        return {name: unescape(value) for name, value in reversed(fields)}

    def act(self, claim_id, action, page=None, **fields):
        page = page or self.read(f"/claims/{claim_id}")
        return self.client.post(f"{self.address}/claims/{claim_id}/{action}", data=page | fields)

    def merge(self, claim_id, other):
        version = self.read(f"/claims/{other}")["version"]
        page = {name: self.read(f"/claims/{claim_id}")[name] for name in ("csrf_token", "version")}
        return self.act(claim_id, "merge", page, other=other, other_version=version)

    def sign_in(self, name, password="", path="/sign-in"):
        form = self.read(path) | {"name": name, "password": password}
        return self.client.post(self.address + path, data=form)

    def queue(self, query=""):
        return re.findall(r'id="claim-(\w+)"', self.get(f"/?{query}").text)


class LocalDesk:
    """Every conversation is a likely rumour, and nothing runs unless a test calls it."""

    def __init__(self, model, path, **settings):
        self.settings, self.database = Settings(traction=0, **settings), Database(path)
        self.notifier = Notifier(self.database, self.settings)
        self._now = START.timestamp()
        if self.settings.broker:
            self.link = KafkaLink(self.database, self.notifier, self.settings)
        else:
            self.link = DeskStore(self.database, self.notifier)
            self.pipeline = Pipeline(
                clock=lambda: self._now,
                store=self.link,
                models=Models([model]),
                sinks=[self.link.receive],
                **self.settings.of_pipeline(rumour_threshold=0),
            )
            [self.monitor] = self.pipeline.monitor_stage.monitors
        with self.database.write() as db:
            tokens.start(db, "http://localhost")
        self.app = create_app(Site(self.database, self.settings))
        self.app.testing = True

    def hear(self, *messages, now=None):
        self._now = now or START.timestamp()
        return self.pipeline.process(messages).alerts

    def deliver(self):
        self.link.deliver(self.pipeline)

    @property
    def url(self):
        with self.database.read() as db:
            return tokens.link(db)

    def add_users(self, *names):
        with self.database.write() as db:
            for name in names:
                accounts.set_user(db, name, PASSWORD)

    def stranger(self):
        return Editor(self.app.test_client())

    def editor(self, name=None):
        """Come by the link, which lets nobody in once the desk has a user."""
        editor = self.stranger()
        editor.get(self.url)
        if name:
            editor.sign_in(name)
        return editor

    def rows(self, query, *values):
        with self.database.read() as db:
            return [tuple(row) for row in db.execute(query, values)]

    def reviews(self):
        return json.loads(self.editor().get("/exports/claimreview").text)["@graph"]

    def sheet(self, kind):
        content = self.editor().get(f"/exports/{kind}").data.decode("utf-8-sig")
        return list(csv.DictReader(io.StringIO(content, newline="")))

    def claim_of(self, conversation_id):
        return self.rows("SELECT claim_id FROM conversations WHERE id = ?", conversation_id)[0][0]


class DeskProcess:
    def __init__(self, log, *arguments, scripts=BIN):
        with log.open("wb") as file:
            command = [scripts / "rumourwatch", *map(str, arguments), "--port=0"]
            self.process = subprocess.Popen(command, stdout=file, stderr=file)
        self.log = log

        def printed():
            assert self.process.poll() is None, log.read_text()
            return re.search(r"stays at (\S+) until", log.read_text())

        self.url = wait_until(printed, "the desk", 240)[1]
        """What a browser opens first. With no users, it holds the secret."""
        self.address = self.url.rpartition("/")[0]

    def editor(self):
        return Editor.following(self.url)

    def close(self, how=signal.SIGKILL):
        self.process.send_signal(how)
        return self.process.wait(30)
