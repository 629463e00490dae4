"""`report`, `export` and `term`: the grades as files."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from autograder.api.directory import OutputDirectory, open_directory
from autograder.common.errors import InputError
from autograder.common.files import write_atomic
from autograder.common.settings import read_toml
from autograder.grading.compute import Gradebook
from autograder.grading.grade import Grade
from autograder.grading.term import TermPolicy, TermRow, compute_term
from autograder.lms.gradebook import ID_ONLY, FilledGradebook, Score, fill_gradebook
from autograder.model.attempts import EMAILED, Submitter
from autograder.reports.publish import GRADES_FILE, INDEX_FILE, Published
from autograder.reports.tables import format_term
from autograder.storage.staff_files import StaffInputs
from autograder.storage.store import STAFF_DIRECTORY


def apply_inputs(output: OutputDirectory, inputs: StaffInputs, author: str = "") -> Published:
    """Apply a roster, a policy or overrides, and write the files again. Raises InputError."""
    with output.workspace.edit(inputs, author):
        pass
    return output.publisher.publish(keeps_history=True)


def require_replaceable(
    path: Path, directories: Sequence[Path], inputs: Sequence[Path] = ()
) -> None:
    """Raise InputError if `path` is one of `inputs`, or belongs to an output directory."""
    own = [
        (each / name).resolve()
        for each in directories
        for name in (GRADES_FILE, INDEX_FILE, STAFF_DIRECTORY)
    ]
    if any(path.resolve().is_relative_to(each) for each in (*own, *map(Path.resolve, inputs))):
        raise InputError(f"--out would overwrite {path}, which is still needed. Use another name.")


def _to_score(grade: Grade, has_roster: bool) -> Score:
    student = grade.student
    submitter, source = Submitter(student.id, student.name, student.ids), ID_ONLY
    if student.person:
        source = "roster"
        if not student.ids and student.attempts and not student.group:
            submitter = replace(submitter, ids=student.attempts[-1].submitter.ids)
    elif not student.is_matched_by_staff:
        attempt = max(student.attempts, key=lambda each: each.lms != EMAILED)
        submitter = replace(attempt.submitter, label=student.id)
        # A submitter whom the roster's names did not match must not match the gradebook's.
        source = (
            attempt.lms
            if not has_roster or (student.match and student.match.is_namesake)
            else ID_ONLY
        )
    return Score(submitter, source, grade.status, grade.score)


def export_gradebook(
    output: OutputDirectory, path: Path, column: str | None = None, scale: bool = False
) -> FilledGradebook:
    """Return the LMS's gradebook at `path` with the scores filled in. Raises InputError."""
    store, gradebook = output.workspace.store, output.workspace.load().gradebook
    scores = [_to_score(grade, bool(gradebook.facts.people)) for grade in gradebook.grades]
    exported, rules = store.list_exported_cells(), gradebook.rules
    filled = fill_gradebook(
        path, rules.assignment, scores, rules.max_points, exported, column, scale
    )
    store.add_exported_cells(filled.written)
    output.publish_change()
    return filled


def name_columns(gradebooks: Mapping[Path, Gradebook]) -> dict[str, Gradebook]:
    """Name each column after its assignment, or after its directory if two have one assignment."""
    options = [
        [book.facts.assignment.name, path.resolve().name, str(path)]
        for path, book in gradebooks.items()
    ]
    counts = Counter(*enumerate(names) for names in options)
    names = (
        next(name for rank, name in enumerate(own) if counts[rank, name] == 1) for own in options
    )
    return dict(zip(names, gradebooks.values(), strict=True))


def read_term_policy(path: Path | None) -> TermPolicy:
    return read_toml(path, TermPolicy) if path else TermPolicy()


def require_distinct(directories: Sequence[Path]) -> None:
    for path, count in Counter(map(Path.resolve, directories)).items():
        if count > 1:
            raise InputError(f"{path} is given twice.")


def write_term(
    directories: Sequence[Path], path: Path, policy_path: Path | None = None
) -> list[TermRow]:
    """Write one row for each student to `path`, and return the rows. Raises InputError."""
    require_distinct(directories)
    require_replaceable(path, directories, [policy_path] if policy_path else [])
    policy, gradebooks = read_term_policy(policy_path), {}
    for directory in directories:
        with open_directory(directory) as output:
            gradebooks[directory] = output.workspace.load().gradebook
    columns = name_columns(gradebooks)
    rows = compute_term(columns, policy)
    write_atomic(path, format_term(list(columns), rows), durable=True)
    return rows
