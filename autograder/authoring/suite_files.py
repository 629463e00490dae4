"""Choosing the files of an existing suite and its solution, and where each goes in a course."""

import ast
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from autograder.authoring.samples import read_module
from autograder.authoring.stubs import derive_stub
from autograder.authoring.suite_imports import (
    is_installed,
    list_identifiers,
    list_imports,
    list_strings,
    parse_modules,
)
from autograder.common.errors import InputError
from autograder.common.files import is_ignored_file, list_files
from autograder.judging.imported_session import CONFIG_FILES
from autograder.judging.interface import read_interface
from autograder.model.layout import HELPERS_DIRECTORY
from autograder.submissions.definitions import parse_quietly

SIZE_LIMIT = 200 << 20
"""Bytes in one directory of tests or of a solution."""
FILE_LIMIT = 20_000


@dataclass
class TestTree:
    files: dict[str, bytes] = field(default_factory=dict)
    """By path in the assignment's directory."""
    test_files: list[str] = field(default_factory=list)
    directory: str = ""


@dataclass
class SuiteFiles:
    public: dict[str, bytes]
    reference: dict[str, bytes]
    """What goes under assignments/NAME/ and reference/NAME/."""
    public_tests: TestTree
    hidden_tests: TestTree
    solution: dict[str, bytes]
    given: dict[str, bytes]
    is_package: bool
    definitions: list[str]
    import_names: list[str]


def _read_directory(directory: Path) -> dict[str, bytes]:
    paths = dict(list_files(directory))
    if len(paths) > FILE_LIMIT or sum(path.stat().st_size for path in paths.values()) > SIZE_LIMIT:
        raise InputError(
            f"{directory} exceeds the limit of {FILE_LIMIT:,} files and {SIZE_LIMIT >> 20} MB."
        )
    return {name: path.read_bytes() for name, path in paths.items()}


def _read_mentioned(
    directory: Path, files: Mapping[str, bytes], excluded: set[Path]
) -> dict[str, bytes]:
    """Return what `files` import or name in a string from `directory`, transitively."""
    entries = {
        p.name: p
        for p in directory.iterdir()
        if not is_ignored_file(p.name) and p.resolve() not in excluded
    }
    found, pending = dict[str, bytes](), dict(files)
    while trees := parse_modules(pending):
        relative = (
            n for tree in trees for n in ast.walk(tree) if isinstance(n, ast.ImportFrom) and n.level
        )
        modules = {name.partition(".")[0] for name in list_imports(trees)} | list_identifiers(
            relative
        )
        strings = {
            part
            for text in list_strings(trees)
            for part in text.replace("\\", "/").removeprefix("./").split("/")[:1]
        }
        pending = {}
        for name in sorted(
            entries.keys() & {*modules, *(f"{each}.py" for each in modules), *strings}
        ):
            path = entries.pop(name)
            if not path.is_dir():
                pending[name] = path.read_bytes()
            elif not any(each.is_relative_to(path.resolve()) for each in excluded):
                pending |= {
                    f"{name}/{inner}": data for inner, data in _read_directory(path).items()
                }
        found |= pending
    return found


def _defines_tests(path: str, data: bytes) -> bool:
    tree = (
        parse_quietly(data) if path.endswith(".py") and not path.endswith("conftest.py") else None
    )
    for node in tree.body if tree else ():
        methods = (
            [getattr(each, "name", "") for each in node.body]
            if isinstance(node, ast.ClassDef)
            else []
        )
        if any(
            name.startswith("test")
            for name in methods or ([node.name] if isinstance(node, ast.FunctionDef) else [])
        ):
            return True
    name = PurePosixPath(path).name
    return name.endswith(".py") and (name.startswith("test_") or name.endswith("_test.py"))


def _read_tests(path: Path, option: str, name: str, excluded: set[Path]) -> TestTree:
    """Keep the name of the tests' directory, and what they use from the directory above it."""
    if not path.exists():
        raise InputError(f"{option} {path} does not exist.")
    source = (path if path.is_dir() else path.parent).resolve()
    if path.is_dir():
        inside = excluded - {source, *source.parents}
        files = {
            inner: data
            for inner, data in _read_directory(source).items()
            if inside.isdisjoint([source / inner, *(source / inner).parents])
        }
        tests = [inner for inner, data in files.items() if _defines_tests(inner, data)]
    else:
        read_module(path)
        tests = [path.name if path.suffix == ".py" else f"{path.name}.py"]
        companions = (
            each
            for each in ("conftest.py", "__init__.py", *CONFIG_FILES)
            if (source / each).is_file()
        )
        files = {tests[0]: path.read_bytes()} | {
            each: (source / each).read_bytes() for each in companions
        }
        files |= _read_mentioned(source, files, excluded)
    if not tests:
        raise InputError(f"{option} {path} contains no test function and no TestCase.")
    is_usable = source.name.isidentifier() and source.name not in (
        name,
        "right",
        "autograder",
        "venv",
        HELPERS_DIRECTORY,
    )
    directory = source.name if is_usable else "tests"
    tree = TestTree(
        {f"{directory}/{inner}": data for inner, data in files.items()},
        [f"{directory}/{t}" for t in tests],
        directory,
    )
    # Only a directory of tests belongs to the project above it.
    if "test" in source.name.lower() and not any(
        each.parent == source for each in excluded if each.is_file()
    ):
        above = (
            {"conftest.py": (source.parent / "conftest.py").read_bytes()}
            if (source.parent / "conftest.py").is_file()
            else {}
        )
        above |= _read_mentioned(source.parent, files | above, excluded | {source})
        tree.files |= {
            inner: data
            for inner, data in above.items()
            if not inner.startswith((f"{name}.", f"{name}/"))
        }
    return tree


