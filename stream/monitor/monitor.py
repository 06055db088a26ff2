"""The monitor: plain synchronous Python, driven alike by replays and by Kafka workers."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from rumourwatch.inference.assessments import LABELS, Assessment
from rumourwatch.inference.model.model import Estimate, Model
from rumourwatch.inference.posts import Post
from rumourwatch.inference.rejection import TRUST_THRESHOLD
from rumourwatch.inference.scorer import Update
from rumourwatch.inference.uncertainty import MEASURES
from rumourwatch.stream.monitor.alerts import Alert, Episode, announce
from rumourwatch.stream.monitor.conversation import Conversation
from rumourwatch.stream.monitor.policy import Policy
from rumourwatch.stream.monitor.timeline import Moment, Timeline

# Posts scored in one go. It bounds the memory that a source with a crowd of waiting replies takes.
_BATCH = 512


class Entry(NamedTuple):
    """What must outlive a process, for one post. Hidden states are rebuilt from the posts."""

    post: Post
    moment: Moment | None = None
    """None while the post waits for its source."""
    episode: Episode = Episode()
    """Kept with the post that led to it, so that neither can be stored without the other."""


@dataclass
class Outcome:
    """What a batch of posts led to."""

    assessments: list[Assessment] = field(default_factory=list)
    alerts: list[Alert] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    repeats: int = 0


class _Accepted(NamedTuple):
    """A conversation as it stood just after one post."""

    conversation: Conversation
    post: Post
    update: Update
    source: Post
    revision: int
    posts: int
    as_of: datetime


class Monitor:
    """Follows conversations, starting from the entries of an earlier monitor if there are any."""

    def __init__(
        self, model: Model, policy: Policy | None = None, entries: Iterable[Entry] = ()
    ) -> None:
        self._model = model
        self._policy = policy or Policy()
        self._conversations: dict[str, Conversation] = {}
        for entry in sorted(entries, key=lambda e: e.moment.revision if e.moment else 0):
            self._restore(entry)

    def __len__(self) -> int:
        return len(self._conversations)

    def process(self, posts: Iterable[Post]) -> Outcome:
        """Assess each new post. How posts are split into batches never changes the result."""
        outcome = Outcome()
        batch = []
        for accepted in self._accept(posts, outcome):
            batch.append(accepted)
            if len(batch) == _BATCH:
                self._assess(batch, outcome)
                batch.clear()
        if batch:
            self._assess(batch, outcome)
        return outcome

    def timelines(self) -> Iterator[Timeline]:
        """Yield the timeline of every conversation that has been assessed."""
        return (c.timeline for c in self._conversations.values() if c.timeline)

    def waiting(self) -> Iterator[Post]:
        """Yield the replies whose source has not come."""
        return (post for c in self._conversations.values() for post in c.waiting.values())

    def _conversation(self, post: Post) -> Conversation:
        if (conversation := self._conversations.get(post.conversation_id)) is None:
            conversation = self._conversations[post.conversation_id] = Conversation()
        return conversation

    def _restore(self, entry: Entry) -> None:
        conversation = self._conversation(entry.post)
        if entry.moment is None:
            conversation.waiting[entry.post.digest()] = entry.post
        else:
            conversation.remember(entry.post)
            conversation.note(entry.post.conversation_id, entry.moment)
            conversation.episode = entry.episode

    def _accept(self, posts: Iterable[Post], outcome: Outcome) -> Iterator[_Accepted]:
        for post in posts:
            conversation = self._conversation(post)
            # Replies can wait beside a source only if a crash fell between their entries.
            for reply in conversation.release():
                yield self._place(conversation, reply)
            if conversation.has(post):
                outcome.repeats += 1
            elif conversation.source is None and post.parent_id is not None:
                conversation.waiting[post.digest()] = post
                outcome.entries.append(Entry(post))
            else:
                yield self._place(conversation, post)
                for reply in conversation.release():
                    yield self._place(conversation, reply)

    def _place(self, conversation: Conversation, post: Post) -> _Accepted:
        update = conversation.accept(post, self._model.scorer.max_depth)
        source, posts = conversation.source or post, len(conversation.posts)
        return _Accepted(
            conversation, post, update, source, conversation.revision, posts, conversation.as_of
        )

    def _assess(self, batch: list[_Accepted], outcome: Outcome) -> None:
        estimates = self._model.estimate([a.update for a in batch], [a.posts for a in batch])
        for accepted, estimate in zip(batch, estimates, strict=True):
            conversation = accepted.conversation
            assessment = self._assessment(accepted, estimate)
            moment = Moment.of(assessment)
            surest = conversation.note(assessment.conversation_id, moment)
            before = conversation.episode
            after = conversation.episode = self._policy.follow(before, assessment)
            if after is not before:
                outcome.alerts += announce(before, after, accepted.source, assessment, surest)
            outcome.assessments.append(assessment)
            outcome.entries.append(Entry(accepted.post, moment, after))

    def _assessment(self, accepted: _Accepted, estimate: Estimate) -> Assessment:
        return Assessment.model_validate(
            {
                "conversation_id": accepted.post.conversation_id,
                "post_id": accepted.post.id,
                "revision": accepted.revision,
                "posts": accepted.posts,
                "as_of": accepted.as_of,
                "rumour_probability": estimate.rumour_probability,
                "label": estimate.label,
                "probabilities": dict(zip(LABELS, estimate.probabilities, strict=True)),
                "uncertainty": dict(zip(MEASURES, estimate.uncertainty, strict=True)),
                "confidence": estimate.confidence,
                "trust": estimate.trust,
                "rejected": estimate.trust < TRUST_THRESHOLD,
                "model": self._model.name,
                "seen_in_training": self._model.saw_in_training(accepted.source),
                "replay": accepted.source.replay,
            }
        )
