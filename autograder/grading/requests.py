"""Turning what staff ask for, given as text, into decisions.

Each of REQUESTS is a subcommand of `autograder decide` and a form of the web app. Each raises
InputError if a value is invalid.
"""

import inspect
from collections.abc import Callable, Collection, Mapping, Sequence

from autograder.common.errors import InputError
from autograder.common.text import format_choices, format_points
from autograder.grading.compute import Gradebook
from autograder.grading.decisions import (
    BONUS,
    TOTAL,
    AddPart,
    AnyAction,
    AssignMarkers,
    Close,
    Comment,
    Decision,
    DiagnosisPoints,
    DropQuestion,
    Excuse,
    Extend,
    Mark,
    Override,
    SetRubricItem,
    ZeroMissing,
)
from autograder.grading.rules import ManualPart, require_free_name
from autograder.grading.times import parse_time
from autograder.model.points import to_hundredths
from autograder.roster.sheets import normalize_heading, parse_number

TEXT_LIMIT = 4000
"""Characters in a reason, a comment or a rubric item."""
RUBRIC_LIMIT = 50
_POINTS_LIMIT = 10_000 * 100


def _parse_points(text: str, what: str, minimum: int, maximum: int) -> int:
    if (number := parse_number(text)) is None:
        raise InputError(f"{text!r} is not a number of points.")
    if not minimum <= number * 100 <= maximum:
        raise InputError(
            f"{what} takes {format_points(minimum)} to {format_points(maximum)}, not {text}."
        )
    if to_hundredths(number) != number * 100:
        raise InputError(f"{text} has more than two decimals.")
    return to_hundredths(number)


def _find_part(text: str, names: Collection[str], kind: str = "question") -> str:
    matches = [name for name in names if normalize_heading(name) == normalize_heading(text)]
    if text not in names and len(matches) != 1:
        raise InputError(f"{text!r} is not a {kind}. {format_choices(text, names)}")
    return text if text in names else matches[0]


def find_manual_part(gradebook: Gradebook, text: str) -> ManualPart:
    parts = gradebook.rules.manual_parts
    return parts[_find_part(text, parts, "part that is marked by hand")]


def require_text(text: str, what: str, is_optional: bool = False) -> str:
    """Return `text` stripped, with Unix newlines."""
    if not (text := text.replace("\r\n", "\n").strip()) and not is_optional:
        raise InputError(f"The {what} is empty. Give one.")
    if len(text) > TEXT_LIMIT:
        raise InputError(f"The {what} has {len(text):,} characters. The limit is {TEXT_LIMIT:,}.")
    return text.encode(errors="replace").decode()


def _make_decision(
    gradebook: Gradebook,
    student: str,
    action: AnyAction,
    is_about_work: bool = False,
    is_own_id: bool = True,
) -> list[Decision]:
    """Return a decision on one student, or on a whole group if it is named or `is_about_work`."""
    (first, *_), is_group = gradebook.index.find_students(student, is_own_id)
    basis = gradebook.get_grade(first).get_basis(getattr(action, "part", ""), gradebook.rules)
    is_shared = bool(first.group) and (is_group or is_about_work)
    subject, label = (first.work_key, first.group) if is_shared else (first.key, first.id)
    return [Decision(action, subject, label, basis)]


def set_points(
    gradebook: Gradebook, student: str, question: str, points: str, *, is_own_id: bool = True
) -> list[Decision]:
    """Set a student's points on a QUESTION. `bonus` adds points, and `total` sets the score."""
    limits = gradebook.rules.part_limits
    limits = limits | dict.fromkeys((TOTAL, BONUS), sum(limits.values()))
    part = _find_part(question or TOTAL, limits)
    if part != BONUS and points.strip().startswith(
        ("+", "＋") if question else ("+", "＋", "-", "−")
    ):
        raise InputError(
            f"{points} could add points or set them. To add, give the question as `{BONUS}`. "
            f"To set, give the question as `{part}`, and the points without a sign."
        )
    number = _parse_points(points, part, -limits[part] if part == BONUS else 0, limits[part])
    return _make_decision(gradebook, student, Override(part, number), is_own_id=is_own_id)


def mark_part(
    gradebook: Gradebook,
    student: str,
    part: str,
    item: Sequence[str] = (),
    points: str = "",
    comment: str = "",
) -> list[Decision]:
    """Mark a manual PART: full marks plus the points of each rubric --item, or exactly --points."""
    manual = find_manual_part(gradebook, part)
    numbers = {str(number): number for number in manual.rubric}
    items = sorted({numbers[_find_part(each, numbers, "rubric item")] for each in item})
    exact = _parse_points(points, manual.name, 0, manual.max_points) if points.strip() else None
    action = Mark(
        manual.name, tuple(items), exact, require_text(comment, "comment", is_optional=True)
    )
    return _make_decision(gradebook, student, action, is_about_work=True)


