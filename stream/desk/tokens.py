"""The secrets that guard a desk with no users: one in its link, and one in the link's cookies."""

import secrets
from hmac import compare_digest
from sqlite3 import Connection
from typing import Literal

from rumourwatch.stream.state.sqlite import read_meta, write_meta

Token = Literal["link token", "cookie token"]
"""The first is new at each start. The second outlives a restart, so that open pages do."""


def renew(db: Connection, *tokens: Token) -> None:
    """Make new secrets, and so make the old ones worthless."""
    for token in tokens:
        write_meta(db, token, secrets.token_hex(24))


def start(db: Connection, address: str) -> None:
    """Note where the desk now listens, and end the link of its last run."""
    write_meta(db, "address", address)
    renew(db, "link token")
    if read_meta(db, "cookie token") is None:
        renew(db, "cookie token")


def link(db: Connection) -> str | None:
    """Give the link that lets its holder in, if the desk has been served."""
    address = read_meta(db, "address")
    return address and f"{address}/?token={read_meta(db, 'link token')}"


def matches(db: Connection, token: Token, given: str) -> bool:
    """Say whether a visitor has given the secret."""
    secret = read_meta(db, token)
    return secret is not None and compare_digest(secret.encode(), given.encode())
