"""Attempts to sign in: checking them, slowing guesses, and putting them in the audit trail."""

import secrets
import threading
import time
from collections import deque
from sqlite3 import Row

from werkzeug.security import check_password_hash, generate_password_hash

from rumourwatch.inference.errors import DeskError
from rumourwatch.stream.desk import accounts, audit, tokens
from rumourwatch.stream.desk.database import Database
from rumourwatch.stream.state.sqlite import read_meta, write_meta
from rumourwatch.stream.telemetry.terminal import plain

_FAILURES, _FAILURES_BY_ANYBODY, _WINDOW_SECONDS = 5, 100, 60
_UNKNOWN_NAME = "under an unknown name"
"""The name is not kept, since it may be a password typed into the wrong field."""


class Authenticator:
    """Checks passwords and links, one at a time and only so often."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._failures: deque[tuple[float, str]] = deque()
        self._turn = threading.Lock()
        self._decoy: str | None = None

    def check_password(self, name: str, password: str) -> Row:
        """Give the user, or raise `DeskError`. An unknown name takes as long as a known one."""
        name = plain(name[:200])
        with self._turn:
            if self._is_locked(name):
                raise DeskError("Too many attempts. Wait a minute.")
            self._decoy = self._decoy or generate_password_hash(secrets.token_hex())
            with self._database.read() as db:
                user = accounts.find_user(db, name)
            is_right = check_password_hash(user["password_hash"] if user else self._decoy, password)
            manner = f"as {user['name']}" if user else _UNKNOWN_NAME
            if not (user and is_right):
                self._note_failure(name, manner)
                raise DeskError("That name or password is wrong.")
            with self._database.write() as db:
                audit.note(db, user["name"], "signed in")
                for counted in manner, _UNKNOWN_NAME:
                    write_meta(db, f"failures {counted}", "0")
            return user

    def check_link(self, token: str) -> str:
        """Give the secret for a cookie, or raise `DeskError`. No failures lock a right link out."""
        with self._database.read() as db:
            if tokens.matches(db, "link token", token):
                return str(read_meta(db, "cookie token"))
        with self._turn:
            if not self._is_locked(""):
                self._note_failure("", "with a wrong link")
        raise DeskError("That link is wrong or out of date. The desk prints one at each start.")

    def _is_locked(self, name: str) -> bool:
        while self._failures and self._failures[0][0] < time.monotonic() - _WINDOW_SECONDS:
            self._failures.popleft()
        own = [failed for _, failed in self._failures].count(accounts.caseless(name))
        return own >= _FAILURES or len(self._failures) >= _FAILURES_BY_ANYBODY

    def _note_failure(self, name: str, manner: str) -> None:
        """Note the 1st, 2nd, 4th, 8th... in a row, so that no stranger can fill the trail."""
        self._failures.append((time.monotonic(), accounts.caseless(name)))
        with self._database.write() as db:
            count = int(read_meta(db, f"failures {manner}") or 0) + 1
            write_meta(db, f"failures {manner}", str(count))
            if count.bit_count() == 1:
                detail = f"{count:,} times in a row" if count > 1 else ""
                audit.note(db, "A visitor", f"failed to sign in {manner}", None, detail)
