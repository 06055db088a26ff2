"""Scoring the pages that a user names, and printing what was found."""

import json
from collections.abc import Iterable
from dataclasses import asdict

from rumourwatch.inference.controversy.detector import Controversy, Detector
from rumourwatch.inference.errors import InputError, RecordError
from rumourwatch.stream.runners.controversy.pages import UnreadablePage, read_pages
from rumourwatch.stream.telemetry.terminal import err, out, plain, say


def score_pages(names: Iterable[str], detector: Detector, *, as_json: bool) -> None:
    """Score every page that can be read, and then fail if any could not."""
    scored, failed, others = 0, 0, list[str]()
    for page in (page for name in names for page in read_pages(name, others.append)):
        if isinstance(page, UnreadablePage):
            cause = page.cause
        else:
            try:
                (_print_json if as_json else _print_text)(page.id, detector(page.text))
                scored += 1
                continue
            except RecordError as error:
                cause = str(error)
        err.print(plain(f"Not scored: {page.id}: {cause}"), soft_wrap=True)
        failed += 1
    if others:
        said = f"Passed over {len(others):,} of other kinds, such as {others[0]}"
        err.print(plain(said), soft_wrap=True)
    if scored and not as_json:
        threshold = detector.decision.threshold
        out.print(
            f"A page is controversial from {threshold:.0%}, which says nothing of its truth. In "
            "brackets is the model's uncertainty, and beside a sentence its share of the evidence."
        )
    if failed or not scored:
        raise InputError(
            f"{failed:,} of {scored + failed:,} not scored" if failed else "found no page"
        )


def _print_json(id: str, found: Controversy) -> None:
    print(json.dumps({"id": id} | asdict(found)))


def _print_text(id: str, found: Controversy) -> None:
    if not found.known_language:
        say(f"{id}: in a language that the model cannot read")
    else:
        answer = "controversial" if found.controversial else "not controversial"
        line = f"{id}: {answer}, {found.score:.0%} (\u00b1{found.uncertainty:.0%})"
        out.print(plain(line), style="bold" if found.controversial else None, soft_wrap=True)
    for sentence in found.sentences if found.controversial else ():
        out.print(f"  {sentence.weight:4.0%}  {plain(sentence.text)}", soft_wrap=True)
    out.print()
