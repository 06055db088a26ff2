"""What the verdict form starts with, so that saving it drops nothing unseen."""

from collections.abc import Mapping
from sqlite3 import Connection

from rumourwatch.stream.desk import verdicts
from rumourwatch.stream.triage.verdicts import Verdict

FIELDS = "verdict", "wording", "note", "evidence"


def typed_in(form: Mapping[str, str], *names: str) -> dict[str, str]:
    """Give those of some fields that are not blank."""
    typed = {name: form.get(name, "").strip().replace("\r\n", "\n") for name in names}
    return {name: value for name, value in typed.items() if value}


def contents(
    db: Connection, standing: Verdict | None, who: str, refused: Mapping[str, str]
) -> dict[str, str]:
    """Start from the standing verdict, and add what was typed into a form that was refused.

    If another verdict has come since that form was opened, its links are kept beside those typed.
    """
    fields = _from_verdict(standing, who)
    if not refused:
        return fields
    typed, replaces = typed_in(refused, *FIELDS), refused.get("replaces") or None
    if replaces == (standing.id if standing else None):
        return typed
    earlier = verdicts.find(db, replaces)
    untouched = _from_verdict(earlier.verdict if earlier else None, who)
    typed = {name: value for name, value in typed.items() if value != untouched.get(name)}
    links = f"{fields.get('evidence', '')} {typed.get('evidence', '')}".split()
    return fields | typed | {"evidence": "\n".join(dict.fromkeys(links))}


def _from_verdict(verdict: Verdict | None, who: str) -> dict[str, str]:
    """A colleague's note stays theirs, and on the page."""
    if verdict is None:
        return {}
    note = verdict.note if verdict.by == who else None
    evidence = "\n".join(verdict.evidence)
    return {"wording": verdict.wording or "", "note": note or "", "evidence": evidence}
