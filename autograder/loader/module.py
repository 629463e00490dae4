"""Running a submission's top level, and skipping each statement that fails or does not end."""

import builtins
import inspect
import os
import posixpath
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import nullcontext
from types import CodeType, ModuleType
from typing import Any
lazy import asyncio

from autograder.loader.dependencies import (
    find_last_definition,
    find_needed_keys,
    find_shadowed_functions,
)
from autograder.loader.imports import Importer
from autograder.loader.interrupts import CpuTimeExceeded, InputRequested, limit_cpu_time
from autograder.loader.magics import RUN_FUNCTION, extract_written_modules
from autograder.loader.placeholders import Placeholder
from autograder.loader.statements import Statement, compile_statements
from autograder.loader.tracebacks import format_error
from autograder.model.assignment import Assignment
from autograder.model.attempts import Submission
from autograder.protocol.messages import Load, Loaded, Step
from autograder.submissions.sources import is_notebook

NOTE_LIMIT = 20
_SLOW_CPU_SECONDS, _SLOW_WALL_SECONDS = 0.01, 0.5
"""A statement that takes longer is not run again, unless a function depends on it."""
_LOCAL_TOOLS = ("autograder", "otter")
"""The starter notebook imports these to check itself. Skipping them needs no note."""


class CompiledSubmission:
    """A submission's files, each compiled once. `directory` is where they are on disk."""

    def __init__(self, assignment: Assignment, submission: Submission, directory: str = "") -> None:
        self.assignment, self.main, self.directory = assignment, submission.main, directory
        self.files = dict(submission.files)
        if is_notebook(self.main):
            self.files.update(extract_written_modules(self.files[self.main]))
        self._statements: dict[str, list[Statement]] = {}
        self.load_count = 0

    def get_statements(self, path: str) -> list[Statement]:
        if path not in self._statements:
            self._statements[path] = compile_statements(
                os.path.join(self.directory, path),
                self.files[path],
                self.assignment.filename,
                hooks_operators=self.assignment.suite is None,
            )
        return self._statements[path]


