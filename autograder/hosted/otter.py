"""A plugin for `otter run` and `otter grade`.

Otter executes an empty notebook, and reports our results.
"""

import shutil
import zipfile
from contextlib import chdir
from pathlib import Path
from typing import Any

from otter.plugins import AbstractOtterPlugin
from otter.test_files.abstract_test import TestCase, TestCaseResult
from otter.test_files.exception_test import ExceptionTestFile

from autograder.common.errors import GraderFault
from autograder.hosted.single import OTTER_PAYLOAD, format_overview, grade_files
from autograder.model.attempts import Status
from autograder.model.checks import Outcome
from autograder.model.course import Course
from autograder.reports.feedback import QuestionResult
from autograder.reports.rendering import format_check_result
from autograder.submissions.archives import list_directory

_OTTER_FILES = ("tests/", "__init__.py", OTTER_PAYLOAD)
"""What otter copies into the submission's directory."""
_EMPTY_NOTEBOOK = '{"cells": [], "metadata": {}, "nbformat": 4, "nbformat_minor": 5}'


def _build_test_file(question: QuestionResult) -> Any:
    cases = [TestCase(c.title, "", c.hidden, c.max_score, None, None) for c in question.checks]
    cases = cases or [TestCase("nothing to grade", "", False, question.max_score, None, None)]
    file = ExceptionTestFile(question.name, f"{question.name}.py", cases, all_or_nothing=False)
    file.test_case_results = [
        TestCaseResult(
            case, format_check_result(check) or "passed", check.outcome is Outcome.PASSED
        )
        for case, check in zip(cases, question.checks, strict=False)
    ] or [TestCaseResult(cases[0], "Nothing to grade.", False)]
    file.update_score(question.score or 0)
    return file


class Plugin(AbstractOtterPlugin):  # type: ignore[misc]
    def before_grading(self, config: Any) -> None:
        """Grade, and then empty otter's copy of the submission.

        Otter goes on to unpickle a .OTTER_LOG there, and to start a kernel that imports from there.
        """
        path = Path(self.submission_path)
        directory, root = path.parent, path.parent.parent
        course = Course(root / "source" / "course")
        if not course.root.exists():
            with zipfile.ZipFile(root / "source" / "files" / OTTER_PAYLOAD) as payload:
                payload.extractall(root / "source")
        entries = [
            each for each in list_directory(directory) if not each.path.startswith(_OTTER_FILES)
        ]
        with chdir(root):
            self._results = grade_files(course, entries, (root,))
        if self._results.for_student.status is Status.GRADER_FAULT:
            raise GraderFault("A check is broken, so there is no score. Run `autograder validate`.")
        for entry in (each for each in directory.iterdir() if each.name != "tests"):
            if entry.is_dir() and not entry.is_symlink():
                shutil.rmtree(entry)
            else:
                entry.unlink()
        path.write_text(_EMPTY_NOTEBOOK if path.suffix == ".ipynb" else "")

    def after_grading(self, results: Any) -> None:
        feedback = self._results.for_student
        results.clear_results()
        results.results.update({each.name: _build_test_file(each) for each in feedback.questions})
        results.set_output(format_overview(feedback))

    def generate_report(self) -> str:
        return f"Confinement: {self._results.confinement}"
