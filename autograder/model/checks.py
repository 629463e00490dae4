"""Checks, their points, and their verdicts."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from enum import StrEnum, auto

from msgspec import Struct
from msgspec.structs import replace

from autograder.model.assignment import Assignment
from autograder.model.points import apportion_points

FORM_CREDIT = 0.7
"""The share of a check's points that an answer keeps if only its form is wrong."""
NEAR_MISS_CREDIT = 0.4
"""The share that it keeps if the check recognises a small slip in a right method."""
TIMEOUTS_ALLOWED = 2
"""After this many in one question, its remaining checks are not run."""


class Outcome(StrEnum):
    PASSED = auto()
    PARTIAL = auto()
    WRONG = auto()
    ERROR = auto()
    FORBIDDEN = auto()
    TIMEOUT = auto()
    MEMORY = auto()
    CRASH = auto()
    MISSING = auto()
    NOT_STARTED = auto()
    NOT_RUN = auto()
    FAULT = auto()


class Check(Struct, frozen=True):
    id: str
    """The pytest node id. A hidden check's id may contain its inputs, so only staff see it."""
    question: str
    title: str
    points: int
    hidden: bool
    scale: bool
    seconds: float
    weight: float = 1
    parameters: tuple[tuple[str, str], ...] = ()
    """The values that a title's `{name}` fields stand for."""

    @property
    def function_id(self) -> str:
        """The id without the parameters of a parametrised test."""
        return self.id.partition("[")[0]


class Verdict(Struct, frozen=True, omit_defaults=True):
    outcome: Outcome
    diagnosis: str = ""
    """Fixed text, which a student may always see."""
    detail: str = ""
    """Inputs, measurements and tracebacks. For a hidden check, only staff see it."""
    output: str = ""
    """What the submission printed. For a hidden check, only staff see it."""
    seconds: float = 0.0
    products: int = 0
    partial_credit: float = 0.0
    location: str = ""
    """The line of the submission that raised, which a student may always see."""
    substituted: tuple[str, ...] = ()
    """The functions that the reference replaced, for follow-through marks."""

    @property
    def passed(self) -> bool:
        return self.outcome is Outcome.PASSED

    @property
    def credit(self) -> float:
        """The share of the check's points that is earned."""
        return 1.0 if self.outcome is Outcome.PASSED else self.partial_credit


class Judgement(Struct, frozen=True):
    """One submission's verdicts, by check id."""

    verdicts: dict[str, Verdict]
    notes: tuple[str, ...] = ()
    """Statements that loading skipped. They are written before the worker sees any input."""


DEADLINE_VERDICT = Verdict(Outcome.NOT_RUN, "Not run: earlier checks used up the time for the run.")


def format_title(docstring: str, parameters: Iterable[tuple[str, str]] = ()) -> str:
    """Return the first line of `docstring` without its period, and with `{name}` filled in."""
    line, values = re.sub(r"(?<!\.)\.$", "", docstring.strip().partition("\n")[0]), dict(parameters)
    return re.sub(r"\{(\w+)\}", lambda match: values.get(match[1], match[0]), line)


def make_timeouts_verdict(question: str) -> Verdict:
    return Verdict(Outcome.NOT_RUN, f"Not run: `{question}` has timed out twice.")


def make_fault_verdict(detail: str) -> Verdict:
    diagnosis = "The grader could not run this check. That is not your fault, and staff are told."
    return Verdict(Outcome.FAULT, diagnosis, detail)


def compute_check_points(check: Check, credit: float) -> int:
    """Return the hundredths that `credit` earns. Partial credit never rounds up to full marks."""
    if credit >= 1:
        return check.points
    return max(0, min(round(check.points * credit), check.points - 1))


def compute_question_points(results: Iterable[tuple[Check, float]]) -> int:
    """Add up checks by their credit. A failed check costs at least one hundredth."""
    earned, maximum, is_perfect = 0, 0, True
    for check, credit in results:
        earned += compute_check_points(check, credit)
        maximum += check.points
        is_perfect = is_perfect and credit >= 1
    return earned if is_perfect else max(0, min(earned, maximum - 1))


def _split_question(assignment: Assignment, checks: list[Check]) -> list[tuple[int, list[Check]]]:
    """Return the groups of one question's checks, each with the points that it shares."""
    total = assignment.get_question(checks[0].question).max_points
    public = [check for check in checks if not check.hidden]
    if assignment.suite or not public:
        return [(total, checks)]
    public_total = min(total, max(round(total * assignment.public_share), len(public)))
    return [(public_total, public), (total - public_total, [c for c in checks if c.hidden])]


def assign_points(assignment: Assignment, checks: Sequence[Check]) -> list[Check]:
    """Return `checks` with their share of each question's points, and with distinct titles."""
    by_question = defaultdict(list)
    for check in checks:
        by_question[check.question].append(check)
    assigned = {}
    for question_checks in by_question.values():
        for total, group in _split_question(assignment, question_checks):
            shares = apportion_points(total, [check.weight for check in group])
            title_counts, seen = Counter(check.title for check in group), Counter[str]()
            for check, points in zip(group, shares, strict=True):
                seen[check.title] += 1
                case = f" (case {seen[check.title]})" if title_counts[check.title] > 1 else ""
                assigned[check.id] = replace(check, points=points, title=check.title + case)
    return [assigned[check.id] for check in checks]
