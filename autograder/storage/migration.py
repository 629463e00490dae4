"""Upgrading format 1 of results.sqlite, which release 0.1.0 wrote as one key-value table.

Format 1 kept only the file that was graded, and recomputed matches and groups by heuristics. Each
score that rested on one of them becomes a review item, with that score as provisional.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from autograder.common.errors import InputError
from autograder.common.hashing import compute_digest
from autograder.common.text import format_points
from autograder.grading.compute import Gradebook
from autograder.grading.decisions import TOTAL, Decision, Override, PreviousScore, ShareWork
from autograder.grading.lookup import UnknownStudentError
from autograder.grading.policy import Policy
from autograder.grading.requests import set_points
from autograder.grading.students import Student, list_person_keys, make_submitter_key
from autograder.lms.moodle import format_return_path
from autograder.model.assignment import Assignment
from autograder.model.attempts import Attempt, Candidate, Status, Submission, Submitter
from autograder.model.checks import Check, Judgement
from autograder.model.points import to_hundredths
from autograder.roster.identifiers import normalize_group
from autograder.roster.sheets import parse_number
from autograder.storage.override_sheets import read_override_rows
from autograder.storage.staff_files import OVERRIDES_FILE, POLICY_FILE, hash_file, read_policy
from autograder.storage.store import HISTORY_DIRECTORY, Run, Store
from autograder.storage.verdicts import VerdictCache
from autograder.storage.workspace import Editor
from autograder.submissions.sources import compute_code_hash

BACKUP_FILE = f"{HISTORY_DIRECTORY}/results-format-1.sqlite"

_GROUP_HEADINGS = ("group", "groupname", "team")
_CHOSEN_FILE = re.compile(r"Graded .+, and not .+")
_UNREAD_FILE = re.compile(r".+ (cannot be read|was not (read|opened)).*")

type _Standings = dict[str, tuple[str, int | None]]


class _Entry(Struct):
    student: str
    name: str = ""
    ids: dict[str, str] = {}
    when: str = ""
    late: bool = False
    notes: list[str] = []
    status: str = ""
    submission: str = ""


class _Run(Struct):
    assignment: Assignment
    course: str
    seed: str
    bundle: str
    engine: str
    confinement: str
    checks: list[Check]
    layout: str
    entries: list[_Entry]
    strays: list[str]


def _read_record(store: Store, kind: str, key: str) -> bytes:
    """Return MessagePack's nil if there is no such record."""
    rows = store.database.execute("SELECT value FROM records WHERE kind = ? AND key = ?", kind, key)
    return bytes(rows[0][0]) if rows else msgspec.msgpack.encode(None)


def _find_record[T](store: Store, kind: str, key: str, schema: type[T]) -> T | None:
    value = msgspec.msgpack.decode(_read_record(store, kind, key))
    return None if value is None else msgspec.convert(value, schema)


def _convert_entry(store: Store, run: _Run, entry: _Entry, verdicts: VerdictCache) -> Attempt:
    ids = dict(entry.ids)
    prefix = entry.student.removesuffix(ids.pop("clone", entry.student))
    suffixes = tuple(entry.student[dash.end() :] for dash in re.finditer("-", prefix))
    attempt = Attempt(
        key=compute_digest(entry),
        lms=run.layout,
        submitter=Submitter(entry.student, entry.name, ids, suffixes),
        submitted_at=entry.when,
        sort_key=entry.when,
        is_late=entry.late if run.layout == "Canvas" else None,
        status=Status(entry.status) if entry.status else None,
        notes=entry.notes,
        return_path=format_return_path(entry.name, ids["moodle"]) if "moodle" in ids else "",
    )
    if submission := _find_record(store, "submission", entry.submission, Submission):
        digest = store.add_submission(submission)
        key = f"{run.bundle}/{entry.submission}/{run.seed}"
        store.add_attempt_files(attempt.key, submission.files)
        attempt.candidates = [Candidate(submission.main, digest, compute_code_hash(submission))]
        judgement = _find_record(store, "judgement", key, Judgement) or _find_record(
            store, "fault", key, Judgement
        )
        if judgement:
            verdicts.save_judgement(digest, judgement, run.assignment.question_names)
        has_no_pass = not judgement or not any(each.passed for each in judgement.verdicts.values())
        attempt.doubts = [
            note
            for note in entry.notes
            if _CHOSEN_FILE.fullmatch(note) or (has_no_pass and note.startswith("Took the attempt"))
        ]
        attempt.unread = [note for note in entry.notes if _UNREAD_FILE.fullmatch(note)]
        attempt.notes = [
            n for n in entry.notes if n not in attempt.unread and "; the expected name is" not in n
        ]
    return attempt


