"""Settings: flags first, then `RUMOURWATCH_*` variables, then a TOML file."""

import re
import tomllib
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, Field, ValidationError
from pydantic_settings import BaseSettings, EnvSettingsSource, SettingsConfigDict

from rumourwatch.inference.errors import SettingsError, explain
from rumourwatch.stream.monitor.policy import Policy

_ADDRESS = re.compile(r"(?:[\w.-]+|\[[0-9a-fA-F:]+\]):(\d{1,5})")


def _check_addresses(value: str) -> str:
    addresses = [address.strip() for address in value.split(",")]
    for address in addresses:
        if not (match := _ADDRESS.fullmatch(address)) or int(match[1]) > 65535:
            raise ValueError("expected HOST:PORT, or several with commas between")
    return ",".join(addresses)


class Settings(BaseSettings):
    """Each is described in docs/commands.md."""

    model_config = SettingsConfigDict(env_prefix="RUMOURWATCH_", env_ignore_empty=True)

    model: Path | None = None
    rumour_threshold: float = Field(Policy.rumour_threshold, ge=0, le=1)
    margin: float = Field(Policy.margin, ge=0, le=0.5)
    broker: Annotated[str, AfterValidator(_check_addresses)] | None = None
    prefix: str = Field("rumourwatch", pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]*$", max_length=200)
    partitions: int = Field(6, ge=1, le=1000)
    data_dir: Path | None = None
    metrics_host: str = "127.0.0.1"
    metrics_port: int = Field(9464, ge=0, le=65535)

    @property
    def policy(self) -> Policy:
        """The alert policy that these settings describe."""
        return Policy(self.rumour_threshold, self.margin)


def load_settings(file: Path | None, **flags: Any) -> Settings:
    """Merge the three sources. A flag of None was not given."""
    try:
        from_file = tomllib.loads(file.read_text("utf-8-sig")) if file else {}
    except (tomllib.TOMLDecodeError, UnicodeError) as error:
        raise SettingsError(f"{file} is not TOML in UTF-8: {error}") from None
    from_file = {name.lower().replace("-", "_"): value for name, value in from_file.items()}
    if unknown := sorted(from_file.keys() - Settings.model_fields.keys()):
        raise SettingsError(f"{file}: {unknown[0]!r} is not a setting")
    given = {name: value for name, value in flags.items() if value is not None}
    try:
        return Settings(**from_file | EnvSettingsSource(Settings)() | given)
    except ValidationError as error:
        raise SettingsError(f"wrong setting {explain(error)}") from None
