"""The addresses that a library follows, and when each is due."""

import re
import time
from typing import NamedTuple

from rumourwatch.stream.factchecks.library import Library

LONGEST_HOURS = 24 * 366
RETRY_HOURS = 0.25
"""After a failure, or a crash while the feed was read."""
_LOGIN = re.compile(r"(?<=://)[^/?#]*@")
_PARAMETER = re.compile(r"(?<=[?&;])([^=&;#]*=)?[^&;#]*")
_PUBLIC = re.compile(r"(?:q|query|lang\w*|page(?:size)?|maxagedays|\w*sitefilter|format|p|id)=")


class Feed(NamedTuple):
    """An address that is read again and again."""

    url: str
    """It may hold a key, so show it only through `without_secrets`."""
    hours: float
    layout: str
    """As JSON, where a table has its fields and how it writes dates."""
    due: float
    read_at: float | None
    error: str | None


def without_secrets(url: str) -> str:
    """Hide an address's login, and the value of every parameter that is not known to be public."""

    def hidden(found: re.Match[str]) -> str:
        name = found[1] or ""
        return found[0] if _PUBLIC.fullmatch(name.lower()) else f"{name}..."

    return _PARAMETER.sub(hidden, _LOGIN.sub("", url).partition("#")[0])


class Feeds:
    """A library's followed feeds. Of several processes, only one reads each when it is due."""

    def __init__(self, library: Library) -> None:
        self._library = library

    def all(self) -> list[Feed]:
        """List them in the order in which they were followed."""
        with self._library.read() as db:
            return [Feed(*row) for row in db.execute("SELECT * FROM feeds ORDER BY rowid")]

    def follow(self, url: str, hours: float, layout: str = "{}") -> None:
        """Keep an address that has just been read, or change its interval."""
        now = time.time()
        with self._library.write() as db:
            row = url, hours, layout, now + 3600 * hours, now
            db.execute("REPLACE INTO feeds VALUES (?, ?, ?, ?, ?, NULL)", row)

    def unfollow(self, url: str) -> None:
        """Stop reading an address. Its fact-checks stay."""
        with self._library.write() as db:
            db.execute("DELETE FROM feeds WHERE url = ?", (url,))

    def take(self, feed: Feed) -> bool:
        """Put off a feed that is due, and say whether this process was the first to do so."""
        if feed.due > (now := time.time()):
            return False
        with self._library.write() as db:
            row = now + 3600 * min(feed.hours, RETRY_HOURS), feed.url, feed.due
            return (
                db.execute("UPDATE feeds SET due = ? WHERE url = ? AND due = ?", row).rowcount > 0
            )

    def record(self, feed: Feed, error: str | None) -> None:
        """Note how a reading ended. Only a success puts the next off by the whole interval."""
        with self._library.write() as db:
            db.execute("UPDATE feeds SET error = ? WHERE url = ?", (error, feed.url))
            if error is None:
                query = "UPDATE feeds SET read_at = ?1, due = ?1 + 3600 * hours WHERE url = ?2"
                db.execute(query, (time.time(), feed.url))
