"""Grading through the zips for otter and Gradescope."""

import json
import shutil
import sys

from support.commands import run_cli, run_process
from support.files import write_files

OTTER = [sys.executable, "-m", "otter", "run", "--no-logo", "-a"]


def release_zip(name, target, directory, **options):
    run_cli("release", name, "--for", target, "--out", directory, **options)
    return directory / f"{name}-{target}.zip"


def grade_with_otter(archive, submission):
    run_process([*OTTER, archive, "-o", archive.parent, submission])
    tests = json.loads((archive.parent / "results.json").read_text())["tests"]
    return {test["name"]: test["score"] for test in tests if "score" in test}


def grade_with_gradescope(archive, root, files):
    """Run what run_autograder runs. benchmarks/gradescope.sh runs the two scripts themselves."""
    shutil.unpack_archive(archive, root / "source")
    with (root / "source/autograder/common/text.py").open("a") as file:
        file.write("# So that a judge from the installed copy would not match.\n")
    write_files(root / "submission", files)
    run_process([sys.executable, "-m", "autograder.hosted.gradescope", root], cwd=root / "source")
    return json.loads((root / "results/results.json").read_text())
