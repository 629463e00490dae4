"""Mutate each reference with cosmic-ray's operators, and list the mutants that lose no point."""

import ast
import difflib
import itertools
import sys
from collections.abc import Iterator
from contextlib import suppress

from cosmic_ray import mutating, plugins

from autograder.authoring.samples import Samples, find_functions
from autograder.execution.executors import open_judges
from autograder.execution.jobs import Job, make_bundle
from autograder.model.course import find_course

# Shifts and bit operations on floats only ever raise TypeError.
_SKIPPED_OPERATORS = ("Shift", "_Bit", "_Is", "Invert")


def list_mutants(code: str) -> Iterator[str]:
    for name in sorted(plugins.operator_names()):
        kind = plugins.get_operator(name)
        if kind.arguments() or any(word in name for word in _SKIPPED_OPERATORS):
            continue
        for occurrence in itertools.count():
            if (mutant := mutating.mutate_code(code, kind(), occurrence)) is None:
                break
            with suppress(SyntaxError):
                ast.parse(mutant)
                yield mutant


def main() -> None:
    course = find_course()
    with open_judges() as judges:
        for name in sys.argv[1:] or course.names:
            samples, bundle = Samples(course, name), make_bundle(course, name, time_factor=0.2)
            checks = judges.fetch_plan(bundle).checks
            before = {
                n: ast.dump(f) for n, f in find_functions(ast.parse(samples.reference_code)).items()
            }
            jobs = []
            for code in dict.fromkeys(list_mutants(samples.reference_code)):
                after = find_functions(ast.parse(code))
                changed = {n for n in before if ast.dump(after[n]) != before[n]}
                own = tuple(check.id for check in checks if check.question in changed)
                jobs.append((code, Job(samples.make_submission(code), course.seed, own or None)))
            survivors = [
                code
                for code, judgement in judges.run_jobs(bundle, checks, jobs)
                if all(verdict.passed for verdict in judgement.verdicts.values())
            ]
            print(f"{name}: {len(survivors)} of {len(jobs)} mutants survive", flush=True)
            for code in survivors:
                lines = difflib.ndiff(samples.reference_code.splitlines(), code.splitlines())
                print(*(f"  {line[1:].strip()}" for line in lines if line.startswith("+")))


if __name__ == "__main__":
    main()
