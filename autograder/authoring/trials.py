"""What `validate` can prove only by grading sample answers."""

import dataclasses
import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from msgspec.structs import replace

from autograder.authoring.findings import Finding, Rule
from autograder.authoring.samples import Mistake, Samples, Severity
from autograder.common.text import format_points
from autograder.execution.jobs import Job, TrivialAnswerKind
from autograder.model.attempts import Submission
from autograder.model.checks import Check, Judgement, Outcome, Verdict, compute_question_points

HEADROOM = 5
"""A time limit must be this many times what the reference uses."""
SEVERITY_RANGES = {
    Severity.FORM: (0.6, 0.85),
    Severity.MINOR: (0.35, 1.0),
    Severity.CONCEPT: (0.0, 0.5),
}
"""The share of its question's points that a wrong sample may keep."""

type Results = list[tuple[Check, Verdict]]


@dataclass
class Trial:
    rule: Rule
    subject: str
    checks: list[Check]
    job: Job
    evaluate: Callable[[Results], Finding | None]
    known: dict[str, Verdict] = field(default_factory=dict)
    """The verdicts of the checks that `job` does not run."""

    def repeat_on_seed(self, seed: str, first: Judgement, is_imported: bool) -> Trial:
        """Return this trial on `seed`. Public kit checks ignore it, and keep their verdicts."""
        runs_all = is_imported or self.job.trivial_kind is TrivialAnswerKind.MEMORISED
        check_ids = tuple(check.id for check in self.checks if runs_all or check.hidden)
        job = replace(self.job, seed=seed, check_ids=check_ids)
        return dataclasses.replace(self, job=job, known=first.verdicts)

    def find_problem(self, judgement: Judgement) -> Finding | None:
        verdicts = self.known | judgement.verdicts
        results = [(check, verdicts[check.id]) for check in self.checks]
        for check, verdict in results:
            if verdict.outcome is Outcome.FAULT:
                return Finding(f"{check.id} is broken:\n{verdict.detail}", "repair the check.")
        if finding := self.evaluate(results):
            finding.problem = "\n".join([finding.problem, *judgement.notes])
        return finding


def _require_full_marks(results: Results) -> Finding | None:
    for check, verdict in results:
        if not verdict.passed:
            return Finding(
                f"It fails {check.id}: {verdict.diagnosis}\n{verdict.detail}",
                "fix the answer, or list what it imports under `packages`."
                if verdict.outcome is Outcome.ERROR
                else "if the answer is right, loosen the check or choose a fairer instance; "
                "else fix the answer.",
            )
    return None


def _require_headroom(results: Results) -> Finding | None:
    for check, verdict in results:
        if verdict.passed and verdict.seconds > check.seconds / HEADROOM:
            return Finding(
                f"It takes {verdict.seconds:.2f} s on {check.id}, "
                f"over a fifth of {check.seconds:g} s.",
                "shrink the instance, mark the check scale=True, "
                "or raise the limit in assignment.toml.",
            )
    return _require_full_marks(results)


def _require_no_points(results: Results) -> Finding | None:
    for check, verdict in results:
        if verdict.credit:
            fix = "leave only `raise NotImplementedError` in the stub, and make the check judge it."
            return Finding(f"It earns points on {check.id}.", fix)
    return None


def _require_a_failure(results: Results) -> Finding | None:
    """An imported suite may have tests that the given code passes."""
    if results and all(verdict.passed for _, verdict in results):
        return Finding("It passes every test.", "remove the solution from the stub.")
    return None


def _require_no_hidden_points(results: Results) -> Finding | None:
    passed = [check.id for check, verdict in results if check.hidden and verdict.credit]
    fix = "give that check a second input, on which this answer is wrong."
    return Finding(f"It earns points on {', '.join(passed)}.", fix) if passed else None


def _is_named_check(mistake: Mistake, check: Check) -> bool:
    return check.function_id.rpartition("::")[2] == mistake.check


def _require_severity(severity: Severity, results: Results) -> Finding | None:
    earned = compute_question_points((check, verdict.credit) for check, verdict in results)
    maximum, (low, high) = sum(check.points for check, _ in results), SEVERITY_RANGES[severity]
    if not low * maximum <= earned <= high * maximum:
        return Finding(
            f"It keeps {format_points(earned)} of {format_points(maximum)} points. "
            "A mistake of severity "
            f"{severity} keeps {low:.0%} to {high:.0%}.",
            "change the weights of the checks that it fails, or its severity.",
        )
    if (
        all(verdict.passed for check, verdict in results if not check.hidden)
        and 2 * earned < maximum
    ):
        return Finding(
            "It passes every public check, and loses over half the question.",
            "add a public check of the same kind.",
        )
    return None


def _require_caught(mistake: Mistake, results: Results) -> Finding | None:
    named = [verdict for check, verdict in results if _is_named_check(mistake, check)]
    if not named or not mistake.diagnosis:
        return Finding(
            f"Its docstring names no check of {mistake.question}, or no diagnosis.",
            'write it as """test_name: some words of the diagnosis [minor]""".',
        )
    if not (failed := [verdict for verdict in named if not verdict.passed]):
        fix = "give that check an input that exposes this mistake, or name another check."
        return Finding(f"It passes {mistake.check}.", fix)
    if not any(mistake.diagnosis in verdict.diagnosis for verdict in failed):
        fix = "make the check recognise this mistake, or correct the words in the docstring."
        if failed[0].outcome is Outcome.ERROR:
            fix = "repair the sample in wrong.py, or put the error's name in its docstring."
        return Finding(
            f"It should be told {mistake.diagnosis!r}, and is told: "
            f"{failed[0].diagnosis}\n{failed[0].detail}",
            fix,
        )
    return _require_severity(mistake.severity, results) if mistake.severity else None


def list_trials(samples: Samples, checks: list[Check], seed: str) -> Iterator[Trial]:
    is_imported = samples.assignment.suite is not None

    def make_job(
        submission: Submission, chosen: list[Check], kind: TrivialAnswerKind | None = None
    ) -> tuple[list[Check], Job]:
        return chosen, Job(submission, seed, tuple(check.id for check in chosen), kind)

    yield Trial(
        Rule.REFERENCE, "the reference", *make_job(samples.solution, checks), _require_headroom
    )
    yield Trial(
        Rule.STUB,
        "the stub",
        *make_job(samples.stub, checks),
        _require_a_failure if is_imported else _require_no_points,
    )
    for name, code in samples.right.items():
        yield Trial(
            Rule.RIGHT,
            f"right/{name}",
            *make_job(samples.make_submission(code), checks),
            _require_full_marks,
        )
    for mistake in samples.mistakes or ():
        own = [check for check in checks if is_imported or check.question == mistake.question]
        chosen = (
            own if mistake.severity else [check for check in own if _is_named_check(mistake, check)]
        )
        job = make_job(samples.make_submission(mistake.code), chosen)
        yield Trial(Rule.WRONG, mistake.name, *job, functools.partial(_require_caught, mistake))
    for kind in () if is_imported else TrivialAnswerKind:
        job = make_job(samples.solution, checks, kind)
        yield Trial(Rule.TRIVIAL, f"returning {kind}", *job, _require_no_hidden_points)
