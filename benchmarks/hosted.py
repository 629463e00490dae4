"""Gradescope's entry point on half a core, where every function loops or allocates without end."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from autograder.authoring.samples import Samples
from benchmarks.classes import COURSE, ENDLESS_LOOP, redefine_function
from benchmarks.measurement import measure_autograder, measure_command, print_header, print_row

ENDLESS_ALLOCATION = "arrays = []", "while True:", "    arrays.append(np.ones(10**6))"


def measure_submission(name: str, code: str, expected: float, root: Path) -> str:
    (root / "submission" / f"{name}.py").write_text(code, encoding="utf-8")
    cost = measure_command([sys.executable, "-m", "autograder.hosted.gradescope", "."], root)
    assert cost.exit_code == 0, cost.output
    results = json.loads((root / "results" / "results.json").read_text(encoding="utf-8"))
    assert (results["extra_data"]["status"], results["score"]) == ("graded", expected), results
    return f"{cost.wall:.0f} s, {cost.megabytes} MB"


def measure_assignment(name: str, root: Path) -> None:
    measure_autograder("release", name, "--for", "gradescope", "--out", ".", cwd=root)
    shutil.unpack_archive(root / f"{name}-gradescope.zip", root / "source")
    for directory in ("submission", "results"):
        (root / directory).mkdir()
    assignment, reference = COURSE.read_assignment(name), Samples(COURSE, name).reference_code
    cells = [measure_submission(name, reference, sum(q.points for q in assignment.questions), root)]
    for body in (ENDLESS_LOOP, ENDLESS_ALLOCATION):
        code = reference
        for function in assignment.question_names:
            code = redefine_function(code, function, *body)
        cells.append(measure_submission(name, code, 0, root))
    print_row(name, *cells)


if __name__ == "__main__":
    # One core, shared with a process that is always busy.
    os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    busy = f"import os\nwhile os.getppid() == {os.getpid()}: pass"
    busy_process = subprocess.Popen([sys.executable, "-c", busy])
    try:
        print_header("assignment", "reference", "loops", "allocates")
        for each in sys.argv[1:] or COURSE.names:
            with tempfile.TemporaryDirectory() as scratch:
                measure_assignment(each, Path(scratch))
    finally:
        busy_process.kill()