class Loader:
    """One run of the top level. `reraise` names exceptions that are not the submission's."""

    def __init__(
        self,
        compiled: CompiledSubmission,
        request: Load,
        extra_builtins: Mapping[str, Any],
        announce: Callable[[Step], None],
        reraise: tuple[type[BaseException], ...] = (),
    ) -> None:
        self._compiled, self._assignment, self._request = compiled, compiled.assignment, request
        self._announce, self._reraise = announce, reraise
        self.importer = Importer(self._assignment, compiled.files, self._run_module)
        self.builtins: dict[str, Any] = {
            **vars(builtins),
            **extra_builtins,
            "__import__": self.importer,
            "get_ipython": Placeholder,
            RUN_FUNCTION: self._run_file,
        }
        self.module = self._create_main_module()
        self._statements: list[Statement] = []
        self._notes: list[str] = []
        self._blocked = dict(request.blocked)
        self._slow: dict[str, str] = {}
        self._definition_errors: dict[str, str] = {}
        self._local_tool_names: set[str] = set()
        self._needed_keys: set[str] | None = None
        self._spent_seconds = 0.0
        self._is_loading = False

    def _create_main_module(self) -> ModuleType:
        name, main = self._assignment.name, self._compiled.main
        stem = main.removesuffix(".py")
        if is_notebook(main):
            module = ModuleType("__notebook__")
        else:
            module = ModuleType(
                stem if self.importer.find_spec(stem) and stem != "__main__" else name
            )
        if posixpath.basename(main) == "__init__.py":
            vars(module).update(
                __path__=[], __package__=name, __spec__=self.importer.find_spec(name)
            )
        self.importer.modules[module.__name__] = module
        if not self.importer.is_own_module(name):
            self.importer.modules[name] = module
        return module

    def load(self) -> Loaded:
        """Run the main file. The importer must be active."""
        main, functions = self._compiled.main, self._assignment.definitions
        self._is_loading, arguments, sys.argv = True, sys.argv, [main]
        try:
            self._run_module(self.module, main)
        finally:
            self._is_loading, sys.argv = False, arguments
        self._compiled.load_count += 1
        notes = list(dict.fromkeys(self._notes))
        if len(notes) > NOTE_LIMIT:
            notes[NOTE_LIMIT:] = [f"{len(notes) - NOTE_LIMIT} more statements were skipped."]
        is_first = self._compiled.load_count == 1 and not self._assignment.suite
        statements = self._compiled.get_statements(main) if is_first else []
        return Loaded(
            notes,
            self._blocked,
            {key: error for key, error in self._slow.items() if not self._is_needed(key)},
            {name: reason for name in functions if (reason := self._explain_missing(name))},
            find_shadowed_functions(statements, functions),
        )

    def _is_needed(self, key: str) -> bool:
        if self._assignment.suite:  # Its tests may read any variable.
            return True
        if self._needed_keys is None:
            self._needed_keys = find_needed_keys(self._statements, self._assignment.definitions)
        return key in self._needed_keys

    def _explain_missing(self, name: str) -> str:
        names = vars(self.module)
        if callable(names.get(name)) or (self._assignment.suite and name in names):
            return ""
        if name in self._definition_errors:
            return f"`{name}` could not be defined: {self._definition_errors[name]}"
        if name in names:
            return f"`{name}` is not a function: a later statement assigns another value to it."
        kind = "name" if self._assignment.suite else "function"
        return f"There is no {kind} `{name}`. Is it spelled as in the stub, and not indented?"

    def _run_file(self, path: str, names: dict[str, Any]) -> None:
        """Implement `%run`: execute a script or a notebook, and copy its names into `names`."""
        files, path = self._compiled.files, posixpath.normpath(path)
        spellings = path, f"{path}.py", posixpath.basename(path)
        if (found := next((each for each in spellings if each in files), None)) is None:
            raise FileNotFoundError(f"{path} was not submitted")
        module = ModuleType("__run__")
        vars(module).update(names, __name__="__run__")
        self._run_module(module, found)
        names.update(pair for pair in vars(module).items() if not pair[0].startswith("__"))

    def _select_statements(self, path: str, names: dict[str, Any]) -> Iterator[Statement]:
        """Yield the statements of `path` that apply, given the names bound so far."""
        statements = self._compiled.get_statements(path)
        as_of = self._request.as_of if path == self._compiled.main else ""
        frozen_from = find_last_definition(statements, as_of) if as_of else None
        for index, statement in enumerate(statements):
            rebinds = not statement.bound_names.isdisjoint(names)
            is_question = statement.defines in self._assignment.definitions
            is_frozen = frozen_from is not None and index > frozen_from and not is_question
            if not (rebinds and (is_frozen or statement.is_fallback or statement.is_stub)):
                yield statement

    def _run_module(self, module: ModuleType, path: str) -> None:
        names = vars(module)
        filename = os.path.abspath(os.path.join(self._compiled.directory, path))
        names.update(__builtins__=self.builtins, __file__=filename)
        self._statements += self._compiled.get_statements(path)
        self._needed_keys = None
        skipped = self._request.blocked | self._request.unneeded
        for statement in self._select_statements(path, names):
            if statement.code is None:
                reason = statement.error
            elif statement.key in skipped:
                reason = skipped[statement.key]
            elif self._is_out_of_time(statement):
                reason = self._slow[statement.key] = "earlier code used up the time for loading"
            else:
                reason = self._execute(statement, statement.code, names)
            if reason and not statement.is_fallback:
                description = (
                    f"{statement.location} (`{statement.text[:80]}`): {reason.rstrip('.')}."
                )
                self._notes.append(f"Skipped {description}")
                self._definition_errors[statement.defines] = description

    def _is_out_of_time(self, statement: Statement) -> bool:
        """Past the allowance only needed statements run, and past twice that only definitions."""
        allowance = self._assignment.get_time_limit(scale=True)
        blocked_seconds = self._assignment.get_time_limit() * len(self._request.blocked)
        if self._spent_seconds + blocked_seconds < allowance:
            return False
        if statement.is_import or statement.is_instant or statement.is_literal:
            return False
        return self._spent_seconds >= 2 * allowance or not self._is_needed(statement.key)

    def _execute(self, statement: Statement, code: CodeType, names: dict[str, Any]) -> str:
        """Run one statement. Returns why it failed, if the student should be told."""
        seconds = self._assignment.get_time_limit(scale=statement.is_import)
        is_cached_import = statement.is_import and self._compiled.load_count > 0
        is_timed = self._is_loading and not statement.is_instant and not is_cached_import
        if is_timed:
            self._announce(Step(statement.key, statement.is_import, self._blocked))
        start_wall, start_cpu, reason = time.monotonic(), time.process_time(), ""
        try:
            with limit_cpu_time(seconds) if is_timed else nullcontext():
                result = eval(code, names)
                if code.co_flags & inspect.CO_COROUTINE:  # A notebook may await at top level.
                    asyncio.run(result)
        except self._reraise:
            raise
        except CpuTimeExceeded:
            if not self._is_loading:
                raise
            reason = self._blocked[statement.key] = f"it did not end within {seconds:g} s"
        except MemoryError:
            reason = self._blocked[statement.key] = "it ran out of memory"
        except BaseException as error:
            reason = self._explain_error(error, code)
        if is_timed and not statement.is_import:
            cpu_seconds = time.process_time() - start_cpu
            self._spent_seconds += cpu_seconds
            if (
                cpu_seconds > _SLOW_CPU_SECONDS
                or time.monotonic() - start_wall > _SLOW_WALL_SECONDS
            ):
                self._slow[statement.key] = reason
        return reason

    def _explain_error(self, error: BaseException, code: CodeType) -> str:
        is_tool = isinstance(error, ModuleNotFoundError) and str(error.name).startswith(
            _LOCAL_TOOLS
        )
        if is_tool or (isinstance(error, NameError) and error.name in self._local_tool_names):
            self._local_tool_names.update(code.co_names)
            return ""
        if isinstance(error, SystemExit):
            return "it ends the program (sys.exit)"
        return str(error) if type(error) is InputRequested else format_error(error)
