"""`compute_grades`: a class's grades and review items."""

import dataclasses
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from autograder.grading.decisions import Decision, MatchPerson, Override, ShareWork, list_active
from autograder.grading.facts import Facts
from autograder.grading.grade import Grade
from autograder.grading.grader import StudentGrader
from autograder.grading.lookup import StudentIndex, UnknownStudentError
from autograder.grading.policy import Policy
from autograder.grading.review import ItemKind, ReviewItem
from autograder.grading.rules import Rules, build_rules
from autograder.grading.students import Roster, Student, build_roster
from autograder.model.attempts import Status
from autograder.roster.identifiers import normalize_id


@dataclass(eq=False)
class _Class:
    """What does not depend on decisions about single students' points."""

    roster: Roster
    index: StudentIndex
    extensions: dict[Student, datetime]
    unknown_extensions: list[UnknownStudentError]
    matches: list[Decision]


@dataclass(eq=False)
class Gradebook:
    facts: Facts
    rules: Rules
    grades: list[Grade]
    remarks: list[str]
    _class: _Class
    _class_decisions: list[Decision]
    _computed: dict[Student, Grade]

    @property
    def index(self) -> StudentIndex:
        return self._class.index

    @property
    def unknown_extensions(self) -> list[UnknownStudentError]:
        """An error for each extension in the policy that names nobody."""
        return self._class.unknown_extensions

    @cached_property
    def items(self) -> list[ReviewItem]:
        """One of each question. A group's members share those about their work."""
        distinct: dict[object, ReviewItem] = {}
        for item in (*grade.items for grade in self.grades):
            distinct.setdefault((item.kind, *item.options[0].decisions), item)
        return list(distinct.values())

    @cached_property
    def by_id(self) -> dict[str, Grade]:
        return {grade.student.id: grade for grade in self.grades}

    def get_grade(self, student: Student) -> Grade:
        return self.by_id.get(student.id) or self._computed[student]

    def find_grade(self, student: str) -> Grade:
        """Return the grade for an id or a name, or of a group's first member. Raises InputError."""
        return self.get_grade(self.index.find_students(student)[0][0])

    def compute_group_grade(self, grade: Grade) -> Grade:
        """Return the grade of shared work, without anything that concerns one member alone."""
        student = dataclasses.replace(grade.student, id=grade.student.group, name="")
        decisions = [each for each in grade.decisions if each.subject in student.shared_keys]
        return StudentGrader(student, decisions, self.facts, self.rules, None).compute_grade()


def _build_class(facts: Facts, matches: list[Decision], policy: Policy) -> _Class:
    roster = build_roster(facts, matches, policy)
    result = _Class(roster, StudentIndex(roster.students), {}, [], matches)
    for name, due in policy.extensions.items():
        try:
            students = result.index.find_students(name)[0]
        except UnknownStudentError as error:
            result.unknown_extensions += (
                [] if normalize_id(name) in facts.dropped_labels else [error]
            )
        else:
            for student in students:
                result.extensions[student] = max(
                    policy.to_utc(due), result.extensions.get(student) or policy.to_utc(due)
                )
    return result


def _settle_namesakes(grades: list[Grade], extensions: dict[Student, datetime]) -> list[Grade]:
    """Ask nothing about namesakes who all submitted, and who all get the same score."""
    groups = defaultdict(list)
    for grade in grades:
        if (match := grade.student.match) and match.is_namesake:
            groups[tuple(person.key for person in match.suggestions)].append(grade)
    if not groups:
        return grades
    absent = {g.student.person.key: g for g in grades if g.student.claimed_by and g.student.person}
    replaced: dict[Grade, Grade | None] = {}
    for keys, group in groups.items():
        people = [absent[key] for key in keys if key in absent]
        has_own_terms = any(
            g.decisions
            or g.student in extensions
            or (g.student.person and (g.student.person.submitted or g.student.person.extension))
            for g in people
        )
        is_only_item = all(
            [item.kind for item in grade.items] == [ItemKind.UNMATCHED] for grade in group
        )
        scores = {grade.provisional_score for grade in group}
        if (
            len(keys) == len(group) == len(people)
            and is_only_item
            and len(scores) == 1
            and not has_own_terms
            and None not in scores
        ):
            replaced |= dict.fromkeys(people)
            for grade in group:
                replaced[grade] = dataclasses.replace(
                    grade,
                    status=Status.GRADED,
                    score=grade.provisional_score,
                    provisional_score=None,
                    items=[],
                )
    return [new for grade in grades if (new := replaced.get(grade, grade))]


def compute_grades(
    facts: Facts, decisions: Sequence[Decision], policy: Policy, previous: Gradebook | None = None
) -> Gradebook:
    """Return the grades and the review items. Raises InputError if the policy does not fit.

    `previous` only saves time: its grades are reused where none of their inputs has changed.
    """
    by_subject: dict[str, list[Decision]] = defaultdict(list)
    matches = []
    for decision in list_active(decisions):
        by_subject[decision.subject].append(decision)
        matches += [decision] if isinstance(decision.action, MatchPerson | ShareWork) else []
    class_decisions = by_subject.pop("", [])
    is_same_class = (
        previous
        and previous.facts is facts
        and previous.rules.policy == policy
        and previous._class.matches == matches
    )
    known = previous._class if previous and is_same_class else _build_class(facts, matches, policy)
    is_reusable = previous and is_same_class and previous._class_decisions == class_decisions
    rules = (
        previous.rules if previous and is_reusable else build_rules(facts, class_decisions, policy)
    )

    computed, unused = {}, set(by_subject)
    for student in known.roster.students:
        own: list[Decision] = []
        # A member's own decisions come last, and take precedence.
        for keys in (student.shared_keys, student.personal_keys):
            own += sorted(
                (*by_subject[key] for key in keys if key in by_subject), key=lambda d: d.id
            )
            unused.difference_update(keys)
        grade = previous._computed[student] if previous and is_reusable else None
        if grade is None or grade.decisions != own:
            grade = StudentGrader(
                student, own, facts, rules, known.extensions.get(student)
            ).compute_grade()
        computed[student] = grade

    remarks = [
        *known.roster.remarks,
        *(
            f"An extension in the policy does not apply: {each}"
            for each in known.unknown_extensions
        ),
    ]
    remarks += [
        f"{subject.rpartition(':')[2]} is not in the download or the roster, "
        "so an override does not apply."
        for subject in sorted(unused)
        if any(isinstance(each.action, Override) for each in by_subject[subject])
    ]
    grades = _settle_namesakes(list(computed.values()), known.extensions)
    return Gradebook(facts, rules, grades, remarks, known, class_decisions, computed)
