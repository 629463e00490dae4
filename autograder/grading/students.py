"""Joining attempts and the roster into students, which are the rows of grades.csv."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from autograder.common.errors import InputError
from autograder.common.text import format_choices
from autograder.grading.decisions import Decision, MatchPerson, ShareWork, list_actions
from autograder.grading.facts import Facts
from autograder.grading.policy import Policy
from autograder.lms.registry import PLAIN, get_lms
from autograder.model.attempts import EMAILED, Attempt, Submitter
from autograder.roster.directory import Directory
from autograder.roster.identifiers import normalize_group
from autograder.roster.matching import Match, add_near_misses, have_different_names, match_download
from autograder.roster.people import Person
from autograder.roster.sheets import normalize_heading


def make_submitter_key(label: str) -> str:
    return f"submitter:{label}"


def list_person_keys(person: Person) -> list[str]:
    keys = [f"person:{kind}:{text.casefold()}" for kind, text in person.ids.items()]
    return keys or [f"person:name:{person.name.casefold()}"]


@dataclass(eq=False)
class Student:
    id: str
    name: str
    ids: dict[str, str]
    attempts: list[Attempt] = field(default_factory=list)
    """Oldest first. For a group's member, those of the whole group."""
    person: Person | None = None
    personal_keys: list[str] = field(default_factory=list)
    """The subjects of decisions about this student alone. New decisions use the first."""
    shared_keys: list[str] = field(default_factory=list)
    """The subjects of decisions about work that the student shares."""
    group: str = ""
    partners: list[Person] = field(default_factory=list)
    """The group's members, including this one."""
    match: Match | None = None
    """Set for a submitter who is not matched to the roster, and whom staff have not settled."""
    claimed_by: list[str] = field(default_factory=list)
    """For a person without a submission: the unmatched submitters who may be this person."""
    unconfirmed_share: ShareWork | None = None
    is_matched_by_staff: bool = False

    @property
    def key(self) -> str:
        return self.personal_keys[0]

    @property
    def work_key(self) -> str:
        """The subject of a new decision about the work, such as which file is graded."""
        return (self.shared_keys or self.personal_keys)[0]


@dataclass
class Roster:
    students: list[Student]
    remarks: list[str]


def _sort_attempts(attempts: Sequence[Attempt]) -> list[Attempt]:
    """Return the distinct attempts, oldest first, and those that staff added last."""
    if len(attempts) == 1:
        return list(attempts)
    ordered = [each for each in attempts if each.lms != EMAILED]
    has_order = len({each.lms for each in ordered}) == 1 and all(each.sort_key for each in ordered)
    return sorted(
        attempts,
        key=lambda each: (
            each.lms == EMAILED,
            each.sort_key if has_order else "",
            each.last_download,
            len(each.return_path),
            each.submitter.label,
            each.key,
        ),
    )


def _find_group_column(facts: Facts, policy: Policy) -> str:
    heading = normalize_heading(policy.group_column)
    known = {*person.cells for person in facts.people}
    if heading and facts.people and heading not in known:
        choices = format_choices(heading, sorted(known))
        raise InputError(f"group_column {policy.group_column!r} is not in the roster. {choices}")
    return heading


