"""X's compliance records: the events of its two streams, and the results of a batch job."""

from collections.abc import Iterator
from typing import Any

from pydantic import AliasChoices, AliasPath, BaseModel, Field

from rumourwatch.inference.posts import Deletion
from rumourwatch.inference.records import Id, Time, validate
from rumourwatch.stream.sources.items import Item, Removal
from rumourwatch.stream.sources.platforms.x.tweets import PREFIX

_PERMANENT, _REVERSIBLE = ("deleted", "bounced"), ("deactivated", "protected", "suspended")
REASONS = *_PERMANENT, *_REVERSIBLE, "scrub_geo"
_LIFTS = {
    "undrop": "drop",
    "user_undelete": "user_delete",
    "user_unprotect": "user_protect",
    "user_unsuspend": "user_suspend",
}
_WITHHOLDINGS = "withheld", "user_withheld"
_NOTICES = "tweet_edit", "scrub_geo", "user_profile_modification"
EVENTS = frozenset(["delete", *_LIFTS, *_LIFTS.values(), *_WITHHOLDINGS, *_NOTICES])
_EVERYWHERE = frozenset(["XX", "XY"])
"""In the place of a country: all of them, and a copyright claim."""


class _Result(BaseModel):
    id: Id
    reason: str
    redacted_at: Time | None = None


class _Event(BaseModel):
    id: Id = Field(
        validation_alias=AliasChoices(*(AliasPath(n, "id") for n in ("tweet", "post", "user")))
    )
    event_at: Time | None = None
    withheld_in_countries: frozenset[str] = frozenset()


def read_event(name: str, fields: Any) -> Item:
    """Read one of `EVENTS`. A post that only some countries withhold is still public."""
    if name in _NOTICES:
        return "notice"
    event, is_account = validate(_Event, fields), name.startswith("user_")
    if name == "delete":
        return Deletion.of(PREFIX + event.id, event.event_at)
    is_public = name in _WITHHOLDINGS and _EVERYWHERE.isdisjoint(event.withheld_in_countries)
    subject = event.id if is_account else PREFIX + event.id
    is_lifted = name in _LIFTS or is_public
    return Removal(subject, _LIFTS.get(name, name), event.event_at, is_lifted, is_account)


def read_result(fields: dict[str, Any]) -> Iterator[Item]:
    """Read a line of a batch job's results. Its `created_at` is the post's own."""
    result = validate(_Result, fields)
    if result.reason in _PERMANENT:
        yield Deletion.of(PREFIX + result.id, result.redacted_at)
    elif result.reason in _REVERSIBLE:
        yield Removal(PREFIX + result.id, result.reason, result.redacted_at)
    else:
        yield "notice"