def _read_answer(path: Path, option: str, name: str) -> tuple[Path, dict[str, bytes]]:
    """Return the module or package that `path` means, and its files under the name `name`."""
    if not path.exists():
        raise InputError(f"{option} {path} does not exist.")
    if path.is_dir() and not (path / "__init__.py").exists():
        path = next((each for each in (path / f"{name}.py", path / name) if each.exists()), path)
    if path.is_file():
        read_module(path)
        return path.resolve(), {f"{name}.py": path.read_bytes()}
    files = _read_directory(path)
    for inner in (each for each in files if each.endswith(".py")):
        read_module(path / inner)
    if not any(inner.endswith(".py") for inner in files):
        raise InputError(f"{option} {path} contains no .py file.")
    return path.resolve(), {
        f"{name}/{inner}": data for inner, data in ({"__init__.py": b""} | files).items()
    }


def _list_aliases(
    name: str,
    stems: set[str],
    tests: Mapping[str, bytes],
    own: Mapping[str, bytes],
    defined: set[str],
) -> Iterator[str]:
    """Yield the other names under which the tests import the solution."""
    imports = list_imports(parse_modules(tests))
    local = {*PurePosixPath(path.removesuffix(".py")).parts for path in (*tests, *own)} - stems
    for dotted in sorted(imports):
        parts = dotted.split(".")
        is_library = parts[0] in sys.stdlib_module_names or is_installed(parts[0])
        if parts[0] == name or (is_library and parts[0] not in stems):
            continue
        if (
            end := next((index for index, part in enumerate(parts) if part in (*stems, name)), None)
        ) is not None:
            yield ".".join(parts[: end + 1])
        elif parts[0] not in local and len(parts) > 1 and parts[-1] in (*defined, "*"):
            yield ".".join(parts[:-1])


def select_suite_files(
    name: str,
    solution_path: Path,
    tests_path: Path,
    public_path: Path | None,
    stub_path: Path | None,
) -> SuiteFiles:
    """Read what `import` was given. Raises InputError."""
    source, solution = _read_answer(solution_path, "--solution", name)
    stub_source, stub = _read_answer(stub_path, "--stub", name) if stub_path else (None, {})
    is_package = source.is_dir()
    if stub_source and stub_source.is_dir() != is_package:
        raise InputError(
            f"--stub {stub_path} and --solution {solution_path} must both be modules, "
            "or both packages."
        )
    answers = {source, *([stub_source] if stub_source else [])}
    is_all_public = public_path is not None and public_path.resolve() == tests_path.resolve()
    others = {public_path.resolve()} if public_path and not is_all_public else set()
    hidden = (
        TestTree() if is_all_public else _read_tests(tests_path, "--tests", name, answers | others)
    )
    secret = answers if is_all_public else answers | {tests_path.resolve()}
    public = _read_tests(public_path, "--public-tests", name, secret) if public_path else TestTree()
    tests = public.files | hidden.files
    for tree in (hidden, public):  # A copy of the stub or the solution may lie beside the tests.
        for copy in {f"{tree.directory}/{stem}.py" for stem in (name, source.stem)} - set(
            tree.test_files
        ):
            tree.files.pop(copy, None)

    # Data that the solution reads is the students' too. Its other modules are, if the stub has
    # them.
    excluded = answers | {tests_path.resolve(), *others}
    beside = _read_mentioned(source.parent, solution, excluded)
    given = (
        _read_mentioned(stub_source.parent, solution | stub | beside, excluded)
        if stub_source
        else {}
    )
    given = {path: data for path, data in beside.items() if not path.endswith(".py")} | given
    strings = list_strings(parse_modules(solution | beside))
    for path, data in tests.items():
        for inner in {path, path.partition("/")[2]} & strings - given.keys():
            given |= {} if inner.endswith(".py") else {inner: data}
    helpers = {path: data for path, data in beside.items() if path not in given}
    used_by_tests = {n.partition(".")[0] for n in list_imports(parse_modules(hidden.files))}
    for_tests = {
        path: data
        for path, data in helpers.items()
        if path.removesuffix(".py").partition("/")[0] in used_by_tests
    }

    tested, interface = list_identifiers(parse_modules(tests)), read_interface(solution)
    defined = dict.fromkeys(
        n for names in interface.names.values() for n in names if n not in interface.library_imports
    )
    modules = {*PurePosixPath(path.removesuffix(".py")).parts for path in (*solution, *beside)} - {
        name
    }
    definitions = [
        each
        for each in defined
        if each not in modules and not each.startswith("__") and each.isidentifier()
    ]
    definitions = [each for each in definitions if each in tested] or [
        each for each in definitions if not each.startswith("_")
    ]
    stems = {each.stem for each in answers}
    aliases = list(dict.fromkeys(_list_aliases(name, stems, tests, beside | given, set(defined))))
    if source.stem != name and source.stem in {
        each.partition(".")[0] for each in list_imports(parse_modules(solution))
    }:
        aliases = list(dict.fromkeys([*aliases, source.stem]))
    package_data = {path: data for path, data in solution.items() if not path.endswith(".py")}
    stub = stub or derive_stub(solution, tested, name) | package_data
    reference = (
        hidden.files
        | for_tests
        | {f"{HELPERS_DIRECTORY}/{path}": data for path, data in helpers.items()}
        | solution
    )
    return SuiteFiles(
        public.files | given | stub,
        reference,
        public,
        hidden,
        solution | helpers,
        given,
        is_package,
        definitions,
        aliases,
    )
