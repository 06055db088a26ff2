"""A replay from start to end: into the monitor in this process, or onto Kafka."""

import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from itertools import chain
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING

from rumourwatch.inference.errors import InputError
from rumourwatch.inference.posts import Message, Post
from rumourwatch.stream.feeds.archive import Reading, require_paths
from rumourwatch.stream.feeds.corpora.threads import distinct_posts
from rumourwatch.stream.feeds.exports import Layout
from rumourwatch.stream.feeds.files import is_pipe, walk
from rumourwatch.stream.feeds.platforms.mastodon import Statuses
from rumourwatch.stream.feeds.saved import holds_posts
from rumourwatch.stream.intake.intake import Fate
from rumourwatch.stream.monitor.outcome import Outcome
from rumourwatch.stream.outputs.files import OutputPaths, Outputs
from rumourwatch.stream.outputs.summary import show_counts, show_summary
from rumourwatch.stream.pages.links import LinkReader
from rumourwatch.stream.rejects import Place, Reject
from rumourwatch.stream.replay.monitors import Monitors
from rumourwatch.stream.replay.pacing import paced
from rumourwatch.stream.replay.schedule import Schedule, Slot
from rumourwatch.stream.replay.script import Script, read_verdicts
from rumourwatch.stream.settings import Settings
from rumourwatch.stream.terminal import counting, err, out, plain
from rumourwatch.stream.triage.triage import Triage
from rumourwatch.stream.triage.verdicts import Verdict

if TYPE_CHECKING:
    from rumourwatch.stream.desk.local import LocalLink


@dataclass(frozen=True)
class Replay:
    """What to play, how fast, and where to write."""

    paths: Sequence[Path]
    outputs: OutputPaths
    speed: float | None = None
    longest_pause: float = 10
    verdicts: Path | None = None
    layout: Layout = field(default_factory=Layout)

    def in_process(
        self, settings: Settings, *, narrate: bool, desk: "LocalLink | None" = None
    ) -> None:
        """Run the monitor and triage here, printing each alert if `narrate`, and then a summary."""
        outputs = Outputs(self.outputs, narrate=narrate)
        monitors, triage = Monitors(settings), desk or Triage(settings.rules)
        schedule, script, counts = self._read(settings)
        with outputs, closing(LinkReader(settings)) as links:
            outputs.set_aside(schedule.rejects())
            for outcome, slots in self._outcomes(monitors, schedule):
                if desk and slots:
                    desk.follow(outcome)
                events = script.events(outcome, slots) if slots else script.ending()
                raised, refused = triage.process(events)
                if linked := links.exchange(raised, finish=not slots):
                    raised += triage.process((-inf, event) for event in linked)[0]
                refused += (
                    Reject.of(refusal.record, schedule.place_of(refusal.position), refusal.error)
                    for refusal in outcome.refusals
                )
                refused += () if slots else triage.give_up_waiting()
                outputs.record(outcome, raised, refused)
        outputs.show_rejects()
        show_summary(outputs.summary, counts, monitors.name)

    def to_kafka(self, settings: Settings) -> None:
        """Publish the posts for workers to assess, and the bad records as rejects."""
        from rumourwatch.stream.kafka.publisher import Publisher  # Slow to import.

        self.check()
        kinds = "posts", "rejects", *["verdicts"] * bool(self.verdicts)
        with Publisher(settings, kinds) as publisher:
            schedule, script, counts = self._read(settings)
            with Outputs(self.outputs) as outputs:
                outputs.set_aside(schedule.rejects())
            publisher.send_rejects(schedule.rejects())
            for messages, slots in self._batches(schedule, "Publishing"):
                publisher.send_messages(messages)
                publisher.send_verdicts(event for _, event in script.rulings(slots[-1].due))
            publisher.send_verdicts(event for _, event in script.rulings())
        outputs.show_rejects()
        show_counts(counts)
        out.print(
            f"Published {len(schedule):,} messages to {publisher.topics.posts} "
            f"and {outputs.summary.rejected:,} rejects to {publisher.topics.rejects}.",
            soft_wrap=True,
        )

    def check(self, *kept: Path) -> None:
        """Fail now on a missing input, or an output that would destroy one or a kept file."""
        inputs = [*self.paths, *filter(None, [self.verdicts])]
        require_paths(inputs)
        self.outputs.refuse_clashes([*inputs, *kept])
        for path in self.outputs.named if any(map(is_pipe, inputs)) else ():
            if path.is_file() and any(map(holds_posts, walk(path))):
                raise InputError(f"{path} holds posts, which may be the piped input; name another")

    def _read(self, settings: Settings) -> tuple[Schedule, Script, Counter[Fate]]:
        self.check()
        schedule, reading = Schedule(), Reading(self.layout, Statuses(settings.mastodon_server))
        with counting("Reading") as advance, _needing_room():
            for result in reading.loose(self.paths, advance):
                schedule.add(result)
            for found in distinct_posts(reading.threads):
                schedule.add(found, hold=True)
                reading.counts["post"] += 1
            script = Script(self._read_verdicts(schedule), schedule.end)
        self.outputs.refuse_clashes(map(Path, reading.files))
        if names := reading.passed_over:
            listed = ", ".join(names[:3]) + f" and {len(names) - 3:,} more" * (len(names) > 3)
            said = f"Found no posts in {listed}. Replay one by itself to be told why."
            err.print(plain(said), soft_wrap=True)
        if not schedule:  # Fail before the outputs of an earlier run are emptied.
            kept = self.outputs.rejects if reading.counts["rejected"] else None
            with Outputs(OutputPaths(rejects=kept)) as outputs:
                outputs.set_aside(schedule.rejects())
            outputs.show_rejects()
            show_counts(reading.counts)
            raise InputError("found no post; docs/files.md lists what can be read")
        return schedule, script, reading.counts

    def _read_verdicts(self, schedule: Schedule) -> list[tuple[Verdict, Place]]:
        verdicts = []
        for each in read_verdicts(self.verdicts) if self.verdicts else ():
            if isinstance(each, Reject):
                schedule.add(each)
            else:
                verdicts.append(each)
        return verdicts

    def _outcomes(
        self, monitors: Monitors, schedule: Schedule
    ) -> Iterator[tuple[Outcome, list[Slot]]]:
        """Yield each outcome with its batch, which at the end is empty."""
        monitors.expect(schedule.events())
        for messages, slots in self._batches(schedule, "Assessing"):
            outcomes = monitors.process(messages, [slot.position for slot in slots])
            ended = [slot.message.conversation_id or "" for slot in slots if slot.is_last]
            yield from ((outcome, slots) for outcome in chain(outcomes, monitors.make_room(ended)))
        yield from ((outcome, []) for outcome in monitors.finish())

    def _batches(
        self, schedule: Schedule, description: str
    ) -> Iterator[tuple[list[Message], list[Slot]]]:
        with counting(description, len(schedule)) as advance, _needing_room():
            for slots in paced(schedule, self.speed, self.longest_pause):
                yield [_marked(slot.message) for slot in slots], slots
                advance(len(slots))


@contextmanager
def _needing_room() -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        raise InputError(
            f"the posts cannot be sorted in the temporary folder ({error}); set TMPDIR to one "
            "with more room"
        ) from None


def _marked(message: Message) -> Message:
    return message.model_copy(update={"replay": True}) if isinstance(message, Post) else message
