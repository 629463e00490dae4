"""Finding every file of an upload that could be the one to grade.

Names only order the candidates. If two of them score differently, staff choose.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from autograder.common.files import is_ignored_file
from autograder.model.assignment import Assignment
from autograder.model.attempts import Status, Submission
from autograder.submissions.definitions import DefinitionFinder
from autograder.submissions.packing import pack_module, pack_package
from autograder.submissions.sources import (
    CODE_LIMIT,
    UngradableError,
    has_expected_name,
    is_code_file,
    is_notebook,
    read_code,
    strip_copy_number,
)

CANDIDATE_LIMIT = 12
"""Distinct files with answers in one attempt. Each is graded."""

_ANALYSED_FILE_LIMIT = 200
_BACKUP_NAME = re.compile(
    r"(?<![A-Za-z])(?i:old|backup|bak|archive|draft|prev(ious)?|original|te?mp|build|starter"
    r"|template|test|scratch)s?(?![a-z])"
)
_IMPORT = re.compile(
    r"^[ \t]*(?:from[ \t]+([\w.]+)[ \t]+import\b|import\b|(%run\b|exec\(|get_ipython.*'run'))"
    r"([ \t]*\([^()]*|[^#\n]*)",
    re.M,
)
_NON_CODE_PREFIXES = ("#", "%", "!", "get_ipython()")


@dataclass
class PackedCandidate:
    path: str
    submission: Submission
    has_answers: bool
    is_code_file: bool = True


@dataclass
class SearchResult:
    candidates: list[PackedCandidate]
    """The likeliest first. There is at least one."""
    unread: list[str]
    """Why source files could not be read."""
    notes: list[str]


@dataclass(eq=False)
class _SourceFile:
    path: str
    code: str
    has_expected_name: bool
    definitions: dict[str, bool]
    """The assignment's names that it defines, and whether each is more than a stub."""
    imported: set[_SourceFile] = field(default_factory=set)
    answers: set[str] = field(default_factory=set)
    """The answered names that loading it provides, including imported ones."""


def _find_reachable(
    start: _SourceFile, edges: Mapping[_SourceFile, set[_SourceFile]]
) -> set[_SourceFile]:
    reachable, frontier = set[_SourceFile](), {start}
    while frontier:
        reachable |= frontier
        frontier = {*edges[file] for file in frontier} - reachable
    return reachable


def _resolve_imports(files: list[_SourceFile], names: frozenset[str]) -> None:
    """Set `imported` and `answers` on each file."""
    analysed = sorted(files, key=lambda file: (not file.has_expected_name, not file.definitions))
    analysed = analysed[:_ANALYSED_FILE_LIMIT] if len(files) > 1 else []
    modules = defaultdict(set)
    for file in analysed:
        path = PurePosixPath(strip_copy_number(file.path).removesuffix("/__init__.py"))
        for package in {"", path.parent.name}:
            modules[package, path.stem].add(file)

    direct: dict[_SourceFile, set[_SourceFile]] = defaultdict(set)
    starred: dict[_SourceFile, set[_SourceFile]] = defaultdict(set)
    bound = {file: {name for name in file.definitions if file.definitions[name]} for file in files}
    for file in analysed:
        for source, run, rest in set(_IMPORT.findall(file.code)):
            module, words = source.rpartition(".")[2], set(re.findall(r"[\w-]+", rest))
            targets = modules["", module].union(*(modules[module, word] for word in words))
            targets = {each for each in targets - {file} if run or not is_notebook(each.path)}
            direct[file] |= targets
            if run or "*" in rest:
                starred[file] |= targets
            elif source and targets:
                bound[file] |= words & names
    for file in files:
        file.imported = _find_reachable(file, direct) - {file}
        file.answers = {*bound[other] for other in _find_reachable(file, starred)}


def _is_covered_by(file: _SourceFile, other: _SourceFile) -> bool:
    """Return whether `file` is a helper of `other`, or a script that only imports from it."""
    if not other.answers >= file.answers:
        return False
    is_preferred = other.answers > file.answers or (
        other.has_expected_name and not file.has_expected_name
    )
    if other in file.imported and not any(file.definitions.values()):
        return is_preferred or other.has_expected_name == file.has_expected_name
    return file in other.imported and is_preferred


def _rank_files(files: list[_SourceFile]) -> list[_SourceFile]:
    """Return the distinct files with answers, the likeliest first."""
    answered = [file for file in files if file.answers]
    shared = len(posixpath.commonpath([file.path for file in answered])) if answered else 0
    backups = {file.path for file in answered if _BACKUP_NAME.search(file.path[shared:])}
    answered.sort(
        key=lambda file: (
            not is_code_file(file.path),
            file.path in backups,
            -len(file.answers),
            not file.has_expected_name,
            len(file.path),
        )
    )
    answered = answered[:_ANALYSED_FILE_LIMIT]
    current = [file for file in answered if file.path not in backups]
    mains = [
        file
        for file in answered
        if not any(_is_covered_by(file, o) for o in (answered if file.path in backups else current))
    ]
    distinct: dict[tuple[str, ...], _SourceFile] = {}
    for file in mains or answered:
        # Equal main files still differ if their helpers do.
        codes = file.code, *sorted(helper.code for helper in file.imported)
        lines = (line.rstrip() for code in codes for line in code.splitlines())
        key = [line for line in lines if line and not line.lstrip().startswith(_NON_CODE_PREFIXES)]
        distinct.setdefault((posixpath.dirname(file.path) if file.imported else "", *key), file)
    return list(distinct.values())


