"""The settings of Mastodon."""

from urllib.parse import urlsplit

from rumourwatch.stream.config.feeds import FeedSettings
from rumourwatch.stream.config.values import Service, Token


class MastodonSettings(FeedSettings):
    """docs/commands.md describes each."""

    mastodon_url: Service | None = None
    mastodon_token: Token | None = None

    @property
    def mastodon_server(self) -> str | None:
        """The name that its ids carry."""
        return urlsplit(self.mastodon_url).hostname if self.mastodon_url else None
