"""The settings of triage."""

from dataclasses import dataclass, field

from rumourwatch.inference.claims.learner import Kernel
from rumourwatch.stream.config.pipeline import AlertSettings

_DEFAULT = AlertSettings()


@dataclass(frozen=True)
class Rules:
    """What a newsroom can set, and what `simulate` fits."""

    hourly_budget: int = _DEFAULT.hourly_budget
    second_look_hours: float = _DEFAULT.second_look_hours
    traction: int = _DEFAULT.traction
    caution: float = 4
    kernel: Kernel = field(default_factory=Kernel)

    @staticmethod
    def of(settings: AlertSettings) -> "Rules":
        """Take what the settings ask for, with the shipped learner."""
        return Rules(settings.hourly_budget, settings.second_look_hours, settings.traction)
