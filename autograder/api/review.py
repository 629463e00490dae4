"""`review`: listing the review items, and settling them."""

from dataclasses import dataclass

from msgspec.structs import replace

from autograder.api.decide import Recorded, Signature, record_decisions
from autograder.api.directory import OutputDirectory
from autograder.common.errors import InputError
from autograder.common.text import escape_controls, format_choices
from autograder.grading.compute import Gradebook
from autograder.grading.decisions import Decision, MatchPerson, SelectWork, SetTime
from autograder.grading.grade import Grade, describe_attempt
from autograder.grading.review import ItemKind, Option, ReviewItem
from autograder.grading.selection import Work, list_code_hashes
from autograder.grading.students import find_people, make_submitter_key
from autograder.grading.times import parse_time
from autograder.roster.directory import Directory
from autograder.roster.identifiers import clean_id, normalize_id
from autograder.storage.workspace import Snapshot

ANSWERS = ("accept", "keep", "reject", "suggested")


@dataclass(frozen=True)
class Settlement:
    """The options of `review` that record a decision."""

    answer: str | None = None
    """One of ANSWERS."""
    file: str | None = None
    attempt: int | None = None
    match: str | None = None
    submitted: str | None = None


def list_items(
    gradebook: Gradebook, student: str | None = None, kind: str | None = None
) -> list[ReviewItem]:
    """Return the open items, or those that keep one student's grade open. Raises InputError."""
    items = gradebook.items
    if student is not None:
        grade = gradebook.find_grade(student)
        claims = (*gradebook.by_id[label].items for label in grade.student.claimed_by)
        items = [*grade.items, *(item for item in claims if item.kind is ItemKind.UNMATCHED)]
    return [item for item in items if kind in (None, item.kind)]


def _find_option(item: ReviewItem, answer: str) -> Option | None:
    if answer == "accept":
        return item.options[0]
    if answer == "suggested":
        return (
            item.options[1] if item.kind is ItemKind.UNMATCHED and len(item.options) == 2 else None
        )
    return next((option for option in item.options if option.arguments == (f"--{answer}",)), None)


def _answer_items(items: list[ReviewItem], answer: str) -> list[Decision]:
    chosen = [(item, option) for item in items if (option := _find_option(item, answer))]
    if not chosen:
        raise InputError(
            f"No open review item here takes --{answer}. Run the command without it to list them."
        )
    return [
        replace(each, student=each.student or item.student)
        for item, option in chosen
        for each in option.decisions
    ]


def _select_work(grade: Grade, number: int | None, path: str | None) -> Decision:
    student, attempts = grade.student, grade.student.attempts
    if number is not None and not 1 <= number <= len(attempts):
        listing = "; ".join(describe_attempt(student, each) for each in attempts) or "none"
        raise InputError(f"--attempt {number}: the attempts of {student.id} are: {listing}.")
    works = [
        Work(a, each)
        for a in (attempts if number is None else [attempts[number - 1]])
        for each in a.candidates
    ]
    if not works:
        raise InputError(
            f"{student.id} has no code to grade{'' if number is None else f' in attempt {number}'}."
        )
    if path is not None:
        given = f"/{path.replace('\\', '/').removeprefix('./').rstrip('/')}"
        paths = [(work, f"/{work.candidate.path.rstrip('/')}") for work in works]
        matches = (
            [work for work, own in paths if given == own]
            or [
                work
                for work in works
                if work.attempt.return_path and given.endswith(f"/{work.attempt.return_path}")
            ]
            or [work for work, own in paths if given.endswith(own) or own.endswith(given)]
        )
        offered = [*(option.work for option in item.options) for item in grade.items] or [
            grade.work
        ]
        works = [work for work in matches if work in offered] or matches
        if len({work.candidate.submission for work in works}) != 1:
            problem = (
                "is in several places; give --attempt too, or its whole path"
                if works
                else "is no file with answers"
            )
            known = dict.fromkeys(own[1:] for _, own in paths)
            raise InputError(f"--file {path} {problem}. {format_choices(path, known)}")
    action = SelectWork(
        works[-1].attempt.key,
        "" if path is None else works[-1].candidate.path,
        list_code_hashes(student),
    )
    return Decision(action, student.work_key, student.id)


