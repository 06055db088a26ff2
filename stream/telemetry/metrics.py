"""A worker's Prometheus metrics. No label takes its value from a post."""

from collections import Counter as Tally
from collections.abc import Iterable
from itertools import product
from operator import attrgetter
from typing import get_args

from prometheus_client import Counter, Gauge, Histogram, disable_created_metrics

from rumourwatch.inference.assessments import LABELS
from rumourwatch.inference.claims.learner import FINDINGS
from rumourwatch.inference.errors import Fault
from rumourwatch.stream.monitor.conversation import Conversation
from rumourwatch.stream.monitor.outcome import Outcome
from rumourwatch.stream.rejects import Reject
from rumourwatch.stream.telemetry.distribution import Distribution
from rumourwatch.stream.triage.alerts import Alert, Reason, Status

disable_created_metrics()  # type: ignore[no-untyped-call]


def _counter(name: str, purpose: str, **labels: tuple[str, ...]) -> Counter:
    """Start every series at zero, or Prometheus would miss its first increase."""
    counter = Counter(f"rumourwatch_{name}", purpose, list(labels))
    for values in product(*labels.values()) if labels else ():
        counter.labels(*values)
    return counter


RECORDS = _counter(
    "records",
    "Valid records taken from the posts topic.",
    outcome=("accepted", "repeated", "forwarded"),
)
REJECTS = _counter("rejects", "Records set aside.", fault=get_args(Fault))
ASSESSMENTS = _counter(
    "assessments", "Assessments published.", label=LABELS, rejected=("true", "false")
)
ALERTS = _counter(
    "alerts", "Alert messages published.", reason=get_args(Reason), status=get_args(Status)
)
NOTIFICATIONS = _counter("notifications", "Alert messages that were within the hourly budget.")
VERDICTS = _counter("verdicts", "Verdicts taken from their topic.", verdict=FINDINGS)
LINKS = _counter(
    "links", "Linked pages read, or taken from the cache.", outcome=("scored", "failed")
)
EXPIRED = _counter("expired_conversations", "Conversations forgotten.", cause=("idle", "no_room"))
RETRIES = _counter("kafka_retries", "Sends and restores that Kafka failed, and were tried again.")
LOST = Counter("rumourwatch_lost_records", "Removed by retention before they were read.", ["topic"])
SKIPPED = Counter("rumourwatch_skipped_records", "Junk found on a state topic.", ["topic"])
UNSENT = Counter("rumourwatch_unsent_records", "Too large for their topic.", ["topic"])

LAG = Gauge("rumourwatch_consumer_lag", "Records not yet handled.", ["partition"])
TRIAGE_LAG = Gauge("rumourwatch_triage_lag", "Events that triage has yet to handle, on its owner.")
CLAIMS = Gauge("rumourwatch_claims", "Claims in memory, on the worker that owns triage.")
CONVERSATIONS = Gauge("rumourwatch_conversations", "Conversations in memory.")
LIVE_POSTS = Gauge("rumourwatch_live_posts", "Posts, edits and deletions in memory.")
FULLNESS = Gauge("rumourwatch_state_fullness", "The fullest partition's share of max_live_posts.")
PARTITIONS = Gauge("rumourwatch_partitions", "Partitions of the posts topic that this worker owns.")
READY = Gauge("rumourwatch_ready", "1 while /readyz answers 200.")
MODEL = Gauge("rumourwatch_model_info", "The model in use.", ["model"])

BATCH_SECONDS = Histogram(
    "rumourwatch_batch_seconds", "From taking a batch until its outputs and state are durable."
)
LATENCY = Distribution(
    "rumourwatch_latency_seconds",
    "From a record's time on the posts topic until its assessment is published.",
    (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 900, 3600),
)

_TENTHS = [n / 10 for n in range(11)]
_DOUBLING = [2.0**n for n in range(-12, 4)]
_SCORES = {
    attrgetter(field): Distribution(
        f"rumourwatch_{field.replace('.', '_')}", f"`{field}` of each assessment.", bounds
    )
    for field, bounds in {
        "rumour_probability": _TENTHS,
        "trust": _TENTHS,
        "uncertainty.variation_ratio": _TENTHS[:8],
        "uncertainty.entropy": [*_TENTHS, 1.05, 1.1],
        "uncertainty.aleatoric": _DOUBLING,
        "uncertainty.variance": _DOUBLING[:11],
    }.items()
}


def start_topics(names: Iterable[str]) -> None:
    """Start the series of each topic at zero."""
    for counter, name in product((LOST, SKIPPED, UNSENT), names):
        counter.labels(name)


def count(outcome: Outcome) -> None:
    """Count what a monitor did, once it is published."""
    RECORDS.labels("accepted").inc(outcome.accepted)
    RECORDS.labels("repeated").inc(outcome.repeats)
    for refusal in outcome.refusals:
        REJECTS.labels(refusal.error.fault).inc()
    for (label, rejected), n in Tally((a.label, a.rejected) for a in outcome.assessments).items():
        ASSESSMENTS.labels(label, str(rejected).lower()).inc(n)
    for score_of, distribution in _SCORES.items():
        distribution.observe(list(map(score_of, outcome.assessments)))
    for cause, subjects in ("idle", outcome.idle), ("no_room", outcome.evicted):
        EXPIRED.labels(cause).inc(sum(isinstance(s, Conversation) for s in subjects))


def count_triage(alerts: list[Alert], rejects: list[Reject]) -> None:
    """Count what triage did, once it is published."""
    for alert in alerts:
        ALERTS.labels(alert.reason, alert.status).inc()
    NOTIFICATIONS.inc(sum(alert.notify for alert in alerts))
    for reject in rejects:
        REJECTS.labels(reject.fault).inc()