def _choose_file_without_answers(
    files: list[_SourceFile], paths: list[str], assignment: Assignment
) -> _SourceFile:
    """Return the stub, or a file whose functions are misnamed, so that feedback can say why."""
    nonempty = [file for file in files if file.code.strip()]
    likely = [file for file in nonempty if file.has_expected_name or file.definitions]
    if likely or len(paths) == len(nonempty) == 1:
        return min(
            likely or nonempty,
            key=lambda f: (
                not f.has_expected_name,
                f.path.count("/"),
                bool(f.definitions),
                is_notebook(f.path),
            ),
        )
    if not paths:
        raise UngradableError(Status.EMPTY, "There is nothing to grade: it contains no files.")
    if files and not nonempty:
        names = ", ".join(file.path for file in files)
        raise UngradableError(Status.EMPTY, f"There is nothing to grade: {names} is empty.")
    raise UngradableError(
        Status.NO_CODE,
        f"No .py or .ipynb file defines the functions of {assignment.name}. "
        f"Found: {', '.join(paths[:10])}.",
    )


def _read_source_files(
    contents: Mapping[str, bytes], assignment: Assignment, finder: DefinitionFinder
) -> tuple[list[_SourceFile], list[str]]:
    """Return the source files and any other text with answers, and the errors in reading them."""
    files, errors = [], []
    for path, data in contents.items():
        if is_code_file(path):
            try:
                code = read_code(path, data)
            except ValueError as error:
                errors.append(f"{path} cannot be read: {error}.")
            else:
                is_expected = has_expected_name(path, assignment.name)
                files.append(_SourceFile(path, code, is_expected, finder.find_definitions(code)))
        elif len(data) <= CODE_LIMIT and (b"def " in data or b"class " in data):
            with suppress(ValueError):
                definitions = finder.find_definitions(code := read_code(path, data))
                if any(definitions.values()):
                    files.append(_SourceFile(path, code, False, definitions))
    return files, errors


def _find_package_directories(files: list[_SourceFile], assignment: Assignment) -> dict[str, bool]:
    """Return each directory that could be the package, and whether it contains answers."""
    paths = {file.path for file in files}
    directories: dict[str, bool] = {}
    for file in sorted(files, key=lambda f: (bool(_BACKUP_NAME.search(f.path)), len(f.path))):
        parents = [str(parent).removesuffix(".") for parent in PurePosixPath(file.path).parents]
        named = [each for each in parents if each and has_expected_name(each, assignment.name)]
        packages = [each for each in parents if posixpath.join(each, "__init__.py") in paths]
        if file.path.endswith(".py") and (named or file.definitions):
            directory = next(iter([*named, *reversed(packages), parents[0]]))
            directories[directory] = directories.get(directory) or any(file.definitions.values())
    answered = {directory: True for directory in directories if directories[directory]}
    return answered or dict(list(directories.items())[:1])


def find_candidates(
    contents: Mapping[str, bytes], assignment: Assignment, finder: DefinitionFinder
) -> SearchResult:
    """Return the candidates among an upload's files. Raises UngradableError if there is none."""
    contents = {path: data for path, data in sorted(contents.items()) if not is_ignored_file(path)}
    files, unread = _read_source_files(contents, assignment, finder)
    result = SearchResult([], unread, [])
    directories = _find_package_directories(files, assignment) if assignment.is_package else {}
    if not directories:
        _resolve_imports(files, finder.names)
    mains = [] if directories else _rank_files(files)
    if len(mains or directories) > CANDIDATE_LIMIT:
        paths = ", ".join([*directories, *(file.path for file in mains)][:CANDIDATE_LIMIT])
        raise UngradableError(
            Status.AMBIGUOUS, f"Over {CANDIDATE_LIMIT} different files have answers: {paths}, ..."
        )
    if not mains and not directories:
        try:
            mains = [_choose_file_without_answers(files, list(contents), assignment)]
        except UngradableError:
            if unread:
                raise UngradableError(Status.UNREADABLE, " ".join(unread[:5])) from None
            raise
    for directory, has_answers in directories.items():
        submission, result.notes = pack_package(directory, contents, assignment.name)
        result.candidates.append(PackedCandidate(f"{directory or '.'}/", submission, has_answers))
    for file in mains:
        submission, result.notes = pack_module(file.path, contents)
        result.candidates.append(
            PackedCandidate(file.path, submission, bool(file.answers), is_code_file(file.path))
        )
    return result
