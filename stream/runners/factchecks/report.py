"""What the `factchecks` commands print."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from rumourwatch.inference.errors import InputError
from rumourwatch.inference.factchecks.factcheck import FactCheck
from rumourwatch.inference.rejects import Reject
from rumourwatch.stream.factchecks.feeds import Feed, without_secrets
from rumourwatch.stream.runners.factchecks.reading import AddResult
from rumourwatch.stream.runners.factchecks.upkeep import POLL_SECONDS
from rumourwatch.stream.sinks.protected import refuse_clashes
from rumourwatch.stream.telemetry.terminal import (
    SHOWN_REJECTS,
    counting,
    err,
    out,
    plain,
    show_rejects,
)

_MANY, _LARGE_SHARE, _SLOW_STEP = 500, 0.2, 2000
_OVERDUE_SECONDS = 2 * POLL_SECONDS


def counted(count: int, noun: str) -> str:
    """Give a count with its noun."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def show_line(text: str, indent: int = 0, style: str | None = None) -> None:
    """Print a line that may hold outside text."""
    out.print(" " * indent + plain(text), style=style, soft_wrap=True)


def warn(text: str) -> None:
    """Print a line that may hold outside text, on standard error."""
    err.print(plain(text), soft_wrap=True)


@contextmanager
def progress(step: str, size: int | None) -> Iterator[Callable[[int], object]]:
    """Show a bar on a terminal. Anywhere else, print a line at each quarter of a long step."""
    if not size or size < _SLOW_STEP or err.is_terminal:
        with counting(step, size) as advance:
            yield advance
        return
    done = 0

    def say_quarters(count: int) -> None:
        nonlocal done
        before, done = done, done + count
        if 4 * done // size > 4 * before // size:
            warn(f"{step}: {done:,} of {size:,}")

    warn(f"{step} {counted(size, 'fact-check')}...")
    yield say_quarters


@contextmanager
def writing_rejects(
    path: Path | None, inputs: Iterable[Path]
) -> Iterator[Callable[[Reject], object]]:
    """Yield a function that writes a reject to a file, if there is one."""
    if path is None:
        yield lambda reject: None
        return
    refuse_clashes([path], inputs)
    with path.open("w", encoding="utf-8") as file:
        yield lambda reject: print(reject.model_dump_json(), file=file)


def show_factcheck(factcheck: FactCheck, indent: int = 0) -> None:
    """Print a claim, who rated it how, and where to read that."""
    show_line(factcheck.claim, indent)
    rating = f"Rated \u201c{factcheck.rating}\u201d" if factcheck.rating else "Checked"
    parts = rating, factcheck.publisher and f"by {factcheck.publisher}"
    said = " ".join(filter(None, [*parts, f"on {factcheck.date}" if factcheck.date else None]))
    if said != "Checked" or factcheck.title:
        show_line(f"{said}: {factcheck.title}" if factcheck.title else said, indent + 2)
    show_line(f"{factcheck.url or ''} (id {factcheck.id})", indent + 2)


def show_result(result: AddResult, holder: str, size: int) -> None:
    """Print what an addition did, and then fail if any of its sources did."""
    show_rejects(result.rejects, result.rejected)
    for notice in result.notices[:SHOWN_REJECTS]:
        warn(f"Note on {notice.place}: {notice.text}")
    if (more := result.noticed - SHOWN_REJECTS) > 0:
        warn(f"And {counted(more, 'more note')}.")
    counts = {
        "replaced": result.replaced,
        "unchanged": result.unchanged,
        "withdrawn by their page": result.withdrawn,
        "left out as removed before": result.kept_out,
        "read twice": result.repeats,
        "rejected": result.rejected,
    }
    rest = "".join(f", {count:,} {name}" for name, count in counts.items() if count)
    if size or rest or not result.failures:
        show_line(f"{counted(result.added, 'fact-check')} added{rest}. {holder} holds {size:,}.")
    tables: dict[str, list[str]] = {}
    for table, text in result.columns:
        tables.setdefault(text, []).append(table)
    for text, [first, *alike] in tables.items():
        show_line(f"Columns of {first}{f' and {len(alike):,} more' * bool(alike)}: {text}.")
    changed = result.added + result.replaced
    if result.not_english and result.not_english >= min(_MANY, _LARGE_SHARE * changed):
        warn(
            f"{result.not_english:,} of these seem not to be in English, which is all that the "
            "encoder reads. Add them again with --encoder multilingual."
        )
    if result.failures:
        *others, last = result.failures.values()
        for cause in others:
            warn(cause)
        raise InputError(last)


def show_feed(feed: Feed) -> None:
    """Print a followed address, less any key, and how its last reading went."""
    when = f"{datetime.fromtimestamp(feed.read_at or 0, UTC):%Y-%m-%d %H:%M} UTC"
    show_line(without_secrets(feed.url))
    show_line(f"Read every {feed.hours:g} h, last on {when}.", 2)
    if time.time() > feed.due + _OVERDUE_SECONDS:
        show_line("Overdue: run a watch, worker or desk, or `rumourwatch factchecks refresh`.", 2)
    if feed.error:
        show_line(f"The last try failed: {feed.error}", 2)
