"""Where the user's desks keep their databases, and which of them a command means."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from hashlib import blake2b
from pathlib import Path

from platformdirs import user_data_path

from rumourwatch.inference.errors import DeskError
from rumourwatch.stream.runners.settings import Settings
from rumourwatch.stream.state.sqlite import is_locked


def default_path(name: str) -> Path:
    """Give the place of a desk for which the user names no file."""
    return _folder() / f"desk-{name}.sqlite"


@contextmanager
def listed_as_running(path: Path) -> Iterator[None]:
    """Let the user's other commands find a desk while it runs."""
    name = os.fsencode(path.resolve())
    entry = _folder() / "running" / blake2b(name, digest_size=8).hexdigest()
    with ExitStack() as stack:
        with suppress(OSError):  # A container may have no home to write to.
            entry.parent.mkdir(parents=True, exist_ok=True)
            entry.write_bytes(name)
            stack.callback(entry.unlink, missing_ok=True)
        yield


def meant_desk(settings: Settings, *, has_prefix_flag: bool) -> Path:
    """Give the database that was named, or else the only one that can be meant."""
    on_kafka = default_path(settings.prefix)
    if settings.database or has_prefix_flag or is_locked(on_kafka):
        return settings.database or on_kafka
    running = sorted(_running())
    if len(running) == 1 and not on_kafka.exists() and "prefix" not in settings.model_fields_set:
        return running[0]
    of_watches = [] if on_kafka.exists() else sorted(_folder().glob("watch-*/desk.sqlite"))
    if others := running or of_watches:
        choices = ", ".join(f"--database {path}" for path in others)
        raise DeskError(
            f"say which desk: {choices}, or for the one on Kafka --prefix {settings.prefix}"
        )
    return on_kafka


def _running() -> Iterator[Path]:
    """A desk that was killed leaves its entry, but not its lock."""
    for entry in _folder().glob("running/*"):
        if is_locked(path := Path(os.fsdecode(entry.read_bytes()))):
            yield path


def _folder() -> Path:
    return user_data_path("rumourwatch")
