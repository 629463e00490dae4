"""What `run_autograder` runs, and what `setup.sh` runs with --self-test."""

import json
import sys
import time
from pathlib import Path
from typing import Any

from autograder.common.files import write_atomic
from autograder.common.text import escape_controls
from autograder.hosted.single import format_overview, grade_files
from autograder.model.attempts import Status
from autograder.model.checks import Outcome
from autograder.model.course import Course
from autograder.model.layout import is_answer_file
from autograder.reports.feedback import Feedback
from autograder.reports.rendering import format_check_result
from autograder.submissions.archives import list_directory

DEADLINE_SECONDS = 480
"""No check starts later, so that the last one ends within Gradescope's ten minutes."""


def build_results(feedback: Feedback) -> dict[str, Any]:
    """Return the content of Gradescope's results.json."""
    tests = [
        {
            "name": f"{question.name}: {check.title}",
            "number": f"{question_number}.{check_number}",
            "score": check.score,
            "max_score": check.max_score,
            "status": "passed" if check.outcome is Outcome.PASSED else "failed",
            "output": format_check_result(check),
            "visibility": "after_published" if check.hidden else "visible",
            "tags": [question.name],
        }
        for question_number, question in enumerate(feedback.questions, 1)
        for check_number, check in enumerate(question.checks, 1)
    ]
    # Gradescope has no empty score. After a fault this is what is known, and the output says so.
    known = sum(check.score for question in feedback.questions for check in question.checks)
    return {
        "score": round(known, 2) if feedback.score is None else feedback.score,
        "output": format_overview(feedback),
        "output_format": "text",
        "test_output_format": "text",
        "stdout_visibility": "hidden",
        "extra_data": {"status": feedback.status},
        "tests": tests,
    }


def main(arguments: list[str]) -> int:
    start_time, root = time.monotonic(), Path(arguments[-1])
    course, is_self_test = Course(root / "source" / "course"), "--self-test" in arguments
    if is_self_test:
        assignment = course.read_assignment(course.names[0])
        reference = list_directory(course.get_reference_directory(assignment.name))
        entries = [each for each in reference if is_answer_file(each.path, assignment)]
        secrets = ["source"]
    else:
        entries = list(list_directory(root / "submission"))
        secrets = ["source", "submission", "results", "submission_metadata.json"]
    results = grade_files(course, entries, tuple(root / each for each in secrets), DEADLINE_SECONDS)

    # Only staff see this output.
    print(f"Confinement: {results.confinement}")
    failed = [
        (q, c)
        for q in results.for_staff.questions
        for c in q.checks
        if c.outcome is not Outcome.PASSED
    ]
    for question, check in failed:
        text = escape_controls(f"{question.name}: {check.title}\n{format_check_result(check)}")
        print(text.encode("ascii", "backslashreplace").decode())
    if is_self_test:
        return 1 if failed or results.for_staff.status is not Status.GRADED else 0
    record = build_results(results.for_student) | {
        "execution_time": round(time.monotonic() - start_time, 1)
    }
    write_atomic(root / "results" / "results.json", json.dumps(record, indent=1, allow_nan=False))
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
