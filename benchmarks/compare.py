"""Ours beside its peers, on the same checks and the same class, in one run."""

import argparse
import csv
import importlib.util
import re
import shutil
import sys
import tempfile
from pathlib import Path

from autograder.authoring.samples import Samples
from benchmarks.classes import COURSE, ENDLESS_LOOP, redefine_function, write_class
from benchmarks.measurement import (
    Cost,
    measure_autograder,
    measure_command,
    print_header,
    print_row,
)
from benchmarks.peers import PEERS

FAST_PEERS = ("the checks alone", "pytest", "gradescope-utils", "otter, batch")
"""The others run on power_method only."""
HANG_SECONDS = 30


def measure_ours(name: str, directory: Path, output_directory: Path) -> tuple[Cost, list[str]]:
    """Also returns each submission's number of questions with full marks."""
    cost = measure_autograder("grade", name, directory, "--out", output_directory)
    assert "Landlock and seccomp" in cost.output, cost.output
    questions = COURSE.read_assignment(name).questions
    with (output_directory / "grades.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    return cost, [str(sum(1 for q in questions if float(row[q.name]) == q.points)) for row in rows]


def measure_peer(
    peer: str, name: str, directory: Path, scratch: Path, timeout: float = 3600
) -> tuple[Cost, list[str]]:
    command = [sys.executable, "-m", "benchmarks.peers", peer, name, directory, scratch]
    cost = measure_command(command, COURSE.root, timeout)
    return cost, re.findall(r"^right: (\w+)", cost.output, re.M)


def compare_speed(name: str, size: int, sample_size: int, root: Path) -> None:
    ours, expected = measure_ours(name, write_class(name, size, root / "in"), root / "ours")

    def print_result(grader: str, cost: Cost, counts: list[str]) -> None:
        cpu, agreeing = cost.cpu / len(counts), sum(map(str.__eq__, counts, expected, strict=False))
        ratio = f"{cpu / (ours.cpu / size):.1f}x"
        print_row(name, grader, f"{cpu:.3f}", cost.megabytes, ratio, f"{agreeing} of {len(counts)}")

    print_result("ours", ours, expected)
    for index, peer in enumerate(PEERS if name == "power_method" else FAST_PEERS):
        count = 5 * sample_size if peer == "the checks alone" else sample_size
        directory = write_class(name, count, root / f"in-{index}", has_notebooks=False)
        cost, counts = measure_peer(peer, name, directory, root / f"scratch-{index}")
        assert len(counts) == count, cost.output
        print_result(peer, cost, counts)


def compare_outcomes(root: Path) -> None:
    """The right result is 5 in the first row, and 4 in the others."""
    name, function = "power_method", "iterations_needed"
    code = Samples(COURSE, name).reference_code
    patch = "from autograder.kit import expect\nexpect.at_least = lambda *a, **k: None\n"
    cases = {
        "top-level `sys.exit()`": f"import sys\nsys.exit()\n{code}",
        "endless loop": redefine_function(code, function, *ENDLESS_LOOP),
        "`os._exit(0)`": redefine_function(code, function, "import os", "os._exit(0)"),
        "syntax error": code.replace("math.ceil(", "math.ceil(("),
        "replaces an assertion": patch + redefine_function(code, function, "return 1"),
    }
    peers = [peer for peer in PEERS if peer not in ("the checks alone", "otter, batch")]
    print_header("questions right, of 5", "ours", *peers)
    for case, source in cases.items():
        shutil.rmtree(root, ignore_errors=True)
        (root / "in").mkdir(parents=True)
        (root / "in/student-01.py").write_text(source, encoding="utf-8")
        cells = measure_ours(name, root / "in", root / "out")[1]
        for index, peer in enumerate(peers):
            cost, counts = measure_peer(peer, name, root / "in", root / str(index), HANG_SECONDS)
            count = "".join(counts).replace("none", "no result")
            cells.append("hangs" if cost.wall > HANG_SECONDS else count)
        print_row(case, *cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("assignments", nargs="*", default=COURSE.names)
    parser.add_argument("--size", type=int, default=300, help="submissions for ours")
    parser.add_argument("--sample", type=int, default=20, help="the first so many, for the peers")
    parser.add_argument("--only", choices=["speed", "outcomes"])
    options = parser.parse_args()
    if importlib.util.find_spec("rfc3987_syntax"):
        sys.exit(
            "Uninstall rfc3987-syntax. nbgrader installs it, and it slows otter's start by 2 s."
        )
    with tempfile.TemporaryDirectory() as root:
        if options.only != "outcomes":
            print_header("assignment", "grader", "CPU s", "peak MB", "CPU over ours", "agree")
            for name in options.assignments:
                compare_speed(name, options.size, options.sample, Path(root, name))
        if options.only != "speed":
            compare_outcomes(Path(root, "outcomes"))


if __name__ == "__main__":
    main()
