"""What checks are written with. docs/authors.md is the guide, and docs/kit.md the reference."""

from autograder.kit.failures import NearMiss, Wrong
from autograder.kit.marks import check
from autograder.kit.operators import Operator

# Judging an imported suite needs the names above, and may not need NumPy.
lazy import autograder.kit.expect as expect
lazy from autograder.kit.answers import (
    integer,
    matrix,
    number,
    parts,
    signs,
    sparse_matrix,
    unit_vector,
    vector,
)
lazy from autograder.kit.context import note_form_mistake
lazy from autograder.kit.instances import instance

__all__ = [
    "NearMiss",
    "Operator",
    "Wrong",
    "check",
    "expect",
    "instance",
    "integer",
    "matrix",
    "note_form_mistake",
    "number",
    "parts",
    "signs",
    "sparse_matrix",
    "unit_vector",
    "vector",
]
