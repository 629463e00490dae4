"""Classes of distinct submissions to the bundled assignments."""

import ast
import functools
import json
import random
import resource
import warnings
from contextlib import suppress
from pathlib import Path

from autograder.authoring.samples import Mistake, Samples
from autograder.execution.executors import open_judges
from autograder.execution.jobs import Job, make_bundle
from autograder.loader.interrupts import CpuTimeExceeded, limit_cpu_time
from autograder.model.checks import Outcome
from autograder.model.course import get_bundled_course
from autograder.worker.process import get_address_space
from benchmarks import adapter

COURSE = get_bundled_course()
ENDLESS_LOOP = "while True:", "    pass"
_SEVERAL_PRODUCTS = {"power_method": "textbook.py"}
"""Right answers that compute the same product two or three times a step."""
_LIMIT_OUTCOMES = (Outcome.TIMEOUT, Outcome.MEMORY)


def redefine_function(code: str, function: str, *body: str) -> str:
    return f"{code}\n\ndef {function}(*arguments):\n" + "".join(f"    {line}\n" for line in body)


def _terminates_in_process(name: str, mistake: Mistake) -> bool:
    """A peer has other random generators and no forbidden calls, so an answer may get further."""
    limits = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (get_address_space() + (1 << 30), limits[1]))
    exec(mistake.code, names := {"__name__": name})
    try:
        with limit_cpu_time(3), warnings.catch_warnings(action="ignore"):
            for question in COURSE.read_assignment(name).question_names:
                with suppress(AssertionError):
                    adapter.run_question(name, question, names)
    except CpuTimeExceeded, MemoryError:
        return False
    finally:
        resource.setrlimit(resource.RLIMIT_AS, limits)
    return True


@functools.cache
def _list_terminating_mistakes(name: str) -> list[Mistake]:
    """Return the wrong samples that reach no limit. The others would hang or kill a peer."""
    samples, bundle = Samples(COURSE, name), make_bundle(COURSE, name, time_factor=0.25)
    jobs = [(m, Job(samples.make_submission(m.code), COURSE.seed)) for m in samples.mistakes]
    with open_judges() as judges:
        excluded = {
            mistake
            for mistake, judgement in judges.run_jobs(
                bundle, judges.fetch_plan(bundle).checks, jobs
            )
            if any(verdict.outcome in _LIMIT_OUTCOMES for verdict in judgement.verdicts.values())
        }
    mistakes = [each for each in samples.mistakes if each not in excluded]
    mistakes = [each for each in mistakes if _terminates_in_process(name, each)]
    return random.Random(0).sample(mistakes, len(mistakes))


def _build_notebook(code: str) -> str:
    """Put each top-level statement in a cell, after a magic, and give each cell an output."""
    sources = ["%load_ext autoreload", *map(ast.unparse, ast.parse(code).body)]
    output = {"output_type": "stream", "name": "stdout", "text": "output\n" * 50}
    cell = {"cell_type": "code", "metadata": {}, "execution_count": 1, "outputs": [output]}
    cells = [cell | {"source": source} for source in sources]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


def write_class(name: str, size: int, directory: Path, has_notebooks: bool = True) -> Path:
    """Write `size` distinct files.

    Of each five, two are the reference, one is the reference as a notebook, one repeats its
    products where the assignment has such a sample, and one has a mistake.
    """
    samples, mistakes = Samples(COURSE, name), _list_terminating_mistakes(name)
    reference = samples.reference_code
    repeating = samples.right.get(_SEVERAL_PRODUCTS.get(name), reference)
    directory.mkdir(parents=True)
    for index in range(size):
        wrong = mistakes[index // 5 % len(mistakes)].code
        code = (reference, reference, reference, repeating, wrong)[index % 5]
        code, path = f"{code}\nSTUDENT = {index}\n", directory / f"student-{index:05d}.py"
        if has_notebooks and index % 5 == 2:
            code, path = _build_notebook(code), path.with_suffix(".ipynb")
        path.write_text(code, encoding="utf-8")
    return directory
