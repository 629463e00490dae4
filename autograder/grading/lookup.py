"""Finding the student whom staff mean by an id, a name or a group's name."""

from collections import defaultdict
from collections.abc import Sequence

from autograder.common.errors import InputError
from autograder.common.text import format_choices
from autograder.grading.students import Student
from autograder.roster.identifiers import normalize_id


class UnknownStudentError(InputError):
    pass


class StudentIndex:
    def __init__(self, students: Sequence[Student]) -> None:
        self._by_own_id = {student.id: student for student in students}
        self._by_label: dict[str, dict[str, Student]] = defaultdict(dict)
        self._by_group: dict[str, dict[str, Student]] = defaultdict(dict)
        for student in students:
            submitters = [attempt.submitter for attempt in student.attempts]
            download = {*(each.label, each.name) for each in submitters}
            personal = {student.id, student.name, *student.ids.values()}
            for label in filter(None, personal if student.partners else personal | download):
                self._by_label[normalize_id(label)][student.id] = student
            for label in filter(None, {student.group, *download} if student.partners else ()):
                self._by_group[normalize_id(label)][student.id] = student

    def find_students(self, text: str, is_own_id: bool = True) -> tuple[list[Student], bool]:
        """Return one student or a group's members, and whether they are a group.

        With `is_own_id`, the `student` column of grades.csv wins over other ids. Raises InputError.
        """
        members = self._by_group.get(normalize_id(text), {})
        found = self._by_label.get(normalize_id(text), {})
        if is_own_id and text in self._by_own_id:
            found = {text: self._by_own_id[text]}
        if members and not found:
            return list(members.values()), True
        if not found:
            suggestion = format_choices(text, self._by_own_id).partition("The choices")[0]
            raise UnknownStudentError(
                f"{text!r} is not in the download or the roster. {suggestion}"
                "Use the student column of grades.csv."
            )
        if len(found) > 1:
            raise InputError(
                f"{text!r} could be {' or '.join(found)}. Use the student column of grades.csv."
            )
        (student,) = found.values()
        if members and student.id not in members and not is_own_id:
            # Moodle numbers groups and participants alike.
            group = next(iter(members.values())).group
            raise InputError(
                f"{text!r} could be {student.name or student.id} or the group {group}. Use a name."
            )
        return [student], False