def _match_submitter(gradebook: Gradebook, student: str, person_id: str) -> list[Decision]:
    grade, people = gradebook.find_grade(student), gradebook.facts.people
    if not grade.student.attempts and person_id in grade.student.claimed_by:  # The ids are swapped.
        return _match_submitter(
            gradebook,
            person_id,
            (grade.student.ids and next(iter(grade.student.ids.values()))) or student,
        )
    if not grade.student.attempts:
        raise InputError(
            f"{student} has no submission. STUDENT is the submitter, and --match the roster's id."
        )
    person_id = escape_controls(clean_id(person_id))
    other = gradebook.by_id.get(person_id)
    found = find_people(Directory(people), person_id) or (
        [other.student.person] if other and other.student.person else []
    )
    if len(found) > 1:
        raise InputError(
            f"--match {person_id} could be {' or '.join(each.label for each in found)}. "
            "Use another id."
        )
    if not person_id or (people and not found and not other):
        raise InputError(f"--match {person_id!r} is not on the roster. Use an id from it.")
    labels = list(dict.fromkeys(attempt.submitter.label for attempt in grade.student.attempts))
    labels = [label for label in labels if normalize_id(label) == normalize_id(student)] or labels
    is_unique = found and len(find_people(Directory(people), found[0].first_id)) == 1
    action = MatchPerson(found[0].first_id if is_unique else person_id)
    return [Decision(action, make_submitter_key(label), label) for label in labels]


def _set_time(
    gradebook: Gradebook, grade: Grade, text: str, attempt_key: str | None = None
) -> Decision:
    if not grade.work:
        raise InputError(f"{grade.student.id} has no graded attempt to give a time to.")
    time = parse_time(text, "--submitted", gradebook.rules.policy)
    return Decision(
        SetTime(attempt_key or grade.work.attempt.key, time),
        grade.student.work_key,
        grade.student.id,
    )


def _make_decisions(
    gradebook: Gradebook, student: str | None, kind: str | None, settlement: Settlement
) -> list[Decision]:
    decisions, selected = [], None
    if settlement.answer:
        if settlement != Settlement(settlement.answer):
            raise InputError(f"--{settlement.answer} cannot be combined with another decision.")
        return _answer_items(list_items(gradebook, student, kind), settlement.answer)
    if student is None:
        items = list_items(gradebook, None, ItemKind.MISSING_TIME)
        if not (
            settlement.submitted and kind == ItemKind.MISSING_TIME and items
        ) or settlement != Settlement(submitted=settlement.submitted):
            raise InputError("This decision needs a STUDENT.")
        return [
            _set_time(gradebook, gradebook.by_id[item.student], settlement.submitted)
            for item in items
        ]
    grade = gradebook.find_grade(student)
    if settlement.file is not None or settlement.attempt is not None:
        decisions.append(_select_work(grade, settlement.attempt, settlement.file))
        selected = getattr(decisions[0].action, "attempt", None)
    if settlement.submitted is not None:
        decisions.append(_set_time(gradebook, grade, settlement.submitted, selected))
    if settlement.match is not None:
        decisions += _match_submitter(gradebook, student, settlement.match)
    if not decisions:
        raise InputError("No decision was given.")
    return decisions


def settle_items(
    output: OutputDirectory,
    student: str | None,
    kind: str | None,
    settlement: Settlement,
    signature: Signature,
) -> Recorded:
    """Record `settlement` for one student, for one kind of item, or for all. Raises InputError."""

    def make_decisions(snapshot: Snapshot) -> list[Decision]:
        return _make_decisions(snapshot.gradebook, student, kind, settlement)

    return record_decisions(output, make_decisions, signature)
