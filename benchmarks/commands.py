"""The commands of students and authors, and regrades after edits of the course."""

import shutil
import sys
import tempfile
from pathlib import Path

from benchmarks.classes import COURSE, write_class
from benchmarks.measurement import AUTOGRADER, measure_command, print_header, print_row


def print_cost(label: str, arguments: str, cwd: Path, program: list[str] = AUTOGRADER) -> None:
    cost = measure_command([*program, *arguments.split()], cwd)
    assert cost.exit_code == 0, cost.output
    print_row(label, f"{cost.wall:.2f}", f"{cost.cpu:.2f}")


def measure_handout(root: Path) -> None:
    print_cost("`--help`", "--help", root)
    print_cost("`release --for handout`", "release power_method --for handout --out .", root)
    shutil.unpack_archive(root / "power_method-handout.zip", root)
    handout = root / "power_method"
    shutil.copy(COURSE.get_reference_directory("power_method") / "power_method.py", handout)
    measure_command([sys.executable, "-m", "compileall", handout])  # As after a first run.
    arguments = "check power_method.py -q top_eigenpair"
    print_cost("`check`, one question", arguments, handout)
    print_cost("`otter check`, the same", arguments, handout, [sys.executable, "-m", "otter"])
    print_cost("`check --report`, every question", "check --report", handout)


def _replace_once(path: Path, old: str, new: str) -> None:
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), encoding="utf-8")


def measure_regrades(root: Path) -> None:
    print_cost("`init`", "init course", root)
    course, grade = root / "course", "grade lanczos ../in --out ../out"
    print_cost("`validate lanczos --seeds 1`", "validate lanczos --seeds 1", course)
    write_class("lanczos", 100, root / "in")
    print_cost("`grade`, 100 of lanczos", grade, course)
    _replace_once(course / "assignments/lanczos/assignment.toml", "points = ", "points = 1")
    print_cost("again, after a change of points", grade, course)
    hidden = course / "reference/lanczos/test_hidden.py"
    _replace_once(hidden, '):\n    """', '):\n    """Retitled. ')
    print_cost("again, after a change of a title", grade, course)
    (root / "policy.toml").write_text('extra_credit = "cap"')
    print_cost("again, with a new policy", f"{grade} --policy ../policy.toml", course)
    _replace_once(hidden, "def test_polynomial", "def test_changed_polynomial")
    print_cost("again, after a change of one check", grade, course)


if __name__ == "__main__":
    print_header("command", "wall s", "CPU s")
    for measure in (measure_handout, measure_regrades):
        with tempfile.TemporaryDirectory() as scratch:
            measure(Path(scratch))
