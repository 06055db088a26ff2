"""Changing a desk's users and writing its exports, whether or not it is running."""

from contextlib import closing
from pathlib import Path

from rumourwatch.inference.errors import SettingsError
from rumourwatch.stream.config.desk import DeskSettings
from rumourwatch.stream.desk import accounts, audit, tokens
from rumourwatch.stream.desk.database import Database
from rumourwatch.stream.desk.exports import EXPORTS
from rumourwatch.stream.sinks.protected import refuse_clashes
from rumourwatch.stream.state.sqlite import is_locked
from rumourwatch.stream.telemetry.terminal import err, plain, say


def change_user(path: Path, name: str, password: str | None) -> None:
    """Give a user a password, or with None remove them, and say what follows."""
    is_new = not path.exists()
    with closing(Database(path)) as opened, opened.write() as db:
        if password is None:
            name, done = accounts.remove_user(db, name), "can no longer"
        else:
            name, done = accounts.set_user(db, name, password), "can now"
        has_users, link = accounts.has_users(db), tokens.link(db)
    say(f"{name} {done} sign in to the desk of {path}")
    if is_new:
        say("That database is new, and no desk runs on it yet.")
    if not has_users:
        way_in = link if link and is_locked(path) else "the link that it prints when it starts"
        say(f"It has no users left. On loopback alone it now lets in whoever opens {way_in}")


def write_export(path: Path, kind: str, file: Path, settings: DeskSettings) -> None:
    """Write one kind of export to a file, and note that in the audit trail."""
    if kind == "corpus" and file.suffix.lower() != ".zip":
        raise SettingsError("a corpus is a zip archive; give --out a name that ends in .zip")
    refuse_clashes([file], [path])
    with closing(Database(path)) as opened:
        with opened.write() as db:
            audit.note(db, accounts.OPERATOR, "wrote an export", None, kind)
        with opened.read() as db:
            size = file.write_bytes(EXPORTS[kind].make(db, settings))
    err.print(plain(f"Wrote {size:,} bytes to {file}, from the desk of {path}"), soft_wrap=True)
