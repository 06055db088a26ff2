"""What a crawl has found and has yet to fetch, in a file from which it resumes."""

import json
from collections.abc import Iterable
from datetime import UTC, datetime
from hashlib import blake2b
from importlib.resources import files
from pathlib import Path
from sqlite3 import Connection, Row

from yarl import URL

from rumourwatch.inference.errors import InputError, PageError
from rumourwatch.stream.state.sqlite import DatabaseKind, SqliteFile
from rumourwatch.training.controversy.pages import split_of

CRAWL = DatabaseKind("crawl", b"Rmrc", files(__package__) / "migrations", InputError)
_ATTEMPTS = 3
# Two seeds with different labels are equally near, so the page inherits neither.
_ADD = """
    INSERT INTO pages (url, seed, label, topic, hop) VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
    SET has_both_labels = 1 WHERE hop = excluded.hop AND hop > 0 AND label != excluded.label
"""


class Frontier(SqliteFile):
    """A crawl's database of pages, fetched and waiting.

    A page belongs to one seed, and so to one split, under whichever address it is met.
    """

    def __init__(self, path: Path) -> None:
        super().__init__(path, CRAWL)

    def add_seeds(self, seeds: Iterable[tuple[URL, str | None]], *, label: bool) -> None:
        """Add seeds, with their topics."""
        with self.write() as db:
            db.executemany(_ADD, ((str(url), str(url), label, topic, 0) for url, topic in seeds))

    def seeds(self, *, label: bool) -> int:
        """Count the seeds of one label."""
        query = "SELECT count(*) FROM pages WHERE hop = 0 AND label = ?"
        return int(self.connection.execute(query, (label,)).fetchone()[0])

    def waiting(self, hop: int) -> list[Row]:
        """List the pages to fetch at one distance, the listed seeds' first."""
        query = """SELECT url, seed, label, topic, hop FROM pages
                   WHERE hop = ? AND state = 'waiting' AND NOT has_both_labels ORDER BY rowid"""
        return self.connection.execute(query, (hop,)).fetchall()

    def keep(self, page: Row, final_url: URL, text: str | None, links: Iterable[URL]) -> None:
        """Store a page and its links together, unless it is one that was met before."""
        digest = text and blake2b(" ".join(text.split()).encode(), digest_size=16).digest()
        with self.write() as db:
            if _is_known(db, page, str(final_url), digest):
                _drop(db, page, "it repeats another page")
                return
            db.execute(
                """UPDATE pages SET state = 'kept', final_url = ?, digest = ?, text = ?
                   WHERE url = ?""",
                (str(final_url), digest, text, page["url"]),
            )
            if text is None:
                _drop(db, page, "it has too little text")
            inherited = page["seed"], page["label"], page["topic"], page["hop"] + 1
            db.executemany(_ADD, ((str(link), *inherited) for link in links))

    def fail(self, page: Row, error: PageError) -> None:
        """Give up on a page, or leave it for a later run."""
        with self.write() as db:
            db.execute(
                """UPDATE pages SET attempts = attempts + 1, cause = ?,
                   state = iif(? AND attempts + 1 < ?, 'waiting', 'dropped') WHERE url = ?""",
                (str(error), error.passes, _ATTEMPTS, page["url"]),
            )

    def export(self, file: Path, wiki: URL) -> None:
        """Write the pages that were kept, as `fit` and `evaluate` read them."""
        year = int(self.setdefault("year", str(datetime.now(UTC).year)))
        query = "SELECT * FROM pages WHERE state = 'kept' AND NOT has_both_labels ORDER BY rowid"
        with (draft := file.with_suffix(".new")).open("w", encoding="utf-8") as lines:
            for row in self.connection.execute(query):
                domain = "wikipedia" if URL(row["final_url"]).origin() == wiki.origin() else "web"
                line = dict.fromkeys(["id", "page_id"], row["final_url"][:512]) | {"year": year}
                line |= {name: row[name] for name in ("label", "topic", "seed", "hop", "text")}
                lines.write(
                    json.dumps(line | {"split": split_of(row["seed"]), "domain": domain}) + "\n"
                )
        draft.replace(file)

    def counts(self) -> dict[str, int]:
        """Count the pages by what became of them."""
        rows = self.connection.execute(
            """SELECT CASE WHEN has_both_labels THEN 'reached from both labels'
                           WHEN state = 'kept' THEN iif(label, 'controversial', 'not controversial')
                           WHEN state = 'waiting' THEN 'left for another run'
                           WHEN cause LIKE 'robots%' THEN 'closed by robots.txt'
                           ELSE 'dropped' END AS fate, count(*) FROM pages GROUP BY fate"""
        )
        return dict(map(tuple, rows))


def _is_known(db: Connection, page: Row, final_url: str, digest: object) -> bool:
    """Say whether a page repeats a stored one, or redirects to one nearer to its own seed."""
    query = """SELECT 1 FROM pages WHERE url != ?1
               AND (final_url = ?2 OR digest = ?3 OR (url = ?2 AND hop < ?4))"""
    return bool(db.execute(query, (page["url"], final_url, digest, page["hop"])).fetchone())


def _drop(db: Connection, page: Row, cause: str) -> None:
    db.execute("UPDATE pages SET state = 'dropped', cause = ? WHERE url = ?", (cause, page["url"]))
