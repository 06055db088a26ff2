"""The JSON Lines files that a monitor in this process writes."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, astuple, dataclass
from itertools import islice
from pathlib import Path
from typing import IO, Self

from rumourwatch.inference.errors import InputError
from rumourwatch.inference.rejects import Reject
from rumourwatch.stream.messages import Published, to_json
from rumourwatch.stream.monitor.conversation import Conversation
from rumourwatch.stream.pipeline import Step
from rumourwatch.stream.sinks.protected import refuse_clashes
from rumourwatch.stream.sinks.summary import Summary, show_alert
from rumourwatch.stream.telemetry.terminal import SHOWN_REJECTS, show_rejects


@dataclass(frozen=True)
class OutputPaths:
    """Where each kind of message goes, if anywhere."""

    assessments: Path | None = None
    alerts: Path | None = None
    rejects: Path | None = None
    timelines: Path | None = None

    @property
    def named(self) -> list[Path]:
        """The paths that are set."""
        return [path for path in astuple(self) if path]

    def refuse_clashes(self, inputs: Iterable[Path]) -> None:
        """Raise `InputError` if writing would overwrite an input, another output or a database."""
        refuse_clashes(self.named, inputs)


class Outputs:
    """Writes steps to files and the terminal, and keeps their summary.

    With `append`, earlier runs' lines are kept. With `narrate`, alerts are printed as they come.
    """

    def __init__(self, paths: OutputPaths, *, narrate: bool = False, append: bool = False) -> None:
        self._paths, self._narrate, self._mode = paths, narrate, "ab" if append else "wb"
        self._files: dict[str, IO[bytes]] = {}
        self._first_rejects: list[Reject] = []
        self.summary = Summary()

    def record(self, step: Step) -> None:
        """Write what one batch led to."""
        outcome, alerts, rejects, _ = step
        self._write("assessments", outcome.assessments)
        self._write("alerts", alerts)
        self._write("timelines", filter(None, map(Conversation.timeline, outcome.ended)))
        self.write_rejects(rejects)
        for alert in self.summary.add(outcome, alerts):
            if self._narrate:
                show_alert(alert)

    def write_rejects(self, rejects: Iterable[Reject]) -> None:
        """Write and count rejects."""
        remaining = iter(rejects)
        while some := list(islice(remaining, 1000)):
            self._write("rejects", some)
            self._first_rejects += some[: SHOWN_REJECTS - len(self._first_rejects)]
            self.summary.rejected += len(some)

    def show_rejects(self) -> None:
        """Print the first few rejects."""
        show_rejects(self._first_rejects, self.summary.rejected)

    def _write(self, kind: str, messages: Iterable[Published]) -> None:
        """Append messages, and flush them for whoever follows the file."""
        if file := self._files.get(kind):
            try:
                file.writelines(to_json(message) + b"\n" for message in messages)
                file.flush()
            except OSError as error:
                raise InputError(f"{file.name} cannot be written: {error.strerror}") from None

    def __enter__(self) -> Self:
        for kind, path in asdict(self._paths).items():
            if path:
                self._files[kind] = path.open(self._mode)
                if path.is_file() and _ends_midway(path):  # A crash cut its last line short.
                    self._files[kind].write(b"\n")
        return self

    def __exit__(self, *_: object) -> None:
        for file in self._files.values():
            with suppress(OSError):  # Only what `_write` has already failed to flush is left.
                file.close()


def _ends_midway(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - 1, 0))
        return file.read(1) not in (b"", b"\n")