def _convert_run(store: Store, old: _Run) -> None:
    names = old.assignment.question_names
    keys = {name: compute_digest(old.bundle, old.seed, name) for name in names}
    verdicts = VerdictCache(store.database, old.checks, keys)
    attempts = [_convert_entry(store, old, entry, verdicts) for entry in old.entries]
    # Overrides and extensions may still name the students of earlier downloads.
    labels = set(_find_record(store, "folder", "labels", list[str]) or ()) - {
        e.student for e in old.entries
    }
    attempts += [
        Attempt(lms=old.layout, submitter=Submitter(label), is_dropped=True) for label in labels
    ]
    store.save_attempts(attempts)
    seed, time_factor = _find_record(
        store, "folder", "options", tuple[str | None, float | None]
    ) or (None, None)
    strays = [f"{path} belongs to no student, and was left out." for path in old.strays]
    run = Run(
        id=0,
        course=old.course,
        assignment=old.assignment,
        seed=old.seed,
        given_seed=seed,
        given_time_factor=time_factor,
        bundle=store.add_file(_read_record(store, "bundle", old.bundle)),
        engine=old.engine,
        confinement=old.confinement,
        checks=old.checks,
        question_keys=keys,
        layout=old.layout,
        remarks={"": strays},
    )
    store.add_run(run)


def _list_shares(gradebook: Gradebook, standings: _Standings) -> Iterator[Decision]:
    """Release 0.1.0 shared work by a Group column. Work that names its group was no guess."""
    students = [grade.student for grade in gradebook.grades]
    groups = defaultdict[str, list[Student]](list)
    for student in students:
        cells = student.person.cells if student.person and not student.group else {}
        if group := next((cells[heading] for heading in _GROUP_HEADINGS if heading in cells), ""):
            groups[group].append(student)
    submitters = {
        normalize_group(s.attempts[-1].submitter.name or s.id): s for s in students if s.attempts
    }
    for group, members in groups.items():
        named = submitters.get(normalize_group(group))
        owners = [named] if named else [member for member in members if member.attempts]
        sharers = [
            member
            for member in members
            if not member.attempts
            and standings.get(member.id, (Status.MISSING,))[0]
            not in (Status.MISSING, Status.AMBIGUOUS)
        ]
        if len(owners) == 1 and sharers:
            action = ShareWork(owners[0].attempts[-1].submitter.label, group, named is not None)
            for member in members:
                if member.person and (member in sharers or member is owners[0]):
                    yield Decision(action, list_person_keys(member.person)[0], member.id)


def _list_overrides(store: Store, gradebook: Gradebook) -> Iterator[Decision]:
    path = store.directory / OVERRIDES_FILE
    for row in read_override_rows(path, gradebook.rules.part_limits) if path.exists() else ():
        try:
            (decision,) = set_points(
                gradebook, row.student, row.part, row.points.lstrip("+"), is_own_id=row.is_own_id
            )
        except UnknownStudentError:
            action = Override(row.part or TOTAL, to_hundredths(parse_number(row.points) or 0))
            decision = Decision(action, make_submitter_key(row.student))
        except InputError as error:
            raise InputError(f"{row.location}: {error}") from None
        # A signed total was a guess. Without a basis, it is reviewed as an override of other work.
        basis = "unknown" if row.points.startswith("+") and not row.part else decision.basis
        yield replace(
            decision, student=row.student, basis=basis, reason=row.reason, source=OVERRIDES_FILE
        )


def _list_previous_scores(gradebook: Gradebook, standings: _Standings) -> Iterator[Decision]:
    for grade in gradebook.grades:
        points = standings.get(grade.student.id, ("", None))[1]
        if points is not None and points not in (grade.score, grade.provisional_score):
            yield Decision(PreviousScore(points), grade.student.key, grade.student.id)


def migrate_format_1(store: Store) -> None:
    """Convert the database inside the caller's transaction, after a backup. Raises InputError."""
    store.database.write_backup(store.directory / BACKUP_FILE)
    store.create_tables()
    if old := _find_record(store, "folder", "run", _Run):
        _convert_run(store, old)
        standings = (
            _find_record(store, "folder", "standings", dict[str, tuple[str, int | None]]) or {}
        )
        policy_path = store.directory / POLICY_FILE
        policy = read_policy(policy_path) if policy_path.exists() else Policy()
        editor = Editor(store, None, policy, "release 0.1.0")
        editor.import_roster(None)
        editor.record(_list_shares(editor.load().gradebook, standings))
        editor.record(_list_overrides(store, editor.load().gradebook))
        editor.record(_list_previous_scores(editor.load().gradebook, standings))
        store.update_mapping(
            "staff_files", {OVERRIDES_FILE: hash_file(store.directory / OVERRIDES_FILE)}
        )
        store.update_mapping(
            "standings",
            {
                each: status if points is None else format_points(points)
                for each, (status, points) in standings.items()
            },
        )
        stamps = _find_record(store, "folder", "stamps", dict[str, str]) or {}
        store.update_mapping("pages", dict.fromkeys(stamps, ""))
    store.database.execute("DROP TABLE records")
