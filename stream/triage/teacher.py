"""What each claim teaches the learner, and which other claims that changes."""

from collections.abc import Sequence

from rumourwatch.inference.claims.gist import Gist
from rumourwatch.inference.claims.learner import Case, Finding, Learner, Lesson
from rumourwatch.stream.triage.claim import Claim
from rumourwatch.stream.triage.herald import Herald
from rumourwatch.stream.triage.register import Register

_LESSONS_OF_A_CLAIM = 4
_NEIGHBOURS_OF_A_VERDICT, _NEIGHBOURS_OF_A_TAKE = 100, 20


class Teacher:
    """Keeps the learner in step with the lessons that the claims store."""

    def __init__(self, register: Register, learner: Learner, herald: Herald) -> None:
        self._register, self._learner, self._herald = register, learner, herald

    def restore(self) -> None:
        """Pick up from a register that was restored."""
        lessons = (lesson for claim in self._register.claims.values() for lesson in claim.lessons)
        for lesson in sorted(lessons, key=lambda lesson: lesson.number):
            self._learner.add(lesson)

    def teach_verdict(self, claim: Claim, read: Case | None) -> None:
        """Give a claim's new finding to the conversation that was read, and those read before."""
        assert claim.verdict is not None
        cases = [lesson.case for lesson in claim.lessons if lesson.finding]
        if read:
            cases = [*(case for case in cases if case.gist != read.gist), read]
        self._teach(claim, [(case, claim.verdict.verdict) for case in cases[-_LESSONS_OF_A_CLAIM:]])

    def teach_take(self, claim: Claim, taken: bool) -> None:
        """Add or remove the lesson with no finding that stands for a check under way."""
        judged = [(lesson.case, lesson.finding) for lesson in claim.lessons if lesson.finding]
        self._teach(claim, [*judged, (claim.lead.case, None)] if taken else judged)

    def replace_by_lead(self, claim: Claim, gone: list[Gist]) -> None:
        """Teach no more by the conversations that have left a claim."""
        lessons = [(lesson.case, lesson.finding) for lesson in claim.lessons]
        self._teach(claim, [(claim.lead.case if c.gist in gone else c, f) for c, f in lessons])

    def transfer(self, claim: Claim, target: Claim) -> None:
        """Hand a merged claim's lessons and take to its target, where a correction finds them."""
        if claim.lessons:
            lessons, is_taken = [*target.lessons, *claim.lessons], claim.is_taken or target.is_taken
            judged = [(each.case, each.finding) for each in lessons if each.finding]
            self.forget(claim)
            self._teach(target, judged[-_LESSONS_OF_A_CLAIM:])
            self.teach_take(target, is_taken)

    def forget(self, claim: Claim) -> None:
        """Drop all that a claim teaches."""
        self._teach(claim, [])

    def spread_verdict(self, claim: Claim, now: float) -> None:
        """Review the claims nearest to one just judged, and all that name its last verdict."""
        named = self._herald.informed.get(claim.id, set()).copy()
        near = self._register.near(claim, claim.lessons[-1].case.gist, _NEIGHBOURS_OF_A_VERDICT)
        for id in sorted(named.union(near)):
            self._review(id, claim, now, insist=id in named)

    def review_informed(self, claim: Claim, now: float) -> None:
        """Review all that name a claim's verdict, which a merge or a split has moved."""
        for id in sorted(self._herald.informed.get(claim.id, ())):
            self._review(id, claim, now, insist=True)

    def spread_take(self, claim: Claim, now: float) -> None:
        """Review the claims nearest to one just taken or released."""
        for id in self._register.near(claim, claim.lead.gist, _NEIGHBOURS_OF_A_TAKE):
            self._review(id, claim, now, insist=False)

    def _review(self, id: str, cause: Claim, now: float, *, insist: bool) -> None:
        claim = self._register.claims[id]
        if claim is not cause and (not claim.verdict or claim.reopened):
            self._herald.review(claim, now, insist=insist)

    def _teach(self, claim: Claim, cases: Sequence[tuple[Case, Finding | None]]) -> None:
        for lesson in claim.lessons:
            self._learner.remove(lesson)
        claim.lessons = [Lesson(self._register.next_number(), claim.id, *each) for each in cases]
        for lesson in claim.lessons:
            self._learner.add(lesson)
        self._register.touch(claim)
