"""What the verdict form starts with, so that saving it drops nothing unseen."""

from collections.abc import Mapping, Sequence
from sqlite3 import Connection

from rumourwatch.stream.desk import verdicts
from rumourwatch.stream.triage.verdicts import Verdict

FIELDS = "verdict", "wording", "note", "evidence"


def typed_in(form: Mapping[str, str], *names: str) -> dict[str, str]:
    """Give those of some fields that are not blank."""
    typed = {name: form.get(name, "").strip().replace("\r\n", "\n") for name in names}
    return {name: value for name, value in typed.items() if value}


def contents(
    db: Connection, standing: Sequence[Verdict], who: str, refused: Mapping[str, str]
) -> dict[str, str]:
    """Start from the standing verdicts, and add what was typed into a form that was refused.

    If another verdict has come since that form was opened, its links are kept beside those typed.
    """
    fields = _from_verdicts(standing, who)
    if not refused:
        return fields
    typed, replaces = typed_in(refused, *FIELDS), refused.get("replaces") or None
    if replaces == (standing[0].id if standing else None):
        return typed
    earlier = verdicts.find(db, replaces)
    untouched = _from_verdicts([earlier.verdict] if earlier else [], who)
    typed = {name: value for name, value in typed.items() if value != untouched.get(name)}
    links = f"{fields.get('evidence', '')} {typed.get('evidence', '')}".split()
    return fields | typed | {"evidence": "\n".join(dict.fromkeys(links))}


def _from_verdicts(standing: Sequence[Verdict], who: str) -> dict[str, str]:
    """A colleague's note stays theirs, and on the page."""
    return {
        "wording": next((each.wording for each in standing if each.wording), ""),
        "note": next((each.note for each in standing if each.note and each.by == who), ""),
        "evidence": "\n".join(dict.fromkeys(link for each in standing for link in each.evidence)),
    }
