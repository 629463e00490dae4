"""`grade`: adding a download, or one student's file, to an output directory."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
from msgspec.structs import replace

from autograder.api.directory import OutputDirectory, open_directory
from autograder.api.progress import SILENT, Progress
from autograder.api.verdicts import JudgeOptions, judge_submissions
from autograder.common.errors import InputError
from autograder.common.hashing import compute_digest
from autograder.common.text import escape_controls, format_count
from autograder.execution.jobs import make_bundle, read_stub
from autograder.grading.compute import Gradebook
from autograder.grading.decisions import Decision, MatchPerson, SelectWork, SetTime, list_active
from autograder.grading.lookup import UnknownStudentError
from autograder.grading.selection import list_code_hashes
from autograder.grading.students import Student, make_submitter_key
from autograder.grading.times import parse_time
from autograder.lms.download import Download, open_download, open_emailed_file
from autograder.lms.registry import read_roster
from autograder.model.assignment import Assignment
from autograder.model.attempts import EMAILED, Attempt, Submitter
from autograder.model.course import Course, find_course
from autograder.reports.publish import Published
from autograder.roster.identifiers import clean_id, normalize_id
from autograder.storage.intake import Intake, get_attempt_id
from autograder.storage.opening import acquire_lock
from autograder.storage.staff_files import ROSTER_FILE, StaffInputs
from autograder.storage.store import DATABASE_FILE, Run
from autograder.storage.workspace import Editor, format_now
from autograder.storage.written import read_written_keys

_BUNDLED_SUFFIX = "autograder/bundled"


@dataclass(frozen=True)
class GradeOptions:
    course: Path | None = None
    seed: str | None = None
    """By default the one that the output directory was last given, else the course's."""
    time_factor: float | None = None
    """By default the one that the output directory was last given, else the assignment's."""
    student: str | None = None
    """Whose work the path is, if it is not a download."""
    submitted: str | None = None
    replaces: bool = False
    source: str = ""
    """The download's name, if its path is temporary."""
    author: str = ""
    inputs: StaffInputs = field(default_factory=StaffInputs)
    judges: JudgeOptions = field(default_factory=JudgeOptions)


@dataclass
class _Known:
    """What is known of the class before the download is read."""

    ids: set[str] = field(default_factory=set)
    submitter: Submitter | None = None
    person_id: str = ""
    """Of the person on the roster whose work `--student` adds, if they have no other attempt."""


def _require_same_assignment(
    run: Run | None, course: Course, name: str, directory: Path, is_named: bool
) -> None:
    """Another course has other seeds and checks, and would silently change every grade."""
    if run and run.assignment.name != name:
        raise InputError(
            f"--out {directory} has the results of {run.assignment.name}. Use another directory."
        )
    roots = {run.course, str(course.root)} if run else set()
    if (
        run
        and len(roots) > 1
        and not is_named
        and not all(root.endswith(_BUNDLED_SUFFIX) for root in roots)
    ):
        raise InputError(
            f"{directory} was graded with the course in {run.course}, but the course here is "
            f"{course.root}. Give --course with the one that you mean."
        )


def _identify_student(gradebook: Gradebook, text: str, known: _Known) -> None:
    """Set whose attempt an emailed file is. With a roster, an unknown id raises InputError."""
    try:
        student = gradebook.find_grade(text).student
    except UnknownStudentError as error:
        if gradebook.facts.people:
            raise InputError(
                f"--student {error} If the student is new, add them to the roster."
            ) from None
        return
    own = [each.submitter for each in student.attempts if each.submitter.label == student.id]
    if own or not student.person:
        known.submitter = (own or [student.attempts[-1].submitter])[-1]
    else:
        labels = {each.submitter.label for each in gradebook.facts.attempts if each.lms != EMAILED}
        label = f"{student.id} (emailed)" if student.id in labels else student.id
        known.submitter = Submitter(label, student.name, student.ids)
        known.person_id = student.person.first_id


def _load_known(course: Course, name: str, directory: Path, options: GradeOptions) -> _Known:
    known, roster = _Known(), options.inputs.roster or directory / ROSTER_FILE
    if options.student is not None:
        if not (label := escape_controls(clean_id(options.student))):
            raise InputError("--student is empty. Give the student's id.")
        known.submitter = Submitter(label, ids={"any": label})
    if options.inputs.roster or roster.exists():
        known.ids = {*map(normalize_id, person.ids.values()) for person in read_roster(roster)[2]}
    if (directory / DATABASE_FILE).is_file():
        with open_directory(directory) as output:
            store = output.workspace.store
            _require_same_assignment(
                run := store.find_last_run(), course, name, directory, options.course is not None
            )
            known.ids.update(map(normalize_id, store.list_labels()))
            if run and options.student is not None:
                with output.workspace.edit(
                    StaffInputs(options.inputs.roster), is_dry_run=True
                ) as editor:
                    _identify_student(editor.load().gradebook, options.student, known)
    return known


def _find_owner(gradebook: Gradebook, attempt: Attempt) -> Student:
    students = (grade.student for grade in gradebook.grades)
    return next(
        each for each in students if get_attempt_id(attempt) in map(get_attempt_id, each.attempts)
    )


