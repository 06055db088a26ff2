"""What every page of one desk shares."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import cast
from urllib.parse import urlsplit

from flask import current_app

from rumourwatch.stream.config.desk import DeskSettings
from rumourwatch.stream.desk.asking.answers import Asker
from rumourwatch.stream.desk.authenticator import Authenticator
from rumourwatch.stream.desk.database import Database

MAX_REQUEST_BYTES = 512 * 1024


@dataclass
class Site:
    """The database, settings and sign-in of the desk that is being served."""

    database: Database
    settings: DeskSettings
    asker: Asker
    is_exposed: bool = False
    """Other machines can reach it, so sign-in is needed even if every user is removed."""
    trouble: Callable[[], str | None] = lambda: None
    library_trouble: Callable[[], str | None] = lambda: None
    authenticator: Authenticator = field(init=False)

    def __post_init__(self) -> None:
        self.authenticator = Authenticator(self.database)

    @staticmethod
    def own_hosts(settings: DeskSettings) -> list[str]:
        """List the address that it listens on, and the name that it is reached by."""
        return [settings.desk_host, *filter(None, [urlsplit(settings.desk_url or "").hostname])]


def site() -> Site:
    """Give the desk that the present request is for."""
    return cast("Site", current_app.extensions["site"])
