"""Choosing a sentence encoder, and fetching its files."""

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from rumourwatch.inference.errors import EncoderError
from rumourwatch.inference.factchecks.encoder import FILES, SentenceEncoder
from rumourwatch.inference.factchecks.matcher import EncoderName, Matcher
from rumourwatch.stream.config.factchecks import FactCheckSettings


class HubModel(NamedTuple):
    """A model on the Hugging Face Hub, at one commit."""

    repository: str
    revision: str


MODELS: dict[EncoderName, HubModel] = {
    "english": HubModel(
        "sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
    ),
    "multilingual": HubModel(
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    ),
}


def choose_encoder(
    settings: FactCheckSettings, languages: Collection[str], recorded: EncoderName | None
) -> EncoderName:
    """Take the setting, or else what `languages` need, or else the library's own, or English."""
    if settings.encoder:
        return settings.encoder
    return "multilingual" if set(languages) - {"en"} else recorded or "english"


def load_matcher(name: EncoderName, folder: Path | None = None) -> Matcher:
    """Make an empty matcher, or raise `EncoderError`, which says what to copy where."""
    return Matcher(name, None if name == "none" else SentenceEncoder(folder or _fetch(name)))


def _fetch(name: EncoderName) -> Path:
    from huggingface_hub import hf_hub_download  # Slow to import.

    repository, revision = MODELS[name]
    try:
        paths = [hf_hub_download(repository, file, revision=revision) for file in FILES]
    except OSError as error:
        raise EncoderError(f"the encoder {repository} cannot be fetched") from error
    return Path(paths[0]).parent
