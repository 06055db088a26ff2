"""The desk's SQLite file."""

import secrets
from importlib.resources import files
from pathlib import Path

from rumourwatch.inference.errors import DeskError
from rumourwatch.stream.state.sqlite import DatabaseKind, SqliteFile

DESK = DatabaseKind("desk", b"Rmrw", files(__package__) / "migrations", DeskError)


class Database(SqliteFile):
    """The desk's SQLite file, with the secret that signs its cookies."""

    def __init__(self, path: Path) -> None:
        super().__init__(path, DESK)
        self.secret = self.setdefault("secret", secrets.token_hex())
