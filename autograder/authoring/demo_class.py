"""A class that is generated from an assignment's sample answers.

Its written work is model-written.
"""

import json

from autograder.authoring.samples import Samples
from autograder.grading.facts import WrittenKey

UNMARKED_STUDENTS = ("student-02", "student-03", "student-04", "student-05")
"""Their written work is left for the user to mark."""


def _redefine_function(code: str, function: str, *body: str) -> str:
    return f"{code}\n\ndef {function}(*arguments):\n" + "".join(f"    {line}\n" for line in body)


def _build_notebook(code: str, answer: str) -> str:
    cells = [
        {
            "cell_type": "code",
            "metadata": {},
            "execution_count": None,
            "outputs": [],
            "source": code,
        },
        {"cell_type": "markdown", "metadata": {}, "source": answer},
    ]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


def _write_answer(name: str, key: WrittenKey, number: int) -> str:
    """Return the model solution, without its last paragraphs for the unmarked students."""
    paragraphs = key.solution.strip().split("\n\n")
    omitted_count = number % 3 if f"student-{number:02d}" in UNMARKED_STUDENTS else 0
    kept = paragraphs[: max(1, len(paragraphs) - omitted_count)]
    return "\n\n".join([f"## {name}", *kept])


def build_demo_class(samples: Samples, written: dict[str, WrittenKey]) -> dict[str, str]:
    """Return right, partly right, crashing, looping and ambiguous submissions, by path."""
    reference = samples.reference_code
    names = samples.assignment.definitions
    mistakes = samples.mistakes or []
    wrong = [mistake.code for mistake in mistakes[:: max(1, len(mistakes) // 8)]]
    crashing = _redefine_function(
        reference, names[-1], "import ctypes", "return ctypes.string_at(0)"
    )
    codes = [
        reference,
        *samples.right.values(),
        *wrong,
        _redefine_function(reference, names[0], "while True:", "    pass"),
        crashing,
        reference.replace(f"def {names[-1]}(", f"def {names[-1]}(, "),
        f"{reference}\nimport matplotlib.pyplot as plt\ndata = open('results.txt').read()\n",
        samples.stub_code,
        "",
    ]
    files, module = {}, samples.assignment.name
    for number, code in enumerate(codes, 1):
        answer = "\n\n".join(_write_answer(name, key, number) for name, key in written.items())
        if answer and number % 2 and code:
            files[f"student-{number:02d}.ipynb"] = _build_notebook(code, answer)
        else:
            files[f"student-{number:02d}/{module}.py"] = code
            files |= {f"student-{number:02d}/written.md": answer} if answer and code else {}
    first, second = (f"student-{len(codes) + offset:02d}" for offset in (1, 2))
    files |= {f"{first}/{module}.py": crashing, f"{first}/{module}_final.py": reference}
    files |= {f"{second}/{module}.py": samples.stub_code, f"{second}/answers.txt": reference}
    return files | {f"{each}/written.md": answer for each in (first, second) if answer}
