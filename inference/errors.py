"""The errors that a user can fix. Commands print them as one line, with no traceback.

RumourwatchError
    InputError      a path, archive or corpus that cannot be used
    RecordError     one bad record; it goes to rejects and the run goes on
        NotAnObjectError   it is JSON, but not an object
    BundleError     a model bundle that is missing, damaged or too new
    EncoderError    a sentence encoder that cannot be fetched or loaded
    LibraryError    a library of fact-checks that cannot be used
    BrokerError     a Kafka broker that cannot be reached, started or used
    FeedError       a live feed that refuses us, or whose stored state cannot be used
    PageError       a web page that cannot be fetched, or has no text
    PictureError    a picture that cannot be given a fingerprint
    SettingsError   a flag, variable or settings file with a wrong value
    DeskError       a desk's database that cannot be used, or a decision that it refuses
        ConflictError   somebody else decided first
"""

from collections.abc import Collection
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from pydantic import ValidationError

Fault = Literal["too_large", "not_utf8", "not_json", "invalid", "no_source", "over_limit"]
"""The kinds of bad record: few enough to label a metric."""
_MOST_FAULTS = 10_000
"""Pydantic lists all of them or none, at a kilobyte each."""


class RumourwatchError(Exception):
    """Base of every error that names its own cause."""


class InputError(RumourwatchError):
    """A path, archive or corpus cannot be used."""


class RecordError(RumourwatchError):
    """One record cannot be used."""

    def __init__(self, fault: Fault, cause: str, missing: Collection[str] = ()) -> None:
        super().__init__(cause)
        self.fault = fault
        self.missing = missing
        """The names of the required fields that it lacks, at any depth."""


class NotAnObjectError(RecordError):
    """A record is valid JSON, but not an object."""


class BundleError(RumourwatchError):
    """A model bundle is missing, damaged or too new."""


class EncoderError(RumourwatchError):
    """A sentence encoder cannot be fetched or loaded."""


class LibraryError(RumourwatchError):
    """A library of fact-checks cannot be used."""


class BrokerError(RumourwatchError):
    """A Kafka broker cannot be reached, started or used."""


class FeedError(RumourwatchError):
    """A live feed refuses us, or its stored state cannot be used."""


class PageError(RumourwatchError):
    """A web page cannot be fetched, or has no text."""

    def __init__(self, cause: str, *, passes: bool = False) -> None:
        super().__init__(cause)
        self.passes = passes
        """Whether another try may succeed."""


class PictureError(RumourwatchError):
    """A picture is damaged, too large or too plain to be given a fingerprint."""


class SettingsError(RumourwatchError):
    """A setting has a wrong value."""


class DeskError(RumourwatchError):
    """The desk's database cannot be used, or it refuses a decision."""


class ConflictError(DeskError):
    """Somebody else has changed the claim since the page was read."""


def missing_fields(error: "ValidationError") -> set[str]:
    """Name the required fields that are absent, at any depth."""
    if error.error_count() > _MOST_FAULTS:
        return set()
    faults = error.errors(include_url=False, include_input=False)
    return {str(fault["loc"][-1]) for fault in faults if fault["type"] == "missing"}


def explain(error: "ValidationError") -> str:
    """Put the first few faults on one line, each after its field."""
    if (count := error.error_count()) > _MOST_FAULTS:
        return f"{count:,} of its values are wrong"
    faults = []
    for fault in error.errors(include_url=False, include_input=False)[:3]:
        field = ".".join(map(str, fault["loc"]))
        message = fault["msg"].removeprefix("Value error, ")
        if fault["type"] == "model_type":
            message = "Input should be a JSON object"
        faults.append(f"{field}: {message}" if field else message)
    return "; ".join(faults)
