"""The order in which one submission's kit checks run, in which workers, and which are run again."""

import time
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from contextlib import closing
from dataclasses import dataclass, field

from msgspec.structs import replace

from autograder.judging.follow_through import ReferenceService
from autograder.judging.student import Student
from autograder.model.checks import (
    DEADLINE_VERDICT,
    TIMEOUTS_ALLOWED,
    Check,
    Outcome,
    Verdict,
    make_timeouts_verdict,
)

_FINAL_OUTCOMES = (Outcome.PASSED, Outcome.NOT_STARTED, Outcome.FAULT)
"""No rerun could improve these."""


@dataclass
class Scheduler:
    student: Student
    run_check: Callable[[Check], Verdict]
    create_reference: Callable[[], Student] | None = None
    """Returns the reference in a worker of its own. None turns follow-through marks off."""
    deadline: float | None = None
    """A time.time() after which no check is started."""
    verdicts: dict[str, Verdict] = field(default_factory=dict)

    def run(self, checks: Sequence[Check], failed_questions: Collection[str] = ()) -> None:
        """Fill `verdicts`. `failed_questions` are known from an earlier run to have failed."""
        by_question: dict[str, list[Check]] = defaultdict(list)
        for check in checks:
            by_question[check.question].append(check)
        if self.student.assignment.share_worker:
            for hidden in (False, True):
                for group in by_question.values():
                    self._run_in_shared_worker([c for c in group if c.hidden == hidden], group)
        else:
            for group in by_question.values():
                self.student.close()
                for check in group:
                    self.verdicts[check.id] = self._run_unless_stopped(check, group, self.verdicts)
        failed = set(failed_questions)
        for question, group in by_question.items():
            if question in self.student.shadowed:
                self._rerun_failures(group, as_of=question)
            if not all(self.verdicts[check.id].passed for check in group):
                dependencies = self.student.assignment.get_dependencies(question)
                substituted = [name for name in dependencies if name in failed]
                if substituted and self.create_reference:
                    self._rerun_with_reference(group, substituted, self.create_reference())
                failed.add(question)

    def _run_unless_stopped(
        self, check: Check, group: list[Check], verdicts: dict[str, Verdict]
    ) -> Verdict:
        if self.deadline is not None and time.time() > self.deadline:
            return DEADLINE_VERDICT
        # Being too slow at scale says nothing about the small inputs.
        earlier = (verdicts.get(c.id) for c in group if check.scale or not c.scale)
        if (
            sum(1 for each in earlier if each and each.outcome is Outcome.TIMEOUT)
            >= TIMEOUTS_ALLOWED
        ):
            return make_timeouts_verdict(check.question)
        return self.run_check(check)

    def _run_in_shared_worker(self, checks: list[Check], group: list[Check]) -> None:
        """Run `checks` after a reload. A failure counts only in a worker that served no others."""
        if not checks:
            return
        is_fresh = self.student.is_fresh
        self.student.reload()
        for check in checks:
            verdict = self._run_unless_stopped(check, group, self.verdicts)
            if not is_fresh and verdict.outcome not in (*_FINAL_OUTCOMES, Outcome.NOT_RUN):
                self.student.close()
                return self._run_in_shared_worker(checks, group)
            self.verdicts[check.id] = verdict
        return None

    def _rerun_failures(
        self,
        group: list[Check],
        as_of: str = "",
        substituted: Sequence[str] = (),
        service: ReferenceService | None = None,
    ) -> None:
        """Run the failed checks in a fresh worker, and keep the better verdict of each."""
        self.student.close()
        self.student.reload(as_of, substituted)
        retried: dict[str, Verdict] = {}
        for check in sorted(group, key=lambda each: each.hidden):
            if (first := self.verdicts[check.id]).outcome in _FINAL_OUTCOMES:
                continue
            if service:
                service.called.clear()
            verdict = retried[check.id] = self._run_unless_stopped(check, group, retried)
            if verdict.credit > first.credit and (service is None or service.called):
                called = tuple(service.called) if service else ()
                self.verdicts[check.id] = replace(verdict, substituted=called)
        self.student.close()
        self.student.reload()

    def _rerun_with_reference(
        self, group: list[Check], substituted: list[str], reference: Student
    ) -> None:
        services = self.student.environment.services
        with closing(reference):
            service = services["call_reference"] = ReferenceService(
                self.student, reference, substituted
            )
            try:
                self._rerun_failures(group, substituted=substituted, service=service)
                if service.has_returned_sparse:
                    service.returns_dense = True
                    self._rerun_failures(group, substituted=substituted, service=service)
            finally:
                del services["call_reference"]
