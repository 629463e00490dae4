"""What must hold before any submission is graded."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from autograder.common.errors import InputError
from autograder.execution.executors import Judges
from autograder.execution.jobs import Bundle, Plan
from autograder.model.assignment import Assignment
from autograder.model.checks import Check, Outcome, Verdict

DOCKER_COMMAND = 'docker run --rm -v "${PWD}:/private/work" spectral-autograder'


def start_confined(
    judges: Judges, bundle: Bundle, is_trusted: bool, judge_count: int = 1
) -> tuple[Bundle, Plan]:
    """Start judges with confinement. Where that fails, only trusted code runs without it.

    Returns the bundle to use, and the plan. Raises InputError.
    """
    plan = judges.fetch_plan(bundle, judge_count)
    if not plan.unprotected or not bundle.confine:
        return bundle, plan
    if is_trusted:
        bundle = replace(bundle, confine=False)
        return bundle, judges.fetch_plan(bundle, judge_count)
    raise InputError(
        f"Submissions cannot be confined here: {plan.unprotected}. Do one of these:\n"
        "  - on macOS or Windows, build this project's Dockerfile with\n"
        "    `docker build -t spectral-autograder .`, and run the same command as\n"
        f"    {DOCKER_COMMAND} grade ...\n"
        "  - grade on Linux 5.13 or later, or in WSL2, with Landlock and libseccomp2;\n"
        "  - grade as root, with a Python that all users can read, and with reference/, the\n"
        "    submissions and the output directory closed to others (chmod 700);\n"
        "  - if you trust every submission, give --allow-unconfined."
    )


def require_full_marks(
    assignment: Assignment,
    checks: Sequence[Check],
    verdicts: Mapping[str, Verdict],
    consequence: str,
) -> None:
    """Raise InputError, starting with `consequence`, unless the reference passes every check."""
    covered = {check.question for check in checks if check.hidden or assignment.suite}
    if uncovered := sorted(set(assignment.question_names) - covered):
        raise InputError(
            f"{consequence}, since nobody could get full marks. This is a grader fault: "
            f"reference/{assignment.name}/ has no check of {', '.join(uncovered)}."
        )
    for check_id, verdict in verdicts.items():
        if not verdict.passed:
            is_fault = verdict.outcome is Outcome.FAULT
            problem = "is broken:" if is_fault else f"fails it: {verdict.diagnosis}"
            raise InputError(
                f"{consequence}, since the reference does not get full marks on this seed. "
                f"This is a grader fault. {check_id} {problem}\n{verdict.detail}\n"
                "`autograder validate` shows more."
            )
