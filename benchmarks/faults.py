"""Kill the command, a judge or a fork server at random moments, and compare with a clean run."""

import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.classes import write_class
from benchmarks.measurement import AUTOGRADER, measure_command

NAME, SIZE = "lanczos", 20


def kill_process(process: subprocess.Popen[bytes], role: str, rng: random.Random) -> bool:
    """Kill one process with `role`. Returns whether there was one."""
    with suppress(psutil.Error):
        processes = [psutil.Process(process.pid)]
        for _ in range(["command", "judge", "fork server"].index(role)):
            processes = [child for parent in processes for child in parent.children()]
        if processes and process.poll() is None:
            rng.choice(processes).kill()
            return True
    return False


def main(root: Path, kill_count: int) -> None:
    rng, kills = random.Random(0), Counter()
    grade = [*AUTOGRADER, "grade", NAME, write_class(NAME, SIZE, root / "in"), "--out"]
    clean_run = measure_command([*grade, root / "clean"])
    expected = (root / "clean/grades.csv").read_bytes()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    directory_count = 0
    while kills.total() < kill_count:
        out, directory_count = root / f"out-{directory_count}", directory_count + 1
        for _ in range(3):
            process = subprocess.Popen(
                [*grade, out], env=os.environ | {"TMPDIR": str(root)}, **quiet
            )
            while process.poll() is None and kills.total() < kill_count:
                time.sleep(rng.uniform(0.05, clean_run.wall / 3))
                role = rng.choice(["command", "judge", "fork server"])
                if kill_process(process, role, rng):
                    kills[role] += 1
            process.wait()
        measure_command([*grade, out])
        assert (out / "grades.csv").read_bytes() == expected, out
    print(f"{dict(kills)} killed in {directory_count} directories. No grade changed.")

    busy_processes = [
        subprocess.Popen([sys.executable, "-c", "for _ in range(10**10): pass"]) for _ in range(4)
    ]
    try:
        measure_command([*grade, root / "loaded", "--jobs", "8"])
    finally:
        for busy in busy_processes:
            busy.kill()
            busy.wait()
    assert (root / "loaded/grades.csv").read_bytes() == expected
    print("With 4 busy processes beside 8 judges, no score changed.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 100)
