"""The assignment `tiny`, and answers to it."""

import re
import textwrap

from autograder.model.assignment import Assignment, Question
from support.files import write_files

TINY = Assignment("tiny", "Tiny", (Question("double", 3), Question("apply", 7)))
HIDDEN_INPUT = "31415.25"
DOUBLE = "def double(x):\n    return 2 * x\n"
APPLY = "def apply(A, x):\n    return A @ x\n"
RIGHT = f"import numpy as np\n{DOUBLE}{APPLY}"
STUB = re.sub("return .*", "raise NotImplementedError", DOUBLE + APPLY)
HALF = RIGHT.replace("2 * x", "3 * x")
"""It earns 7 of 10."""

TINY_FILES = {
    "reference/course.toml": 'seed = "a-seed-for-the-tests"',
    "assignments/tiny/assignment.toml": """
        name = "tiny"
        title = "Tiny"
        time_limit = 0.4
        scale_time_limit = 2
        forbidden = ["numpy.linalg.eig*", "networkx.*"]
        questions = [{ name = "double", points = 3 }, { name = "apply", points = 7 }]
    """,
    "assignments/tiny/README.md": "# Tiny\n",
    "assignments/tiny/tiny.py": STUB,
    "reference/tiny/tiny.py": RIGHT,
    "assignments/tiny/test_public.py": """
        import numpy as np
        from autograder.kit import Operator, check, expect, vector

        @check("double")
        def test_double(student):
            '''‖r‖ ≤ ε'''
            expect.close("y", vector(student.double(np.ones(3)), 3), [2, 2, 2], 0, "Not doubled.")

        @check("apply")
        def test_apply(student):
            y = vector(student.apply(Operator(np.eye(2) * 3, 2), np.ones(2)), 2)
            assert np.allclose(y, 3)
    """,
    "reference/tiny/test_hidden.py": f"""
        import numpy as np
        import pytest
        from autograder.kit import Operator, check, expect, vector

        @check("double")
        @pytest.mark.parametrize("n", range(2, 8))
        def test_double(student, n):
            x = np.full(n, {HIDDEN_INPUT})
            expect.close("y", vector(student.double(x), n), 2 * x, 0, "Not doubled.")

        @check("apply")
        def test_apply(student, rng):
            A, x = rng.random((4, 4)), rng.random(4)
            expect.close("y", vector(student.apply(Operator(A, 2), x), 4), A @ x, 1e-9, "Not Ax.")
    """,
}


def write_course(root, files=TINY_FILES):
    return write_files(root, {name: textwrap.dedent(text) for name, text in files.items()})


def build_answer(*body, before="", after=""):
    """Return the right answer, with `body` as the body of `double`."""
    lines = "".join(f"    {line}\n" for line in body or ["return 2 * x"])
    return f"import numpy as np\n{before}\ndef double(x):\n{lines}{APPLY}{after}\n"
