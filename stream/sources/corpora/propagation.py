"""One tree file of Twitter15 or Twitter16, which mixes replies with retweets.

['user', 'tweet', 'minutes']->['user', 'tweet', 'minutes']
"""

import re
from datetime import timedelta
from typing import NamedTuple

from rumourwatch.inference.errors import RecordError
from rumourwatch.inference.posts import Post
from rumourwatch.stream.sources.corpora.tweet_ids import TWEET_ID, bare_post

_NODE = rf"\['(\w{{1,30}})', *'({TWEET_ID})', *'(-?[0-9]{{1,8}}(?:\.[0-9]*)?)'\]"
_ROOT = r"\['ROOT', *'ROOT', *'[^']*'\]"
_EDGE = re.compile(rf"(?:{_ROOT}|{_NODE}) *-> *{_NODE}".encode())


class _Copy(NamedTuple):
    minutes: float
    user: bytes


class PropagationTree:
    """The distinct tweets of one tree. A retweet repeats a tweet's id with a later delay."""

    def __init__(self, source_id: str) -> None:
        self._source_id = source_id
        self._first: dict[bytes, _Copy] = {}
        self._parents: dict[bytes, set[bytes]] = {}

    def add(self, record: bytes) -> None:
        """Take one edge."""
        if not (edge := _EDGE.fullmatch(record.strip())):
            node = "['user', 'tweet', 'minutes']"
            raise RecordError("invalid", f"the line is not an edge like {node}->{node}")
        parent_user, parent, parent_minutes, user, child, minutes = edge.groups()
        self._see(child, float(minutes), user)
        if parent:
            self._see(parent, float(parent_minutes), parent_user)
            if parent != child:
                self._parents.setdefault(child, set()).add(parent)

    def _see(self, tweet: bytes, minutes: float, user: bytes) -> None:
        if (first := self._first.get(tweet)) is None or minutes < first.minutes:
            self._first[tweet] = _Copy(minutes, user)

    def author(self) -> str | None:
        """Give the user who wrote the source."""
        first = self._first.get(self._source_id.encode())
        return first.user.decode() if first else None

    def replies(self) -> list[Post]:
        """List every tweet but the source."""
        return [
            bare_post(
                tweet.decode(),
                self._source_id,
                self._parent(tweet),
                user=first.user.decode(),
                delay=timedelta(minutes=first.minutes),
            )
            for tweet, first in self._first.items()
            if tweet.decode() != self._source_id
        ]

    def _parent(self, tweet: bytes) -> str:
        """Choose the latest parent that came before a tweet, which also rules out cycles."""
        own = self._order(tweet)
        earlier = (parent for parent in self._parents.get(tweet, ()) if self._order(parent) < own)
        return max(earlier, key=self._order, default=self._source_id.encode()).decode()

    def _order(self, tweet: bytes) -> tuple[float, int]:
        return self._first[tweet].minutes, int(tweet)
