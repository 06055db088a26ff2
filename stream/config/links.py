"""The settings of linked pages. docs/commands.md describes each."""

from pathlib import Path

from pydantic import BaseModel, IPvAnyNetwork

from rumourwatch.stream.config.values import Listed


class LinkSettings(BaseModel):
    """Whether linked pages are fetched and scored for controversy."""

    fetch_links: bool = False
    fetch_also: Listed[IPvAnyNetwork] = ()
    controversy_model: Path | None = None
