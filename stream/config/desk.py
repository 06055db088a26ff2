"""The settings of the desk. docs/commands.md describes each."""

from pathlib import Path

from pydantic import BaseModel, Field

from rumourwatch.stream.config.values import Origin, Secrets


class DeskSettings(BaseModel):
    """Where the desk is served and stored, and whom it notifies."""

    database: Path | None = None
    desk_host: str = "127.0.0.1"
    desk_port: int = Field(8484, ge=0, le=65535)
    desk_url: Origin | None = None
    desk_keep_days: float = Field(90, gt=0, le=36_500)
    newsroom: str | None = None
    notify: Secrets = ()
    notify_replays: bool = False
