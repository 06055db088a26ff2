"""An evaluation's folder: a bundle for each fold, and the conversations that each never saw."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from rumourwatch.inference.errors import BundleError, explain

FOLDS = "folds.json"


class Fold(BaseModel):
    """One fold of an evaluation: its bundle's folder, and the data held out from that bundle."""

    name: str
    folder: str
    """Under each seed's folder."""
    events: list[str]
    """Those that were held out whole."""
    conversations: list[str]


class FoldIndex(BaseModel):
    """The content of `folds.json`."""

    format_version: Literal[1] = 1
    experiment: str
    """A hash of the data and the settings, so that no other run is resumed in its place."""
    folds: list[Fold] = Field(min_length=1)


def bundle_of(evaluation: Path, fold: Fold, seed: int = 0) -> Path:
    """Give the folder of a fold's bundle."""
    return evaluation / f"seed-{seed}" / fold.folder


def read_folds(evaluation: Path) -> FoldIndex | None:
    """Read the index of a folder, if it is an evaluation's."""
    if not (file := evaluation / FOLDS).is_file():
        return None
    try:
        return FoldIndex.model_validate_json(file.read_bytes())
    except ValidationError as error:
        raise BundleError(
            f"{file} is not an index of folds that this release reads: {explain(error)}"
        ) from None
