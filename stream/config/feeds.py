"""The settings that all platforms share. Each has its own too, in its folder."""

from pydantic import BaseModel, Field

from rumourwatch.stream.config.values import Keyword, Languages, Listed


class FeedSettings(BaseModel):
    """What to follow, and how often to ask for it."""

    track: Listed[Keyword] = Field((), max_length=1000)
    accounts: Listed[str] = Field((), max_length=1000)
    languages: Languages = ()
    poll_seconds: float = Field(20, gt=0, le=3600)
    silence_seconds: float = Field(60, gt=0, le=3600)
