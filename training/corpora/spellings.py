"""Labels, stances and names, in the spellings that corpora and people give them."""

from typing import Literal
from unicodedata import normalize

from rumourwatch.inference.assessments import LABELS, STANCES, Label, Stance
from rumourwatch.inference.errors import RecordError
from rumourwatch.stream.sources.files.tables import fold

_LABELS: dict[str, Label | None] = {
    **{label: label for label in LABELS},
    **{no + rumour: None for no in ("non", "not", "nota", "no") for rumour in ("rumour", "rumor")},
}
_STANCES: dict[str, Stance] = {
    **{stance + ending: stance for stance in STANCES for ending in ("", "s", "ing")},
    "denies": "deny",
    "queries": "query",
}


def parse_label(written: str) -> Label | None:
    """Read a veracity label, or none for a non-rumour."""
    # Folding would drop the question mark from "true?".
    if "?" in written or fold(written) not in _LABELS:
        cause = f"{written!r:.40} is not a label; write {', '.join(LABELS)} or non-rumour"
        raise RecordError("invalid", cause)
    return _LABELS[fold(written)]


def parse_own_label(written: str) -> Label | Literal["rumour"] | None:
    """Take a bare "rumour" too, whose veracity nobody has looked into."""
    return "rumour" if written.lower() in ("rumour", "rumor") else parse_label(written)


def parse_stance(written: str) -> Stance:
    """Read a stance."""
    if fold(written) not in _STANCES:
        cause = f"{written!r:.40} is not a stance; write one of {', '.join(STANCES)}"
        raise RecordError("invalid", cause)
    return _STANCES[fold(written)]


class NameNormaliser:
    """Gives one spelling to names that differ only in case, spaces or a final full stop."""

    def __init__(self) -> None:
        self._first: dict[str, str] = {}

    def spell(self, written: str) -> str:
        """Give a name as it was first written."""
        key = " ".join(normalize("NFKC", written).casefold().rstrip(".").split())
        return self._first.setdefault(key, written)