def add_comment(
    gradebook: Gradebook, student: str, file: str, line: str, text: str
) -> list[Decision]:
    """Comment on a LINE of a FILE, such as lanczos.py or "lanczos.ipynb, cell 3"."""
    if not (line.isdecimal() and len(line) < 8 and int(line)):
        raise InputError(f"The line {line!r} is not a line number.")
    action = Comment(require_text(file, "file"), int(line), "", require_text(text, "comment"))
    return _make_decision(gradebook, student, action, is_about_work=True)


def excuse_student(gradebook: Gradebook, student: str) -> list[Decision]:
    """Excuse a student. The assignment then has no score, and does not count in the term."""
    return _make_decision(gradebook, student, Excuse())


def extend_deadline(gradebook: Gradebook, student: str, time: str) -> list[Decision]:
    """Move one student's deadline and closing time to TIME."""
    rules = gradebook.rules
    if not rules.policy.deadline and not rules.closing_time:
        raise InputError("There is no deadline to extend. Give a policy that has one.")
    return _make_decision(gradebook, student, Extend(parse_time(time, "The time", rules.policy)))


def drop_question(gradebook: Gradebook, question: str, full_credit: bool = False) -> list[Decision]:
    """Remove a QUESTION from every score and from the maximum, or give everyone --full-credit."""
    return [Decision(DropQuestion(_find_part(question, gradebook.rules.part_limits), full_credit))]


def set_diagnosis_points(
    gradebook: Gradebook, question: str, diagnosis: str, points: str
) -> list[Decision]:
    """Set the POINTS on a QUESTION for everyone whose diagnosis contains the text DIAGNOSIS."""
    question = _find_part(question, gradebook.facts.assignment.question_names)
    causes = {*result.causes for result in set(gradebook.facts.results.values())}
    known = sorted({cause.diagnosis for cause in causes if cause.question == question})
    matches = [each for each in known if each == diagnosis] or [
        each for each in known if diagnosis.casefold() in each.casefold()
    ]
    if len(matches) != 1:
        listing = "".join(f"\n  {each}" for each in (matches or known)[:20])
        raise InputError(
            f"{len(matches)} diagnoses of {question} contain {diagnosis!r}. Quote one:{listing}"
        )
    number = _parse_points(points, question, 0, gradebook.rules.part_limits[question])
    return [Decision(DiagnosisPoints(question, matches[0], number))]


def zero_missing_work(gradebook: Gradebook) -> list[Decision]:
    """Give 0 to each student whose work is missing or empty, or has no code."""
    return [Decision(ZeroMissing())]


def close_assignment(gradebook: Gradebook, time: str) -> list[Decision]:
    """Count no work that was submitted after TIME."""
    return [Decision(Close(parse_time(time, "The time", gradebook.rules.policy)))]


def add_part(gradebook: Gradebook, part: str, points: str) -> list[Decision]:
    """Add a PART that is marked by hand. Every score waits for its mark."""
    require_free_name(part := require_text(part, "name"), gradebook.facts.assignment)
    return [Decision(AddPart(part, _parse_points(points, part, 1, _POINTS_LIMIT)))]


def set_rubric_item(
    gradebook: Gradebook, part: str, points: str, description: str, item: str = ""
) -> list[Decision]:
    """Add an item to a PART's rubric, or edit --item N for everyone who has it. -2 deducts 2."""
    manual = find_manual_part(gradebook, part)
    numbers = {str(number): number for number in manual.rubric}
    number = (
        numbers[_find_part(item, numbers, "rubric item")]
        if item
        else max(manual.rubric, default=0) + 1
    )
    if number > RUBRIC_LIMIT:
        raise InputError(
            f"The rubric of {manual.name} has reached the limit of {RUBRIC_LIMIT} items."
        )
    change = _parse_points(points, "A rubric item", -manual.max_points, manual.max_points)
    return [
        Decision(
            SetRubricItem(manual.name, number, require_text(description, "description"), change)
        )
    ]


def assign_markers(gradebook: Gradebook, part: str, markers: str) -> list[Decision]:
    """Split the marking of a PART evenly among MARKERS, a list of names with commas."""
    names = (name.strip() for name in require_text(markers, "list", is_optional=True).split(","))
    action = AssignMarkers(
        find_manual_part(gradebook, part).name, tuple(dict.fromkeys(filter(None, names)))
    )
    return [Decision(action)]


REQUESTS: Mapping[str, Callable[..., list[Decision]]] = {
    "override": set_points,
    "mark": mark_part,
    "comment": add_comment,
    "excuse": excuse_student,
    "extend": extend_deadline,
    "drop": drop_question,
    "diagnosis": set_diagnosis_points,
    "zero-missing": zero_missing_work,
    "close": close_assignment,
    "add-part": add_part,
    "rubric": set_rubric_item,
    "split": assign_markers,
}


def list_parameters(request: str) -> dict[str, object]:
    """Return the default of each value that staff give. A required one has `Parameter.empty`."""
    parameters = list(inspect.signature(REQUESTS[request]).parameters.values())[1:]
    return {each.name: each.default for each in parameters if each.kind is not each.KEYWORD_ONLY}
