"""Finding submissions whose code is identical after renaming. It never changes a score."""

import ast
import builtins
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from autograder.common.hashing import compute_digest
from autograder.grading.grade import Grade
from autograder.model.attempts import Submission
from autograder.reports.listings import join_listings, list_listings
from autograder.submissions.definitions import DEFINITION_TYPES, parse_quietly

MIN_NODE_COUNT = 100
"""The size of syntax tree, about ten lines in all, below which answers may match by chance."""
_SHORT_NODE_COUNT = 80
_COMMON_SHARE = 0.1
"""A short answer that more of the class than this has is the obvious one."""
_MIN_COMMON_COUNT = 6
_IGNORED_FIELDS = ("ctx", "annotation", "returns", "type_comment", "kind")

type Fingerprints = dict[str, int]
"""The node count of each top-level definition, by its hash."""


class IdenticalGroup(NamedTuple):
    grades: list[Grade]
    definition_count: int
    node_count: int


def _list_tokens(value: object, kept: Collection[str], names: dict[str, int]) -> Iterator[object]:
    """Yield a tree in prefix order, without docstrings, and with names numbered by first use."""
    if isinstance(value, list):
        for each in value:
            if not (isinstance(each, ast.Expr) and isinstance(each.value, ast.Constant)):
                yield from _list_tokens(each, kept, names)
        yield ")"
    elif isinstance(value, ast.AST):
        yield type(value)
        for field, child in ast.iter_fields(value):
            is_name = field in ("id", "name") or (isinstance(value, ast.arg) and field == "arg")
            if is_name and isinstance(child, str) and child not in kept:
                yield names.setdefault(child, len(names))
            elif field not in _IGNORED_FIELDS:
                yield from _list_tokens(child, kept, names)
    else:
        yield repr(value)


def compute_fingerprints(submission: Submission) -> Fingerprints:
    """Each listing is parsed alone if the whole has a syntax error."""
    listings, fingerprints, kept = list_listings(submission), {}, vars(builtins)
    whole = parse_quietly(join_listings(listings))
    trees = [whole] if whole else [parse_quietly(join_listings([each])) for each in listings]
    for node in (*tree.body for tree in trees if tree):
        if isinstance(node, DEFINITION_TYPES):
            try:
                tokens = list(_list_tokens(node, kept, {}))
            except RecursionError, ValueError:
                continue
            fingerprints[compute_digest(repr(tokens))] = sum(
                1 for each in tokens if isinstance(each, type)
            )
    return fingerprints


def find_identical_work(
    grades: Sequence[Grade],
    stub: Mapping[str, int],
    get_fingerprints: Callable[[str], Fingerprints],
) -> list[IdenticalGroup]:
    """Return the groups of students whose own definitions all match, the largest code first.

    The stub's definitions, and short ones that many share, are left out. So is a group's own work.
    `get_fingerprints` takes the hash of a submission.
    """
    owners = {
        g.student.work_key: g for g in reversed(grades) if g.work and g.work.candidate.has_answers
    }
    prints = {
        grade: get_fingerprints(grade.work.candidate.submission)
        for grade in owners.values()
        if grade.work
    }
    counts = Counter(*each for each in prints.values())
    common_count = max(_MIN_COMMON_COUNT, _COMMON_SHARE * len(prints))
    groups: dict[frozenset[tuple[str, int]], list[Grade]] = defaultdict(list)
    for grade, own in prints.items():
        distinctive = frozenset(
            (digest, size)
            for digest, size in own.items()
            if digest not in stub
            and not (size < _SHORT_NODE_COUNT and counts[digest] >= common_count)
        )
        groups[distinctive].insert(0, grade)
    found = [
        IdenticalGroup(own, len(key), sum(size for _, size in key)) for key, own in groups.items()
    ]
    flagged = (
        group for group in found if len(group.grades) > 1 and group.node_count >= MIN_NODE_COUNT
    )
    return sorted(flagged, key=lambda group: (-group.node_count, group.grades[0].student.id))
