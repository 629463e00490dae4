"""Drawing an assignment's figures.py from a submission's functions."""

import base64
import inspect
import io
import runpy
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from autograder.common.errors import InputError
from autograder.common.files import write_atomic
from autograder.common.hashing import PUBLIC_SEED
from autograder.common.pages import render_page
from autograder.judging.fixtures import CheckRunner
from autograder.judging.student import Student, StudentFunctions
from autograder.kit.failures import REMOTE_REPLY, Wrong
from autograder.model.checks import Check
from autograder.practice import display
from autograder.practice.target import Target


@dataclass
class Plot:
    title: str
    caption: str
    questions: list[str]
    """Those whose functions it called, in order."""
    png: str = ""
    """In base64."""
    problem: str = ""


class _RecordingFunctions(StudentFunctions):
    def __init__(self, student: Student, names: list[str]) -> None:
        super().__init__(student)
        self._names = names

    def __getattr__(self, name: str) -> object:
        self._names.append(name)
        return super().__getattr__(name)


def _draw_plot(name: str, draw: Callable[..., None], student: Student, runner: CheckRunner) -> Plot:
    try:
        from matplotlib.figure import Figure
    except ImportError:
        raise InputError("--report needs matplotlib: pip install -r requirements.txt") from None

    title, _, caption = (inspect.getdoc(draw) or name).partition("\n")
    plot = Plot(title.rstrip("."), caption.strip(), [])
    seconds = student.assignment.get_time_limit(scale=True)
    runner.begin(student, Check(name, name, title, 0, False, False, seconds), PUBLIC_SEED)
    figure, image = Figure(figsize=(8, 3.8), layout="constrained"), io.BytesIO()
    try:
        draw(
            _RecordingFunctions(student, plot.questions), np.random.default_rng(PUBLIC_SEED), figure
        )
        figure.savefig(image, format="png", dpi=130, metadata={"Software": None})
        plot.png = base64.b64encode(image.getvalue()).decode()
    except Exception as error:
        is_submissions = isinstance(error, Wrong) or hasattr(error, REMOTE_REPLY)
        plot.problem = (
            student.make_verdict(error).diagnosis
            if is_submissions
            else f"These answers cannot be drawn ({error})."
        )
    return plot


def draw_plots(directory: Path, student: Student) -> list[Plot]:
    """Return one plot for each `draw_*` function of `directory`/figures.py."""
    source, runner = directory / "figures.py", CheckRunner()
    sys.path.append(str(directory))
    try:
        names = runpy.run_path(str(source)) if source.is_file() else {}
    finally:
        sys.path.pop()
    return [_draw_plot(n, names[n], student, runner) for n in names if n.startswith("draw_")]


def write_report(target: Target, student: Student, results: display.Results) -> Path:
    """Write report.html into the working directory, and return its path."""
    assignment, path = target.assignment, Path("report.html").absolute()
    lines = [
        display.format_question(assignment, question, own)[0]
        for question in assignment.questions
        if (own := [pair for pair in results if pair[0].question == question.name])
    ]
    page = render_page(
        "plots.html",
        plots=draw_plots(target.checks_directory, student),
        hidden_notice=display.format_hidden_notice(assignment),
        assignment=assignment,
        file=target.path.name,
        lines=lines,
    )
    write_atomic(path, page)
    return path
