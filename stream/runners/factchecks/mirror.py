"""Opening the file in which a worker or a desk mirrors the topic of fact-checks."""

from pathlib import Path

from rumourwatch.stream.factchecks.library import Library
from rumourwatch.stream.kafka.factchecks import mirror_path
from rumourwatch.stream.runners.settings import Settings


def open_mirror(settings: Settings, fallback: Path) -> Library:
    """Open it where the settings say. With no home to write to, as in a container, use a folder."""
    try:
        return Library(mirror_path(settings))
    except OSError:
        if settings.library or settings.data_dir:
            raise
        return Library(mirror_path(settings.model_copy(update={"data_dir": fallback})))
