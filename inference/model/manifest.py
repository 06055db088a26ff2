"""The manifest: what a bundle holds, where it came from, and how well it did."""

from typing import Any, Literal

from pydantic import BaseModel, Field

FORMAT_VERSION = 1


class VectorSpec(BaseModel):
    """The word vectors that the network was trained on."""

    kind: Literal["wordllama", "word2vec"]
    width: int = Field(gt=0)
    checksum: str | None = None
    """SHA-256 of a table that lives outside the bundle."""


class Provenance(BaseModel):
    """How a model was made."""

    training_events: tuple[str, ...]
    recipe: dict[str, Any]
    scores: dict[str, Any]
    """Measured on events that each fold's network did not see."""


class Manifest(BaseModel):
    """The content of `manifest.json`."""

    format_version: int
    name: str
    max_depth: int = Field(ge=2, le=200)
    vectors: VectorSpec
    provenance: Provenance
    checksums: dict[str, str]
    """SHA-256 of every other file, by name."""