def _record_emailed_file(
    editor: Editor, attempt: Attempt, person_id: str, submitted: str | None
) -> None:
    if person_id:
        editor.record(
            [
                Decision(
                    MatchPerson(person_id),
                    make_submitter_key(attempt.submitter.label),
                    attempt.submitter.label,
                )
            ]
        )
    gradebook = editor.load().gradebook
    student = _find_owner(gradebook, attempt)
    # A file without answers, such as a PDF of proofs, only adds to the student's work.
    if attempt.has_answers:
        action = SelectWork(attempt.key, "", list_code_hashes(student))
        editor.record(
            [Decision(action, student.work_key, student.id, reason="Added with --student")]
        )
    if submitted is not None:
        time = parse_time(submitted, "--submitted", gradebook.rules.policy)
        editor.record([Decision(SetTime(attempt.key, time), student.work_key, student.id)])


def _list_moved_decisions(editor: Editor, replaced_keys: dict[str, str]) -> Iterator[Decision]:
    """Yield a copy of each decision on an attempt of release 0.1.0 that the download repeats."""
    for decision in list_active(editor.load().decisions) if replaced_keys else ():
        if (
            isinstance(action := decision.action, SelectWork | SetTime)
            and action.attempt in replaced_keys
        ):
            yield replace(decision, action=replace(action, attempt=replaced_keys[action.attempt]))


def _add_download(
    output: OutputDirectory,
    course: Course,
    assignment: Assignment,
    path: Path,
    download: Download,
    known: _Known,
    options: GradeOptions,
    progress: Progress,
) -> None:
    """Store the files and the verdicts as they come, and then the attempts and the run at once."""
    store, name = output.workspace.store, assignment.name
    last = store.find_last_run()
    _require_same_assignment(last, course, name, output.path, options.course is not None)
    # A regrade that omits an option must not change the instances or the limits.
    given_seed = last.given_seed if last and options.seed is None else options.seed
    time_factor = options.time_factor or (last.given_time_factor if last else None)
    bundle = make_bundle(course, name, (path, output.path), time_factor)
    stub = read_stub(course, assignment)
    source = escape_controls(options.source or str(path.resolve()))
    remarks = last.remarks if last and not options.replaces else {}
    run = Run(
        id=last.id + 1 if last else 1,
        course=escape_controls(str(course.root)),
        assignment=bundle.assignment,
        seed=escape_controls(given_seed or course.seed),
        given_seed=given_seed and escape_controls(given_seed),
        given_time_factor=time_factor,
        search_key=compute_digest(
            bundle.engine, assignment.definitions, assignment.is_package, stub
        ),
        engine=bundle.engine,
        written_keys=read_written_keys(course, name),
        layout=last.layout
        if last and (known.submitter or download.layout == "plain")
        else download.layout,
        remarks={key: own for key, own in (remarks | {source: download.remarks}).items() if own},
    )
    stored = {get_attempt_id(attempt): attempt for attempt in store.list_attempts()}
    intake = Intake(store, bundle.assignment, stub, run.id, source, dict(stored))
    if last and last.search_key != run.search_key:
        intake.search_stored_attempts()
    added = intake.add_download(download.attempts, options.replaces)
    labels = {attempt.submitter.label for attempt in added}
    progress.report(f"Layout: {download.layout}, {format_count(len(labels), 'student')}")

    def add_run(editor: Editor) -> None:
        store.save_attempts(
            each for key, each in intake.attempts.items() if stored.get(key) != each
        )
        store.add_run(run)

    def commit_run(is_dry_run: bool) -> None:
        with output.workspace.edit(options.inputs, options.author, is_dry_run, add_run) as editor:
            editor.record(_list_moved_decisions(editor, intake.replaced_keys))
            if known.submitter:
                _record_emailed_file(editor, added[0], known.person_id, options.submitted)

    # A mistake in the roster or the policy should not wait for grading.
    commit_run(is_dry_run=True)
    attempts = (attempt for attempt in intake.attempts.values() if not attempt.is_dropped)
    submissions = dict.fromkeys(
        each.submission for attempt in attempts for each in attempt.candidates
    )
    suite = judge_submissions(store, bundle, run.seed, submissions, options.judges, progress)
    progress.report(f"Confinement: {suite.confinement}")
    with store.database.open_transaction():
        run.bundle = store.add_file(msgspec.msgpack.encode(suite.bundle))
        run.stub = store.add_submission(stub)
    run.checks, run.question_keys = suite.checks, suite.question_keys
    run.confinement, run.finished_at = suite.confinement, format_now()
    commit_run(is_dry_run=False)


def grade_submissions(
    name: str,
    path: Path,
    directory: Path,
    options: GradeOptions | None = None,
    progress: Progress = SILENT,
) -> Published:
    """Add the submissions at `path` to `directory`, and write its files. Raises InputError."""
    options = options or GradeOptions()
    if directory.resolve() == path.resolve():
        raise InputError(f"--out {directory} is the directory of submissions. Use another.")
    if options.student is not None and options.replaces:
        raise InputError(
            "--replace with --student would drop the rest of the class. Give only one."
        )
    if options.student is None and options.submitted is not None:
        raise InputError("--submitted needs --student.")
    course = find_course(options.course)
    known = _load_known(course, name, directory, options)
    assignment = course.read_assignment(name)
    progress.report(f"Course: {course.root}")
    opened: AbstractContextManager[Download] = (
        open_emailed_file(path, known.submitter)
        if known.submitter
        else open_download(path, assignment, known.ids, directory)
    )
    waiting = f"Another `grade` is using {directory}. Waiting for it to finish."
    with (
        opened as download,
        open_directory(directory, create=True) as output,
        acquire_lock(directory, "grade", lambda: progress.report(waiting)),
    ):
        _add_download(output, course, assignment, path, download, known, options, progress)
        return output.publisher.publish(keeps_history=True)
