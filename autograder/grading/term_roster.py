"""Recognising one student in several assignments, whose downloads may use different ids."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field

from autograder.grading.compute import Gradebook
from autograder.grading.grade import Grade
from autograder.roster.identifiers import normalize_id, split_words

_TYPED_KINDS = ("sis", "login", "email", "canvas", "brightspace")
_UNTYPED_KINDS = ("any", "student", "other")
"""Moodle's participant numbers and Canvas's anonymous tokens change with each assignment."""


@dataclass(eq=False)
class TermStudent:
    grades: list[Grade | None]
    """One for each assignment."""
    id: str = ""
    name: str = ""
    doubts: list[str] = field(default_factory=list)

    def list_ids(self, kinds: Sequence[str]) -> set[tuple[str, str]]:
        pairs = (*grade.student.ids.items() for grade in self.grades if grade)
        return {(kind, normalize_id(text)) for kind, text in pairs if kind in kinds}

    def list_names(self) -> set[str]:
        return {" ".join(split_words(grade.student.name)) for grade in self.grades if grade} - {""}


def _merge(
    students: list[TermStudent], list_keys: Callable[[TermStudent], Iterable[Hashable]]
) -> list[TermStudent]:
    """Merge the students that share a key, unless two of them are in one assignment."""
    by_key: dict[Hashable, list[TermStudent]] = defaultdict(list)
    for student in students:
        for key in list_keys(student):
            by_key[key].append(student)
    merged_into: dict[TermStudent, TermStudent] = {}

    def find_root(student: TermStudent) -> TermStudent:
        while student in merged_into:
            student = merged_into[student]
        return student

    for key in sorted(by_key, key=str):
        first, *others = group = list(dict.fromkeys(map(find_root, by_key[key])))
        columns = (
            [
                list(filter(None, column))
                for column in zip(*(each.grades for each in group), strict=True)
            ]
            if others
            else []
        )
        if others and all(len(column) <= 1 for column in columns):
            first.grades = [next(iter(column), None) for column in columns]
            merged_into |= dict.fromkeys(others, first)
    return [student for student in students if student not in merged_into]


def join_students(gradebooks: Sequence[Gradebook]) -> list[TermStudent]:
    """Join by ids of one kind, then of unknown kind, and by name only where ids are missing."""
    students = [
        TermStudent([grade if other == index else None for other in range(len(gradebooks))])
        for index, gradebook in enumerate(gradebooks)
        for grade in gradebook.grades
    ]
    all_kinds = (*_TYPED_KINDS, *_UNTYPED_KINDS)
    students = _merge(students, lambda each: each.list_ids(_TYPED_KINDS))
    students = _merge(students, lambda each: each.list_ids(_UNTYPED_KINDS))
    untyped = {text for student in students for _, text in student.list_ids(_UNTYPED_KINDS)}
    students = _merge(
        students, lambda each: {text for _, text in each.list_ids(all_kinds)} & untyped
    )
    names = {*student.list_names() for student in students if not student.list_ids(all_kinds)}
    students = _merge(students, lambda each: each.list_names() & names)

    name_counts = Counter(*student.list_names() for student in students)
    for student in students:
        own = [grade.student for grade in student.grades if grade]
        stable = (each.id for each in own if each.id != each.ids.get("moodle"))
        others = (each.ids[kind] for each in own for kind in all_kinds if kind in each.ids)
        student.id = next(stable, None) or next(others, own[0].id)
        student.name = next((each.name for each in own if each.name), "")
        if None in student.grades and any(name_counts[name] > 1 for name in student.list_names()):
            student.doubts = ["Another row has this name. Give each directory a roster with ids."]
    return sorted(students, key=lambda student: (student.id, student.name))
