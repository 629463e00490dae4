"""The review items that ask whose work a submission is."""

from collections.abc import Iterator

from msgspec.structs import replace

from autograder.grading.decisions import (
    Decision,
    MatchPerson,
    ShareWork,
)
from autograder.grading.review import ACCEPT, ItemKind, Option, ReviewItem
from autograder.grading.students import Student, list_person_keys, make_submitter_key


def list_identity_items(student: Student) -> Iterator[ReviewItem]:
    if student.match and student.match.suggestions:
        subject = make_submitter_key(student.id)
        options = [
            Option(
                f"It is {person.label}",
                ("--match", person.first_id),
                [Decision(MatchPerson(person.first_id), subject)],
            )
            for person in student.match.suggestions
        ]
        nobody = Option("It is nobody on the roster", ACCEPT, [Decision(MatchPerson(""), subject)])
        evidence = [
            f"{f'{student.id} {student.name}'.strip()} is not matched: {student.match.reason}."
        ]
        yield ReviewItem(ItemKind.UNMATCHED, student.id, evidence, [nobody, *options])
    if (share := student.unconfirmed_share) and student.person:
        subject = list_person_keys(student.person)[0]
        yield ReviewItem(
            ItemKind.UPGRADE,
            student.id,
            [
                f"It gave the work of {share.label} to all of the group {share.group}, "
                "as nobody else submitted."
            ],
            [
                Option(
                    "The work is shared",
                    ACCEPT,
                    [Decision(replace(share, is_confirmed=True), subject)],
                ),
                Option(
                    "The work is not shared",
                    ("--reject",),
                    [Decision(ShareWork("", share.group, True), subject)],
                ),
            ],
        )
