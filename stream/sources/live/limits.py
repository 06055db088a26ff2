"""A platform's rate limits: pacing requests by its headers, and waiting after a 429."""

import asyncio
import logging
import math
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from pydantic import TypeAdapter, ValidationError
from tenacity import RetryCallState, retry, retry_if_exception_type

from rumourwatch.inference.records import Time
from rumourwatch.stream.sources.live.feed import InterruptionError
from rumourwatch.stream.telemetry import feed_metrics

log = logging.getLogger(__name__)

_LONGEST_WAIT = 3600
_FIRST_UNSTATED_WAIT, _LONGEST_UNSTATED_WAIT = 60, 900
_SPELLINGS = "x-ratelimit-", "x-rate-limit-", "ratelimit-"
_TIME: TypeAdapter[Any] = TypeAdapter(Time)


class RateLimitError(InterruptionError):
    """A 429, with the time to wait. Making one counts it in the metrics.

    If requests are left, the cause is another, such as a second connection to X. The wait then
    begins at a minute and doubles with each of the `earlier` 429s in a row, as X asks.
    """

    def __init__(
        self, platform: str, headers: Mapping[str, str], earlier: int, said: str = ""
    ) -> None:
        wait = seconds_until(headers.get("retry-after"))
        if wait is None:
            left, reset = _window(headers)
            wait = None if left else reset
        if wait is None:
            wait = min(_FIRST_UNSTATED_WAIT * 2**earlier, _LONGEST_UNSTATED_WAIT)
        detail = f"{platform} has limited our rate" + f" ({said})" * bool(said)
        super().__init__("rate_limited", detail, max(wait, 1))
        feed_metrics.RATE_LIMITS.labels(platform).inc()


def _log_and_wait(state: RetryCallState) -> float:
    error = state.outcome and state.outcome.exception()
    assert isinstance(error, RateLimitError)
    log.warning("%s; waiting %.0f s", error, error.wait)
    return error.wait


retry_rate_limits = retry(retry=retry_if_exception_type(RateLimitError), wait=_log_and_wait)
"""Decorates a request, to send it again after each 429."""


@dataclass
class RateLimit:
    """The pacing of the requests that share one rate limit."""

    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    next_at: float = 0
    refusals: int = 0

    def pace(self, headers: Mapping[str, str]) -> None:
        """Spread the requests that are left over the time until there are more."""
        self.refusals, (left, reset) = 0, _window(headers)
        if left is not None and reset is not None:
            self.next_at = time.monotonic() + reset / (left + 1)

    def refused(self, platform: str, headers: Mapping[str, str], said: str = "") -> RateLimitError:
        """Hold requests back after a 429, and give the error to raise."""
        error = RateLimitError(platform, headers, self.refusals, said)
        self.next_at, self.refusals = time.monotonic() + error.wait, self.refusals + 1
        return error


def cause_in(problem: Mapping[str, Any]) -> str:
    """Quote what a platform's JSON error says, on one line."""
    parts = (problem.get(name) for name in ("connection_issue", "title", "detail", "error"))
    return " ".join(": ".join(part for part in parts if isinstance(part, str)).split())


def _window(headers: Mapping[str, str]) -> tuple[int | None, float | None]:
    """Give the requests that are left, and the seconds until there are more."""
    for spelling in _SPELLINGS:
        if (reset := seconds_until(headers.get(f"{spelling}reset"))) is not None:
            left = headers.get(f"{spelling}remaining", "").partition(".")[0][:9]
            return int(left) if left.isdecimal() else None, reset
    return None, None


def seconds_until(value: str | None) -> float | None:
    """Read a header that gives a number of seconds, a Unix time or a date."""
    with suppress(ValueError):
        if math.isfinite(seconds := float(value or "")) and seconds < 10**9:
            return min(max(seconds, 0), _LONGEST_WAIT)
    with suppress(ValidationError):
        left: float = _TIME.validate_python(value).timestamp() - time.time()
        return min(max(left, 0), _LONGEST_WAIT)
    return None
