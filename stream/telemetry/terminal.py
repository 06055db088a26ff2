"""What both commands show on the terminal: sanitised text, progress and rejects."""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    ProgressColumn,
    TextColumn,
    TimeElapsedColumn,
)

from rumourwatch.inference.rejects import Reject

SHOWN_REJECTS = 5
# With markup and emoji codes off, nothing in a post or a path can style the output.
out = Console(markup=False, emoji=False, highlight=False)
err = Console(markup=False, emoji=False, highlight=False, stderr=True)


def plain(text: str) -> str:
    """Put outside text on one line, without the control codes that a terminal would obey."""
    visible = (" " if unicodedata.category(c) in ("Cc", "Cf", "Cs") else c for c in text)
    return " ".join("".join(visible).split())


def say(text: str) -> None:
    """Print a line that may hold outside text."""
    out.print(plain(text), soft_wrap=True)


def progress_bar(amount: ProgressColumn) -> Progress:
    """Make a bar on standard error, which shows only on a terminal and leaves no trace."""
    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        amount,
        TimeElapsedColumn(),
        console=err,
        transient=True,
        refresh_per_second=4,
        disable=not err.is_terminal,
        redirect_stdout=out.is_terminal,
    )


@contextmanager
def counting(description: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """Show a count while it grows, through the function that this yields."""
    with progress_bar(MofNCompleteColumn()) as progress:
        task = progress.add_task(description, total=total)
        yield lambda amount: progress.advance(task, amount)


def show_rejects(
    rejects: Sequence[Reject], total: int | None = None, *, can_list: bool = True
) -> None:
    """Print the place and cause of the first few rejects."""
    for reject in rejects[:SHOWN_REJECTS]:
        err.print(plain(f"Rejected {reject.place}: {reject.cause}"), soft_wrap=True)
    if (more := (total or len(rejects)) - SHOWN_REJECTS) > 0:
        err.print(f"Rejected {more:,} more{'; --rejects FILE lists them all' * can_list}.")
