"""Settings: flags first, then `RUMOURWATCH_*` variables, then a TOML file."""

import os
import tomllib
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic_settings import BaseSettings, EnvSettingsSource, SettingsConfigDict

from rumourwatch.inference.errors import SettingsError
from rumourwatch.stream.config import checked
from rumourwatch.stream.config.desk import DeskSettings
from rumourwatch.stream.config.factchecks import FactCheckSettings
from rumourwatch.stream.config.kafka import KafkaSettings
from rumourwatch.stream.config.links import LinkSettings
from rumourwatch.stream.config.pipeline import PipelineSettings
from rumourwatch.stream.config.process import ProcessSettings
from rumourwatch.stream.sources.platforms.settings import PlatformSettings


class Settings(
    BaseSettings,
    PipelineSettings,
    FactCheckSettings,
    LinkSettings,
    DeskSettings,
    KafkaSettings,
    ProcessSettings,
    PlatformSettings,
):
    """Every group under its flat names. Only runners see this; each part takes its own group."""

    model_config = SettingsConfigDict(env_prefix="RUMOURWATCH_", env_ignore_empty=True)

    def of_pipeline(self, **changes: Any) -> dict[str, Any]:
        """Give those that `Pipeline` takes."""
        return self.model_dump(include=set(PipelineSettings.model_fields)) | changes


_SECRETS = {name for name, field in Settings.model_fields.items() if "SecretStr" in repr(field)}


def load_settings(file: Path | None, assignments: Sequence[str] = (), **flags: Any) -> Settings:
    """Merge the sources. `assignments` are NAME=VALUE, and a flag of None was not given."""
    try:
        from_file = _named(tomllib.loads(file.read_text("utf-8-sig")), file) if file else {}
    except (tomllib.TOMLDecodeError, UnicodeError) as error:
        raise SettingsError(f"{file} is not TOML in UTF-8: {error}") from None
    if not all("=" in assignment for assignment in assignments):
        raise SettingsError("--set takes NAME=VALUE")
    given = _named(dict(assignment.split("=", 1) for assignment in assignments), "--set")
    if secrets := sorted(given.keys() & _SECRETS):
        raise SettingsError(
            f"other users can read a command line; set RUMOURWATCH_{secrets[0].upper()} instead"
        )
    _refuse_misspelt_variables()
    given |= {name: value for name, value in flags.items() if value not in (None, (), [])}
    return checked(Settings, from_file | EnvSettingsSource(Settings)() | given)


def _named(values: dict[str, Any], origin: object) -> dict[str, Any]:
    values = {name.strip().lower().replace("-", "_"): value for name, value in values.items()}
    if unknown := sorted(values.keys() - Settings.model_fields.keys()):
        meant = get_close_matches(unknown[0], Settings.model_fields, n=1, cutoff=0.8)
        hint = f"; is it {meant[0]}?" if meant else ""
        raise SettingsError(f"{origin}: {unknown[0]!r} is not a setting{hint}")
    return values


def _refuse_misspelt_variables() -> None:
    """Leave other unknown ones alone: Kubernetes sets some for any service named rumourwatch."""
    known = [name.upper() for name in Settings.model_fields]
    for variable in os.environ:
        prefix, _, name = variable.upper().partition("_")
        if prefix == "RUMOURWATCH" and name not in known:
            for meant in get_close_matches(name, known, n=1, cutoff=0.9):
                raise SettingsError(f"{variable} is not a setting; is it RUMOURWATCH_{meant}?")