class _Builder:
    def __init__(self, facts: Facts, decisions: Sequence[Decision], policy: Policy) -> None:
        self._decisions, self._group_column = decisions, _find_group_column(facts, policy)
        self._directory = Directory(facts.people, self._group_column)
        self._attempts: dict[str, list[Attempt]] = defaultdict(list)
        for attempt in facts.attempts:
            self._attempts[attempt.submitter.label].append(attempt)
        # Of a label's attempts, the LMS's latest describes the submitter best.
        self._latest = {
            label: max(
                own,
                key=lambda a: (
                    a.lms not in (EMAILED, PLAIN.name),
                    bool(a.submitter.name),
                    a.sort_key,
                    a.key,
                ),
            )
            for label, own in sorted(self._attempts.items())
        }
        self._staff_matches = {
            label: action.person_id
            for decision, action in list_actions(decisions, MatchPerson)
            if (label := decision.subject.removeprefix(make_submitter_key(""))) in self._attempts
        }
        layouts = Counter(attempt.lms for attempt in self._latest.values())
        self._id_kind = get_lms(max(sorted(layouts), key=layouts.__getitem__, default="")).id_kind
        self.remarks: list[str] = []

    def _match_submitters(self) -> dict[str, Match]:
        by_lms: dict[str, list[Submitter]] = defaultdict(list)
        for attempt in self._latest.values():
            by_lms[attempt.lms].append(attempt.submitter)
        matches: dict[str, Match] = {}
        for lms, submitters in by_lms.items():
            matches |= match_download(submitters, self._directory, get_lms(lms).family_name_first)
        for label, person_id in self._staff_matches.items():
            people = find_people(self._directory, person_id)
            matches[label] = Match(people if len(people) == 1 else [])
        open_submitters = [
            a.submitter for label, a in self._latest.items() if label not in self._staff_matches
        ]
        add_near_misses(open_submitters, matches, self._directory)
        return matches

    def _list_attempts(self, labels: Sequence[str]) -> list[Attempt]:
        return _sort_attempts([*self._attempts[label] for label in labels])

    def _choose_label(self, labels: Sequence[str]) -> str:
        return min(
            labels,
            key=lambda label: (
                label in self._staff_matches,
                self._latest[label].lms in (EMAILED, PLAIN.name),
                label,
            ),
        )

    def _create_unmatched(self, labels: list[str], match: Match) -> Student:
        label = self._choose_label(labels)
        submitter, attempts = self._latest[label].submitter, self._list_attempts(labels)
        person_id = self._staff_matches.get(label)
        student = Student(
            label, submitter.name, {"any": person_id} if person_id else submitter.ids, attempts
        )
        student.personal_keys = list(map(make_submitter_key, dict.fromkeys([label, *labels])))
        student.is_matched_by_staff = any(each in self._staff_matches for each in labels)
        if self._directory.people and label not in self._staff_matches:
            student.match = match
        return student

    def _create_member(
        self, person: Person, labels: list[str], group: str, partners: list[Person]
    ) -> Student:
        own_id = person.ids.get(self._id_kind) or person.first_id
        student = Student(own_id, person.name, person.ids, self._list_attempts(labels), person)
        student.personal_keys = list_person_keys(person)
        submitter_keys = list(map(make_submitter_key, labels))
        student.is_matched_by_staff = any(each in self._staff_matches for each in labels)
        if group:
            student.group, student.partners = group, partners
            student.shared_keys = [f"group:{normalize_group(group)}", *submitter_keys]
        elif labels:
            submitter = self._latest[label := self._choose_label(labels)].submitter
            student.id, student.name = label, person.name or submitter.name
            typed = {kind: text for kind, text in submitter.ids.items() if kind != "any"}
            student.ids = (typed if label not in self._staff_matches else {}) | person.ids
            student.personal_keys = list(
                dict.fromkeys([make_submitter_key(label), *submitter_keys, *student.personal_keys])
            )
            if "canvas" in submitter.ids and have_different_names(submitter, person):
                self.remarks.append(
                    f"{submitter.name} has the id of {person.label}, "
                    "and may be a group whose other "
                    "members are unknown. If so, set group_column in the policy."
                )
        return student

    def _create_members(self, matches: dict[str, Match]) -> list[Student]:
        labels: dict[str, list[str]] = defaultdict(list)
        groups: dict[str, tuple[str, list[Person]]] = {}
        for label, match in sorted(matches.items()):
            people, group = match.people, match.group
            if people and (own_group := people[0].cells.get(self._group_column, "")) and not group:
                members = self._directory.groups.get(normalize_group(own_group), [])
                people, group = (members, own_group) if len(members) > 1 else (people, "")
            for person in people:
                labels[person.key].append(label)
                if group:
                    groups[person.key] = people[0].cells.get(self._group_column) or group, people
        shares = {d.subject: action for d, action in list_actions(self._decisions, ShareWork)}
        students = []
        for key, person in self._directory.people.items():
            share = (
                next((shares[k] for k in list_person_keys(person) if k in shares), None)
                if shares
                else None
            )
            if (
                share
                and share.label in self._attempts
                and key not in groups
                and set(labels[key]) <= {share.label}
            ):
                student = self._create_member(person, [share.label], share.group, [person])
                is_submitter = bool(labels[key])
                student.unconfirmed_share = None if share.is_confirmed or is_submitter else share
                matches[share.label] = Match([person])
            else:
                student = self._create_member(person, labels[key], *groups.get(key, ("", [])))
            students.append(student)
        return students

    def build(self) -> list[Student]:
        matches = (
            self._match_submitters()
            if self._directory.people
            else dict.fromkeys(self._latest, Match())
        )
        students = self._create_members(matches)
        merged = defaultdict(list)
        for label in self._latest:
            if not matches[label].people:
                target = self._staff_matches.get(label, "")
                merged[target if target in self._attempts else label].append(label)
        absent = {each.person.key: each for each in students if each.person and not each.attempts}
        for label, labels in merged.items():
            students.append(student := self._create_unmatched(labels, matches[label]))
            for person in student.match.suggestions if student.match else ():
                if person.key in absent:
                    absent[person.key].claimed_by.append(student.id)
            if student.match and not student.match.suggestions:
                self.remarks.append(f"{f'{label} {student.name}'.strip()} is not on the roster.")
        for student in students:
            if student.attempts and (team := student.attempts[-1].team) and not student.group:
                student.group, student.shared_keys = team, [f"team:{team}"]
        return students


def find_people(directory: Directory, person_id: str) -> list[Person]:
    """Return the people whom staff may mean by an id of any kind, or by a name."""
    by_id = directory.find_by_id("any", person_id) or directory.find_by_id("moodle", person_id)
    return by_id or directory.find_similar(person_id)


def build_roster(facts: Facts, decisions: Sequence[Decision], policy: Policy) -> Roster:
    """Return a student for each person and each unmatched submitter, sorted by a unique id."""
    builder = _Builder(facts, decisions, policy)
    students, taken = builder.build(), Counter[str]()
    # An id that the download gives to one person keeps meaning that person.
    for student in sorted(students, key=lambda s: (not s.key.startswith("submitter:"), s.key)):
        taken[student.id] += 1
        if taken[student.id] > 1:
            student.id = f"{student.id}~{taken[student.id]}"
    return Roster(sorted(students, key=lambda student: student.id), builder.remarks)
