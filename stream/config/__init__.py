"""Settings, in one small group for each part."""

from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from rumourwatch.inference.errors import SettingsError, explain

_Group = TypeVar("_Group", bound=BaseModel)


def checked(group: type[_Group], values: dict[str, Any]) -> _Group:
    """Make a group of settings, or raise `SettingsError` with the wrong one's name."""
    try:
        return group(**values)
    except ValidationError as error:
        raise SettingsError(f"wrong setting {explain(error)}") from None
