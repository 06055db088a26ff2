"""The fact-check: a claim that a publisher, or the newsroom's own desk, has looked into."""

import datetime
import re
from hashlib import blake2b
from typing import Annotated, Any, Self
from unicodedata import normalize

import pycld2
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    StringConstraints,
    model_validator,
)

from rumourwatch.inference.factchecks.dates import day_of
from rumourwatch.inference.factchecks.ratings import RatingClass as RatingClass
from rumourwatch.inference.factchecks.ratings import finding_of
from rumourwatch.inference.factchecks.text import page_key
from rumourwatch.inference.languages import primary_language
from rumourwatch.inference.records import Id, InputModel, parse_json, validate

OWN_VERDICT = "verdict:"
"""The id of one of the desk's own verdicts is this, and then its claim's id."""
DERIVED_ID = "fc:"
"""The start of an id that was made for a fact-check that came with none."""
MAX_CLAIM = 10_000
"""Characters. With the other limits, a fact-check stays under the limit of a record."""

_WEB_ADDRESS = re.compile(r"https?://[^\s/?#\\<>\"]+(?:[/?#][^\x00-\x1f\x7f]*)?", re.IGNORECASE)
_NOT_WORDING = re.compile(r"""[\s"'\u2018-\u201f\u00ab\u00bb]+""")
_CODES = {name.lower(): code for name, code in pycld2.LANGUAGES}


def _text(value: Any) -> Any:
    """Take a blank for nothing, and a number or JSON's false for its spelling."""
    if isinstance(value, int | float):
        return None if value != value else str(value).lower()  # Pandas writes NaN for a blank.
    return (value.strip() or None) if isinstance(value, str) else value


def _cut_to(length: int) -> AfterValidator:
    return AfterValidator(lambda text: text if len(text) <= length else f"{text[: length - 1]}…")


def _with_words(claim: str) -> str:
    if not any(map(str.isalnum, claim)):
        raise ValueError("it has no words; write the claim that was checked")
    return claim


def _web_address(url: str) -> str:
    if not _WEB_ADDRESS.fullmatch(url):
        raise ValueError(f"{url!r:.60} is not an address that begins with http:// or https://")
    return url.replace(" ", "%20")


def _language(tag: Any) -> str | None:
    code = primary_language(_CODES.get(tag.strip().lower(), tag)) if isinstance(tag, str) else None
    return code if code and re.fullmatch("[a-z]{2,3}", code) else None


_Text = BeforeValidator(_text)
_Claim = Annotated[str, StringConstraints(strip_whitespace=True, max_length=MAX_CLAIM)]
_Url = Annotated[str, StringConstraints(max_length=4096), AfterValidator(_web_address)]


class FactCheck(InputModel):
    """A published finding about a claim. Only `claim` is required."""

    id: Id = Field(default="", description="Without one, it is made from the url and the claim.")
    claim: Annotated[_Claim, AfterValidator(_with_words)]
    title: Annotated[Annotated[str, _cut_to(1_000)] | None, _Text] = None
    summary: Annotated[Annotated[str, _cut_to(5_000)] | None, _Text] = None
    rating: Annotated[Annotated[str, StringConstraints(max_length=5_000)] | None, _Text] = Field(
        default=None, description="The publisher's own words."
    )
    url: Annotated[_Url | None, _Text] = None
    publisher: Annotated[Annotated[str, _cut_to(300)] | None, _Text] = None
    date: Annotated[datetime.date | None, BeforeValidator(day_of)] = Field(
        default=None, description="The day of publication. One that cannot be read is left out."
    )
    language: Annotated[str | None, BeforeValidator(_language)] = None
    finding: RatingClass = Field(
        default="unknown", description="Without one, what the rating plainly says."
    )

    @model_validator(mode="before")
    @classmethod
    def _drop_blanks(cls, record: Any) -> Any:
        if not isinstance(record, dict):
            return record
        return {name: value for name, value in record.items() if value not in (None, "")}

    @model_validator(mode="after")
    def _derive(self) -> Self:
        if not self.id:
            vars(self)["id"] = self.derived_id
        if "finding" not in self.model_fields_set:
            vars(self)["finding"] = finding_of(self.rating)
        self.model_fields_set.update(("id", "finding"))
        return self

    @property
    def page(self) -> str | None:
        """Its address, in one spelling. Stored ids change if `page_key` spells it otherwise."""
        return self.url and page_key(self.url)

    @property
    def site(self) -> str | None:
        """The host of its page."""
        return self.page and self.page.partition("/")[0].partition("?")[0]

    @property
    def derived_id(self) -> str:
        """The id that follows from its claim, and its page or else its publisher."""
        identity = f"{self.page or (self.publisher or '').casefold()}\n{wording_of(self.claim)}"
        return DERIVED_ID + blake2b(identity.encode(errors="replace"), digest_size=8).hexdigest()

    def is_by(self, publisher: str) -> bool:
        """Say whether its publisher has this name, in any case, or its page is on this site."""
        name = publisher.strip().casefold().removeprefix("www.")
        return bool(name) and name in ((self.publisher or "").casefold(), self.site)

    def to_json(self) -> bytes:
        """Serialise it with its finding, even an unknown one, which would else be derived anew."""
        return self.__pydantic_serializer__.to_json(self, exclude_none=True)


def parse_factcheck(record: bytes) -> FactCheck:
    """Read one fact-check from outside, or raise `RecordError` with the cause."""
    return validate(FactCheck, parse_json(record))


def wording_of(claim: str) -> str:
    """Spell a claim without case, spaces, quotation marks or a last stop. Ids depend on it."""
    return _NOT_WORDING.sub("", normalize("NFKC", claim).casefold()).rstrip(".!")
