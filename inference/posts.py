"""The post: the one message that every feed is turned into."""

import re
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from hashlib import blake2b
from typing import Annotated, Any, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    field_validator,
    model_validator,
)

from rumourwatch.inference.errors import RecordError, explain

MAX_RECORD_BYTES = 256 * 1024
"""Six times the longest post on Reddit, and far enough below Kafka's 1 MB to fit in an alert."""

_Model = TypeVar("_Model", bound=BaseModel)
_NOT_A_LETTER = re.compile(r"[^a-z]")
# Mail and Twitter dates. The zone must be plain, since the parser takes an unknown one for none.
_NAMED_MONTH = re.compile(r"[\w ,]+ \d\d:\d\d:\d\d (?:[+-]\d{4}|GMT|UTC)(?: \d{4})?")


def _whole_number_as_text(value: Any) -> Any:
    if isinstance(value, float):
        raise ValueError(f"{value} may have been rounded; write ids as strings")
    return str(value) if type(value) is int else value


def _parse_time(value: Any, parse_iso: ValidatorFunctionWrapHandler) -> Any:
    if isinstance(value, str):
        value = value.strip()
        if _NAMED_MONTH.fullmatch(value):
            return parsedate_to_datetime(value)
        if value.isdigit() and len(value) == len("20260301"):
            raise ValueError(f"{value!r} may be a date or a Unix time; write 2026-03-01T09:30:00Z")
    try:
        return parse_iso(value)
    except ValidationError:
        raise ValueError(f"{value!r:.40} is not a time like 2026-03-01T09:30:00Z") from None


def _in_utc(time: datetime) -> datetime:
    try:
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except OverflowError:
        raise ValueError("the year is out of range") from None


Id = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=512),
    BeforeValidator(_whole_number_as_text, json_schema_input_type=str | int),
]
Time = Annotated[datetime, WrapValidator(_parse_time), AfterValidator(_in_utc)]
Count = Annotated[int, Field(ge=0, lt=2**63)]


class _Typed(BaseModel):
    """A record that a person may have typed, or exported with other field spellings."""

    model_config = ConfigDict(frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _respell_fields(cls, record: Any) -> Any:
        # Unknown fields are ignored, so `parentId` would otherwise turn a reply into a source.
        fields = cls.__pydantic_fields__
        if not isinstance(record, dict) or record.keys() <= fields.keys():
            return record
        names = {name.replace("_", ""): name for name in fields}
        respelt = {names.get(_NOT_A_LETTER.sub("", k.lower()), k): v for k, v in record.items()}
        return respelt | record


class Author(_Typed):
    """Who wrote a post, as far as the feed says."""

    id: Id | None = None
    handle: str | None = None
    verified: bool | None = None
    followers: Count | None = None


class Post(_Typed):
    """A source, which has no parent, or a reply."""

    id: Id
    conversation_id: Id
    parent_id: Id | None = Field(None, description="The post replied to; absent for a source.")
    text: str
    created_at: Time = Field(description="A time without a zone is taken as UTC.")
    author: Author | None = None
    urls: tuple[str, ...] = Field((), description="Pages that the post links to.")
    media: tuple[str, ...] = Field((), description="Addresses of attached pictures and videos.")
    platform: str | None = None
    permalink: str | None = None
    language: str | None = None
    quoted_id: Id | None = Field(None, description="The post that this one quotes.")
    reposts: Count | None = None
    event: str | None = Field(None, description="The news event, where an archive names one.")
    replay: bool = Field(False, description="The post comes from an archive, not a live feed.")

    @field_validator("parent_id", "quoted_id", mode="before")
    @classmethod
    def _blank_is_absent(cls, value: Any) -> Any:
        return None if value == "" else value

    @field_validator("urls", "media", mode="before")
    @classmethod
    def _null_is_empty(cls, value: Any) -> Any:
        return () if value is None else value

    @model_validator(mode="after")
    def _not_its_own_parent(self) -> Self:
        if self.parent_id == self.id:
            raise ValueError("parent_id: a post cannot be its own parent; a source has none")
        return self

    def to_json(self) -> bytes:
        """Serialise the post, leaving out the fields that it lacks."""
        return self.__pydantic_serializer__.to_json(self, exclude_defaults=True)

    def digest(self) -> bytes:
        """Hash the content, to tell a repeat from another version under the same id."""
        return blake2b(self.to_json(), digest_size=12).digest()


def parse_record(model: type[_Model], record: bytes) -> _Model:
    """Validate one JSON record from outside, or raise `RecordError` with the cause."""
    if len(record) > MAX_RECORD_BYTES:
        raise RecordError(f"the record is over the limit of {MAX_RECORD_BYTES:,} bytes")
    try:
        return model.model_validate_json(record.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise RecordError(f"byte {error.start + 1} is not UTF-8; save the text as UTF-8") from None
    except ValidationError as error:
        raise RecordError(explain(error)) from None


def time_order(post: Post) -> tuple[datetime, bool, int, str]:
    """Sort by time; within one instant, sources first and then by id, numeric ones as numbers."""
    return post.created_at, post.parent_id is not None, len(post.id), post.id
