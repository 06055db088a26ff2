"""Notifications to chat, email and webhooks, through Apprise, with retries that are stored."""

import logging
import re
import time
from collections.abc import Iterable
from hashlib import blake2b
from sqlite3 import Connection

from rumourwatch.inference.errors import SettingsError
from rumourwatch.stream.desk import audit
from rumourwatch.stream.desk.database import Database
from rumourwatch.stream.desk.queue import Card, card
from rumourwatch.stream.settings import Settings
from rumourwatch.stream.terminal import plain
from rumourwatch.stream.triage.alerts import Alert

log = logging.getLogger(__name__)

_STALE_SECONDS = 3600
"""A desk that catches up on older alerts than this pages nobody with them."""
_FIRST_RETRY_SECONDS, _LONGEST_RETRY_SECONDS, _GIVE_UP_SECONDS = 5, 600, 24 * 3600
_QUOTED = 280
_LINK = re.compile(r"\b[a-z][a-z0-9+]{1,20}://\S*|\bwww\.\S+", re.IGNORECASE)
_DOT_IN_A_NAME = re.compile(r"(?<=\w)\.(?=[^\W\d])")
# What any chat would take for a mention, a link or markup, and a character that looks like it.
_LOOKALIKES = str.maketrans(
    "<>@[]*_~`|&#\\",
    "\u2039\u203a\uff20\uff3b\uff3d\u2217\uff3f\u223c\u02cb\u2223\uff06\uff03\u2216",
)


def inert(text: str) -> str:
    """Make a stranger's words unable to mention anybody, link anywhere or format anything."""
    unlinked = _LINK.sub("(link)", plain(text[: 4 * _QUOTED]))
    short = unlinked if len(unlinked) <= _QUOTED else f"{unlinked[:_QUOTED]}\u2026"
    return _DOT_IN_A_NAME.sub("\u2024", short).translate(_LOOKALIKES)


class Notifier:
    """Each destination is tried by itself, so one that fails repeats nothing to the others."""

    def __init__(self, database: Database, settings: Settings) -> None:
        self._database, self._replays = database, settings.notify_replays
        self.address = ""
        """The desk's, for links."""
        self._services = {}
        for number, secret in enumerate(settings.notify, start=1):
            from apprise import Apprise  # Slow to import.

            logging.getLogger("apprise").disabled = True  # It may quote an address.
            service = Apprise()
            if not service.add(secret.get_secret_value()):
                raise SettingsError(
                    f"notify: address {number} is not one that Apprise knows; see docs/desk.md"
                )
            name = f"address {number} ({service[0].service_name})"
            digest = blake2b(secret.get_secret_value().encode(), key=database.secret.encode())
            self._services[digest.hexdigest()[:32]] = name, service

    def queue(self, db: Connection, alerts: Iterable[Alert]) -> None:
        """Note what to send, in the transaction that takes the alerts in."""
        now = time.time()
        for alert in alerts:
            is_wanted = (
                self._replays if alert.replay else now - alert.at.timestamp() < _STALE_SECONDS
            )
            if alert.notify and is_wanted:
                db.executemany(
                    "INSERT OR IGNORE INTO notifications VALUES (NULL, ?1, ?2, ?3, ?3, 0)",
                    [(alert.claim_id, destination, now) for destination in self._services],
                )

    def send_due(self) -> None:
        """Try what is due. A message is written only now, so it never quotes a deleted post."""
        failed = set()
        with self._database.read() as db:
            due = db.execute(
                "SELECT * FROM notifications WHERE due_at <= ? ORDER BY attempts, number",
                (time.time(),),
            ).fetchall()
        for number, claim_id, destination, created_at, _, attempts in due:
            with self._database.read() as db:
                own = card(db, claim_id)
            is_moot = not (own and destination in self._services and _needs_somebody(own))
            # One failure stands for the round, or a dead host would hold up the live ones.
            is_sent = bool(
                own and not is_moot and destination not in failed and self._send(own, destination)
            )
            with self._database.write() as db:
                if is_moot or is_sent or time.time() > created_at + _GIVE_UP_SECONDS:
                    db.execute("DELETE FROM notifications WHERE number = ?", (number,))
                    if not is_moot:
                        action = "notified" if is_sent else "gave up notifying"
                        place = self._services[destination][0]
                        audit.note(db, "The desk", action, claim_id, place)
                    continue
                failed.add(destination)
                pause = min(_FIRST_RETRY_SECONDS * 2**attempts, _LONGEST_RETRY_SECONDS)
                db.execute(
                    "UPDATE notifications SET attempts = attempts + 1, due_at = ? WHERE number = ?",
                    (time.time() + pause, number),
                )

    def _send(self, own: Card, destination: str) -> bool:
        name, service = self._services[destination]
        mark = "Replay: " if own.alert["replay"] else ""
        title = f"{mark}A claim to check, priority {own.claim['priority']:.0f}"
        source = own.source.post
        lines = [f"Unchecked post: \u201c{inert(source.text)}\u201d"] if source else []
        if label := own.claim["suggestion"]:
            lines.append(f"A similar claim suggests {label.replace('_', ' ')}. That is no verdict.")
        lines += " ".join(own.alert["why"]), f"{self.address}/claims/{own.claim['id']}"
        if not (is_sent := service.notify("\n".join(lines), title, body_format="text")):
            log.warning("Could not notify %s; trying again later", name)
        return bool(is_sent)


def _needs_somebody(own: Card) -> bool:
    claim = own.claim
    return bool(claim["is_open"] and not claim["taken_by"] and claim["snoozed_until"] < time.time())
