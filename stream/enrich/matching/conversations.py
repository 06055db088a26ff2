"""Keeping each live conversation's matches up to date. Plain synchronous Python."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from rumourwatch.inference.factchecks.matcher import Matcher
from rumourwatch.stream.enrich.matching.factchecks import matched_factchecks
from rumourwatch.stream.enrich.matching.index import Index
from rumourwatch.stream.enrich.matching.judged import JudgedConversations
from rumourwatch.stream.enrich.matching.newest import Terms, terms_of
from rumourwatch.stream.enrich.matching.queries import CompactQuery, compact
from rumourwatch.stream.factchecks.search import Refreshed
from rumourwatch.stream.stages import TriageChanges
from rumourwatch.stream.triage.events import Matched
from rumourwatch.stream.triage.verdicts import digest_of

_MOST_SCREENED = 1000
"""With more new fact-checks than this, screening would save little."""


@dataclass(slots=True)
class _Conversation:
    query: CompactQuery
    thorough: bool
    """It has had traction or a match, so it is worth more than the cheapest look."""
    answer: Matched | None = None
    """What triage holds, as far as is known here, unless that is nothing."""
    terms: Terms | None = None
    """Its source's, once it has been screened."""


class ConversationMatcher:
    """Matches conversations to the fact-checks in `library`, and to the judged conversations.

    It is an enricher that answers at once. To spread the work, call `update` and `work` instead.
    """

    def __init__(self, library: Matcher, *, hindsight: bool = False) -> None:
        self._library, self._hindsight = Index(library), hindsight
        self.clear()

    def clear(self) -> None:
        """Forget every conversation."""
        self._judged = [JudgedConversations(self._library.matcher) for _ in ("live", "replay")]
        self._live: dict[str, _Conversation] = {}
        self._urgent: dict[str, _Conversation] = {}
        """Those with traction that have to be read."""
        self._lone: dict[str, _Conversation] = {}
        self._unscreened: dict[str, _Conversation] = {}
        """Those that have not been compared with the newest fact-checks and verdicts."""

    @property
    def backlog(self) -> int:
        """How many conversations wait to be read or screened."""
        return len(self._urgent) + len(self._lone) + len(self._unscreened)

    def exchange(self, changes: TriageChanges, *, finish: bool = False) -> list[Matched]:
        """Take triage's queries, and give every answer that has changed."""
        if changes.is_first:
            self.clear()
        self.update(compact(changes.queries))
        return list(self.work())

    def update(self, queries: Mapping[str, CompactQuery | None]) -> None:
        """Take note of conversations that have come or changed or, with None, gone."""
        outdated: set[str | None] = set()
        has_new_verdict = False
        for id, query in queries.items():
            if query is None:
                for table in self._live, self._urgent, self._lone, self._unscreened:
                    table.pop(id, None)
                continue
            self._put(id, query)
            judged = self._judged[query.is_replay]
            before = judged.claim_of(id)
            if query.judged_claim is None:
                judged.discard(id)
            elif judged.put(id, query.judged_claim, query.text, query.judged_wording):
                has_new_verdict = True
            else:
                continue
            outdated.add(before)
        if outdated := outdated - {None}:
            self._read_again(lambda answer: not outdated.isdisjoint(answer.verdicts))
        if has_new_verdict:
            self._screen_all()

    def note_library_change(self, found: Refreshed | None) -> None:
        """Take note of what the library's matcher has gained and lost. None means anything."""
        if found is None or len(found.added) > _MOST_SCREENED:
            self._library.note_change()
            for id, conversation in self._live.items():
                self._queue(id, conversation)
        elif ids := {*found.removed, *(id for id, _, _ in found.added)}:
            self._library.note_change(found.added)
            self._read_again(lambda answer: any(each.id in ids for each in answer.factchecks))
            if found.added:
                self._screen_all()

    def work(self, has_time: Callable[[], bool] = lambda: True) -> Iterator[Matched]:
        """Read conversations, the best first, and yield the answers that have changed."""
        for id, conversation in self._next_to_read():
            if conversation and (answer := self._read(id, conversation)):
                yield answer
            if not has_time():
                return

    def _put(self, id: str, query: CompactQuery) -> None:
        thorough = query.traction > 0 or query.has_matches
        if (known := self._live.get(id)) is None:
            # After a restart, triage may hold an answer that is no longer true.
            unknown = Matched(id, "") if query.has_matches else None
            known = self._live[id] = _Conversation(query, thorough, unknown)
        else:
            is_same = known.query.content == query.content and known.thorough >= thorough
            known.terms = known.terms if is_same else None
            known.query, known.thorough = query, known.thorough or thorough
            if known.answer and not query.has_matches:  # Triage has dropped it, or has yet to hear.
                known.answer = replace(known.answer, digest="")
            elif is_same:
                return
        self._queue(id, known)

    def _queue(self, id: str, conversation: _Conversation) -> None:
        self._lone.pop(id, None)
        self._unscreened.pop(id, None)
        (self._urgent if conversation.thorough else self._lone)[id] = conversation

    def _read_again(self, is_outdated: Callable[[Matched], bool]) -> None:
        for id, conversation in self._live.items():
            if conversation.answer and is_outdated(conversation.answer):
                self._queue(id, conversation)

    def _screen_all(self) -> None:
        queued = self._urgent.keys() | self._lone.keys()
        self._unscreened |= {id: each for id, each in self._live.items() if id not in queued}

    def _next_to_read(self) -> Iterator[tuple[str, _Conversation | None]]:
        """Take each from its queue. One that screening has cleared comes as None."""
        for id in _best_first(self._urgent):
            yield id, self._urgent.pop(id)
        for id in _best_first(self._unscreened):
            conversation = self._unscreened.pop(id)
            yield id, conversation if self._may_match_newest(conversation) else None
        for index in self._library, *(judged.index for judged in self._judged):
            index.forget_newest()
        for id in list(self._lone):
            yield id, self._lone.pop(id)

    def _may_match_newest(self, conversation: _Conversation) -> bool:
        query, thorough = conversation.query, conversation.thorough
        terms = conversation.terms = conversation.terms or terms_of(query.text, query.language)
        judged = self._judged[query.is_replay].index
        return judged.may_match_newest(query, terms, thorough) or self._library.may_match_newest(
            query, terms, thorough
        )

    def _read(self, id: str, conversation: _Conversation) -> Matched | None:
        query, thorough = conversation.query, conversation.thorough
        judged = self._judged[query.is_replay]
        if not (len(self._library.matcher) or judged or conversation.answer):
            return None
        question = query.question(hindsight=self._hindsight)
        factchecks = matched_factchecks(self._library, id, question, thorough, query.cited)
        verdicts = judged.nearest(id, question, thorough)
        if not (factchecks or verdicts or conversation.answer):
            return None
        answer = Matched(id, digest_of(query.text), factchecks, verdicts)
        if answer == conversation.answer:
            return None
        conversation.answer = answer if factchecks or verdicts else None
        return answer


def _best_first(conversations: Mapping[str, _Conversation]) -> Iterable[str]:
    return sorted(conversations, key=lambda id: -conversations[id].query.traction)
