"""The part of the plugin for plain `pytest` that runs an imported suite, on the real module."""

import functools
import importlib.machinery
import importlib.util
import sys
import tempfile
from collections.abc import Generator
from contextlib import AbstractContextManager, chdir, nullcontext
from pathlib import Path
from typing import Any, NamedTuple

import pytest

from autograder.common.errors import InputError
from autograder.common.files import read_files, write_files
from autograder.judging.plan import find_public_directory
from autograder.judging.staging import read_given_files
from autograder.model.assignment import Assignment, ImportedSuite, read_assignment
from autograder.model.layout import HELPERS_DIRECTORY

_WORKING_DIRECTORIES = pytest.StashKey[dict[Path, Path]]()


class _Location(NamedTuple):
    assignment: Assignment
    suite: ImportedSuite
    directory: Path
    """The assignment's public or reference directory, whichever contains the test."""
    public: Path


@functools.cache
def _locate(path: Path) -> _Location | None:
    """Return None unless `path` is in an imported assignment."""
    for directory in (path, *path.parents):
        if public := find_public_directory(directory):
            try:
                assignment = read_assignment(public)
            except InputError as error:
                raise pytest.UsageError(str(error)) from None
            suite = assignment.suite
            return _Location(assignment, suite, directory, public) if suite else None
    return None


def _import_answer(config: pytest.Config, path: Path) -> None:
    """Import the answer under each name that the tests use."""
    if not (location := _locate(path)):
        return
    assignment, suite, directory, public = location
    given = getattr(config.known_args_namespace, "submission", None)
    source = config.invocation_params.dir / given if given else directory / assignment.filename
    source = source / "__init__.py" if source.is_dir() else source
    root = source.parent.parent if assignment.is_package else source.parent
    paths = (path if path.is_dir() else path.parent, directory, public, root / HELPERS_DIRECTORY)
    sys.path += [each for each in dict.fromkeys(map(str, paths)) if each not in sys.path]
    spec = importlib.util.spec_from_file_location(assignment.name, source)
    if (
        not spec
        or not spec.loader
        or getattr(sys.modules.get(assignment.name), "__file__", "") == spec.origin
    ):
        return
    module = importlib.util.module_from_spec(spec)
    for name in (assignment.name, *suite.import_names):
        sys.modules[name] = module
        for parent in Path(*name.split(".")).parents[:-1]:
            package = importlib.machinery.ModuleSpec(".".join(parent.parts), None, is_package=True)
            if package.name not in sys.modules and not (directory / parent).is_dir():
                sys.modules[package.name] = importlib.util.module_from_spec(package)
        if "." in name and (owner := sys.modules.get(name.rpartition(".")[0])):
            setattr(owner, name.rpartition(".")[2], module)
    with _enter_working_directory(config, path):
        spec.loader.exec_module(module)


def _enter_working_directory(config: pytest.Config, path: Path) -> AbstractContextManager[None]:
    """If the working directory lacks the handout's data files, use a copy of it that has them."""
    if not (location := _locate(path)):
        return nullcontext()
    known = config.stash.setdefault(_WORKING_DIRECTORIES, {})
    if location.directory not in known:
        working = location.directory / location.suite.working_directory
        given = read_given_files(location.public, location.assignment)
        if missing := {
            p: data
            for p, data in given.items()
            if not p.endswith(".py") and not (working / p).exists()
        }:
            copy = tempfile.TemporaryDirectory(prefix="autograder-")
            config.add_cleanup(copy.cleanup)
            write_files(Path(copy.name), read_files(location.directory))
            write_files(working := Path(copy.name, location.suite.working_directory), missing)
        known[location.directory] = working
    return chdir(known[location.directory])


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """A conftest.py may import the answer too."""
    for argument in early_config.known_args_namespace.file_or_dir or ["."]:
        _import_answer(early_config, Path(argument.partition("::")[0]).absolute())


@pytest.hookimpl(wrapper=True)
def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> Generator[None, Any, Any]:
    """Collect the files that the questions list, whatever their names."""
    collectors = yield
    if not collectors and file_path.suffix == ".py" and (location := _locate(file_path)):
        tests = (*(*each.tests, *each.public_tests) for each in location.assignment.questions)
        if file_path in {location.directory / test.partition("::")[0] for test in tests}:
            return [pytest.Module.from_parent(parent, path=file_path)]
    return collectors


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector: pytest.Collector) -> Generator[None, Any, Any]:
    if isinstance(collector, pytest.Session):
        return (yield)
    _import_answer(collector.config, collector.path)
    with _enter_working_directory(collector.config, collector.path):
        return (yield)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item: pytest.Item) -> Generator[None, Any, Any]:
    with _enter_working_directory(item.config, item.path):
        return (yield)
