"""Running `evaluate --task matching`: from a library and posts to a report."""

import json
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from rumourwatch.inference.factchecks.matcher import Matcher
from rumourwatch.stream.factchecks.encoders import choose_encoder, load_matcher
from rumourwatch.stream.factchecks.library import Library, no_library_at
from rumourwatch.stream.factchecks.search import LibrarySearch, count_unencoded, encode_new
from rumourwatch.stream.runners.settings import Settings
from rumourwatch.stream.sinks.files import OutputPaths, Outputs
from rumourwatch.stream.telemetry.terminal import counting, show_rejects
from rumourwatch.training.matching.posts import read_labelled, read_ordinary
from rumourwatch.training.matching.study import score_matcher
from rumourwatch.training.report.page import write_report


def evaluate_matching(
    paths: Sequence[Path],
    ordinary_paths: Sequence[Path],
    settings: Settings,
    folder: Path,
    rejects_file: Path | None,
) -> dict[str, Any]:
    """Score the shipped matcher against a library, and write the report."""
    if not (path := settings.library_path).is_file():
        raise no_library_at(path)
    with closing(Library(path)) as library:
        posts, rejects = read_labelled(paths, library)
        ordinary, more = read_ordinary(ordinary_paths, to_fit=False)
        show_rejects(rejects + more)
        with Outputs(OutputPaths(rejects=rejects_file)) as outputs:
            outputs.write_rejects(rejects + more)
        name = choose_encoder(settings, settings.languages, library.encoder)
        matcher = filled(load_matcher(name, settings.encoder_dir), library)
        metrics, predictions = score_matcher(matcher, list(library), posts, ordinary)
    folder.mkdir(parents=True, exist_ok=True)
    write_report(folder, "matching.html", metrics, predictions)
    return metrics


def filled(matcher: Matcher, library: Library) -> Matcher:
    """Give a matcher a library's fact-checks, showing progress if they have to be encoded."""
    if count := count_unencoded(library, matcher):
        with counting("Encoding", count) as advance:
            encode_new(library, matcher, advance)
    LibrarySearch(library, matcher).refresh()
    return matcher


def holds_matching(folder: Path) -> bool:
    """Say whether a folder is an earlier run's."""
    try:
        return bool(
            json.loads((folder / "metrics.json").read_bytes())["about"]["task"] == "matching"
        )
    except (OSError, ValueError, LookupError, TypeError):
        return False
