"""Running exactly the questions of the submissions that have no stored verdict."""

import logging
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import msgspec

from autograder.api.progress import Progress
from autograder.common.text import format_count
from autograder.execution.cache_keys import SuiteAnalysis
from autograder.execution.jobs import Bundle, Job, Plan
from autograder.model.checks import assign_points
from autograder.storage.database import encode_json
from autograder.storage.store import Store
from autograder.storage.verdicts import VerdictCache
lazy from autograder.execution.executors import open_judges
lazy from autograder.execution.preconditions import require_full_marks, start_confined

_logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class JudgeOptions:
    jobs: int | None = None
    scheduler: str | None = None
    allow_unconfined: bool = False


class PlannedSuite:
    """A bundle's checks with their points, and their verdict cache."""

    def __init__(self, store: Store, analysis: SuiteAnalysis, plan: Plan, seed: str) -> None:
        self.bundle, self.confinement = analysis.bundle, plan.confinement
        self._store, self._seed = store, seed
        self.checks = assign_points(self.bundle.assignment, analysis.refresh_titles(plan.checks))
        self.question_keys = analysis.compute_question_keys(plan.checks, seed)
        self.cache = VerdictCache(store.database, self.checks, self.question_keys)

    def find_missing(self, submissions: Collection[str]) -> dict[str, set[str]]:
        """Return the questions to run, for each submission that has any."""
        assignment, judged, missing = self.bundle.assignment, self.cache.list_judged(), {}
        for submission in submissions:
            questions = {name for name in judged if submission not in judged[name]}
            for question in assignment.questions if questions else ():
                # An imported suite's tests share state, and follow-through marks need a dependency.
                if assignment.suite or not questions.isdisjoint(question.depends_on):
                    questions.add(question.name)
            if questions:
                missing[submission] = questions
        return missing

    def list_jobs(self, missing: dict[str, set[str]]) -> Iterator[tuple[str, Job]]:
        for digest, questions in missing.items():
            kept = [check for check in self.checks if check.question not in questions]
            verdicts = self.cache.read_judgement(digest).verdicts if kept else {}
            failed = {
                c.question for c in kept if not verdicts[c.id].passed or verdicts[c.id].substituted
            }
            check_ids = (
                tuple(c.id for c in self.checks if c.question in questions) if kept else None
            )
            submission = self._store.read_submission(digest)
            yield (
                digest,
                Job(submission, self._seed, check_ids, failed_questions=tuple(sorted(failed))),
            )


def judge_submissions(
    store: Store,
    bundle: Bundle,
    seed: str,
    submissions: Collection[str],
    options: JudgeOptions,
    progress: Progress,
) -> PlannedSuite:
    """Store the missing verdicts. Starts no process if there are none.

    Raises InputError if the reference does not get full marks.
    """
    assert bundle.solution
    with store.database.open_transaction():
        reference = store.add_submission(bundle.solution)
    everything, analysis = dict.fromkeys([reference, *submissions]), SuiteAnalysis(bundle)
    if stored := store.find_value("plans", analysis.plan_key):
        suite = PlannedSuite(store, analysis, msgspec.json.decode(stored, type=Plan), seed)
        if not (everything := dict.fromkeys(suite.find_missing(everything))):
            progress.report("Every submission has a stored result, so nothing was run.")
            return suite
    with open_judges(options.jobs, options.scheduler) as judges:
        judge_count = max(1, len(everything) - 1)
        bundle, plan = start_confined(judges, bundle, options.allow_unconfined, judge_count)
        suite = PlannedSuite(store, analysis := SuiteAnalysis(bundle), plan, seed)
        store.update_mapping("plans", {analysis.plan_key: encode_json(plan)})
        missing = suite.find_missing(dict.fromkeys([reference, *submissions]))
        count = sum(1 for submission in submissions if submission in missing)
        unchanged = f"; {len(submissions) - count} unchanged" if count < len(submissions) else ""
        progress.report(f"Running {format_count(count, 'submission')}{unchanged}")
        progress.start_task("Grading", count)
        for digest, judgement in judges.run_jobs(bundle, suite.checks, suite.list_jobs(missing)):
            _logger.debug("Judged %s: %s", digest, ", ".join(sorted(missing[digest])))
            if digest == reference:
                require_full_marks(
                    bundle.assignment, suite.checks, judgement.verdicts, "Nobody was graded"
                )
            suite.cache.save_judgement(digest, judgement, missing[digest])
            if digest in submissions:
                progress.advance_task()
    return suite
