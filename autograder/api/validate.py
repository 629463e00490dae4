"""`validate`: proving each assignment of a course over many seeds."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from autograder.api.progress import SILENT, Progress
from autograder.authoring.findings import Finding, Rule, Validation
from autograder.authoring.samples import Samples
from autograder.authoring.static_checks import list_static_findings, list_unproved
from autograder.authoring.trials import Trial, list_trials
from autograder.common.errors import InputError
from autograder.common.hashing import derive_seed
from autograder.common.text import format_choices
from autograder.execution.executors import Judges, open_judges
from autograder.execution.jobs import make_bundle
from autograder.execution.preconditions import start_confined
from autograder.model.checks import Judgement, assign_points
from autograder.model.course import Course, find_course


def _validate_assignment(
    validation: Validation, course: Course, judges: Judges, seed_count: int, progress: Progress
) -> None:
    samples = Samples(course, validation.assignment)
    bundle, plan = start_confined(
        judges, make_bundle(course, validation.assignment), True, judges.count
    )
    checks = assign_points(bundle.assignment, plan.checks)
    for subject, finding in list_static_findings(course, samples, checks):
        validation.record(Rule.FILES, subject, finding)
    validation.notes += list_unproved(samples)

    first = list(list_trials(samples, checks, course.seed))
    progress.start_task(validation.assignment, len(first) * seed_count)
    for trial in first:
        validation.record(trial.rule, trial.subject, None)

    def run_trials(trials: Iterable[Trial]) -> Iterator[tuple[Trial, Judgement]]:
        for trial, judgement in judges.run_jobs(bundle, checks, ((t, t.job) for t in trials)):
            # The course's own seed is not printed, since findings end up in the logs of CI.
            seed = "of the course" if trial.job.seed == course.seed else trial.job.seed
            validation.record(trial.rule, trial.subject, trial.find_problem(judgement), seed)
            progress.advance_task()
            yield trial, judgement

    results, is_imported = list(run_trials(first)), bundle.assignment.suite is not None
    seeds = (str(derive_seed(course.seed, number) % 10**9) for number in range(1, seed_count))
    for _ in run_trials(
        trial.repeat_on_seed(seed, judgement, is_imported)
        for seed in seeds
        for trial, judgement in results
    ):
        pass


def validate_course(
    names: Sequence[str] = (),
    seed_count: int = 3,
    course: Path | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = SILENT,
) -> list[Validation]:
    """Validate the assignments `names`, or all of them. Raises InputError for an unknown name."""
    found = find_course(course)
    for name in names:
        if name not in found.names:
            raise InputError(
                f"The course has no assignment {name!r}. {format_choices(name, found.names)}"
            )
    progress.report(f"Course: {found.root}")
    validations = [Validation(name) for name in dict.fromkeys(names or found.names)]
    with open_judges(jobs, scheduler) as judges:
        for validation in validations:
            try:
                _validate_assignment(validation, found, judges, seed_count, progress)
            except InputError as error:
                validation.record(
                    Rule.FILES, "loading", Finding(str(error), "repair the file that it names.")
                )
    return validations
