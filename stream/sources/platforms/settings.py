"""The settings of all platforms as one model."""

from typing import TYPE_CHECKING

from pydantic import create_model

from rumourwatch.stream.config.feeds import FeedSettings
from rumourwatch.stream.sources.platforms import NAMES, load

if TYPE_CHECKING:  # Only a platform's own folder may name its fields.
    PlatformSettings = FeedSettings
else:
    PlatformSettings = create_model(
        "PlatformSettings", __base__=tuple(load(name, "settings", FeedSettings) for name in NAMES)
    )
