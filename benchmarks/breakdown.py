"""Where a warm judge's CPU time goes, on each reference."""

import sys

import numpy as np
import psutil

from autograder.execution.jobs import Job, make_bundle
from autograder.execution.pool import JudgePool
from benchmarks.classes import COURSE
from benchmarks.measurement import print_header, print_row

RUN_COUNT = 20


def _read_cpu_times() -> np.ndarray:
    """Return the user and system time of the judge, the fork server and the workers."""
    (judge,) = psutil.Process().children()
    (server,) = judge.children()
    return np.array([*judge.cpu_times()[:2], *server.cpu_times()[:4]])


def print_breakdown(name: str) -> None:
    bundle, pool = make_bundle(COURSE, name), JudgePool()
    job = Job(bundle.solution, COURSE.seed)
    products = sum(verdict.products for verdict in pool.run_job(bundle, job).verdicts.values())
    start = _read_cpu_times()
    for _ in range(RUN_COUNT):
        pool.run_job(bundle, job)
    each = (_read_cpu_times() - start) / RUN_COUNT
    pool.close_judges()
    cells = [f"{1000 * user:.0f} + {1000 * system:.0f}" for user, system in each.reshape(3, 2)]
    print_row(name, f"{products:,}", *cells, f"{start.sum() - each.sum():.1f}")


if __name__ == "__main__":
    print_header("assignment", "products", "judge", "fork server", "workers", "start, s")
    for assignment in sys.argv[1:] or COURSE.names:
        print_breakdown(assignment)
