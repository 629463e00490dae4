"""Following what an imported test changes in the judge's process.

The worker imitates a replaced `input`, `print` or `sys.stdin`, and a change of `sys.argv`, of the
environment, of the working directory or of a global seed. A patched library cannot be imitated, so
a test that calls the submission under such a patch is unsupported.
"""

import builtins
import functools
import os
import re
import sys
import weakref
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest

from autograder.protocol.messages import ProcessContext
from autograder.protocol.proxies import ProxyClass

_IMITATED = {
    ("builtins", "input"), ("builtins", "print"), ("sys", "stdin"), ("sys", "stdout"),
    ("sys", "stderr"), ("sys", "argv"), ("sys", "path"),
}  # fmt: skip
_SEEDED_MODULES = ("random", "numpy.random")
_CALL_RECORD = re.compile(
    rb"\.(called|call_\w+|\w+_calls|assert_\w*call\w*|side_effect|return_value)\b"
)


@contextmanager
def _replace_attribute(owner: Any, name: str, replacement: Any) -> Iterator[None]:
    original = getattr(owner, name)
    setattr(owner, name, replacement)
    try:
        yield
    finally:
        setattr(owner, name, original)


class PatchTracker:
    """`forwards_seeds` is set only if the solution draws random numbers, as seeds reveal inputs."""

    def __init__(
        self, root: Path, scratch: Path, shared_modules: Collection[str], forwards_seeds: bool
    ) -> None:
        self._root, self._scratch = str(root), str(scratch)
        self._shared_modules, self._forwards_seeds = shared_modules, forwards_seeds
        self._originals = builtins.print, builtins.input
        self._stdin, self._environment = sys.stdin, dict(os.environ)
        self._monkeypatches = weakref.WeakSet[Any]()
        self._mock_patches: list[Any] = []
        self._may_be_patched = False
        self._seeds: list[tuple[str, int]] = []
        self._raw_environment: Any = None
        self._state: object = None
        self._context = ProcessContext()

    def start(self, stack: ExitStack) -> None:
        """Observe pytest's monkeypatch, unittest.mock and the global seeds until `stack` closes."""
        self._stdin, self._environment = sys.stdin, dict(os.environ)
        set_attribute: Any = pytest.MonkeyPatch.setattr

        def track_monkeypatch(monkeypatch: Any, *args: Any, **kwargs: Any) -> None:
            set_attribute(monkeypatch, *args, **kwargs)
            self._monkeypatches.add(monkeypatch)
            self._may_be_patched = True

        stack.enter_context(_replace_attribute(pytest.MonkeyPatch, "setattr", track_monkeypatch))
        if mock := sys.modules.get("unittest.mock"):
            enter = mock._patch.__enter__

            def track_patch(patch: Any) -> Any:
                self._mock_patches.append(patch)
                self._may_be_patched = True
                return enter(patch)

            stack.enter_context(_replace_attribute(mock._patch, "__enter__", track_patch))
        for name in _SEEDED_MODULES if self._forwards_seeds else ():
            if module := sys.modules.get(name):
                stack.enter_context(_replace_attribute(module, "seed", self._wrap_seed(module)))

    def _wrap_seed(self, module: ModuleType) -> Any:
        seed_generator = module.seed

        def seed(*args: Any, **kwargs: Any) -> None:
            seed_generator(*args, **kwargs)
            values = (*args, *kwargs.values())[:1]
            self._seeds += [
                (module.__name__, v) for v in values if type(v) is int and 0 <= v < 1 << 63
            ]

        return seed

    def _describe_library_patch(self, target: Any, attribute: str) -> str:
        if isinstance(target, ProxyClass) or not (
            type(target) is ModuleType or isinstance(target, type)
        ):
            return ""
        module = target.__name__ if type(target) is ModuleType else target.__module__
        if module.startswith("_pytest"):  # pytest patches its own classes.
            return ""
        is_suite = str(getattr(sys.modules.get(module), "__file__", "")).startswith(self._root)
        if (is_suite and module not in self._shared_modules) or (module, attribute) in _IMITATED:
            return ""
        return f"{target.__name__}.{attribute}"

    @functools.cached_property
    def _reads_calls(self) -> bool:
        return any(
            _CALL_RECORD.search(path.read_bytes()) for path in Path(self._root).rglob("*.py")
        )

    def _is_unread_spy(self, patch: Any) -> bool:
        """A mock that wraps the original changes nothing, unless a test reads its calls."""
        is_spy = patch.kwargs.get("wraps") is patch.temp_original and set(patch.kwargs) <= {
            "wraps",
            "name",
        }
        return is_spy and not self._reads_calls

    def find_library_patch(self) -> str:
        """Return the name of a library attribute that is patched now. Else return ''."""
        if not self._may_be_patched:
            return ""
        self._mock_patches = [each for each in self._mock_patches if hasattr(each, "temp_original")]
        targets = [
            (each.target, each.attribute)
            for each in self._mock_patches
            if not self._is_unread_spy(each)
        ]
        targets += [entry[:2] for each in self._monkeypatches for entry in each._setattr]
        name = next(filter(None, (self._describe_library_patch(*each) for each in targets)), "")
        self._may_be_patched = bool(name)
        return name

    def take_context(self) -> ProcessContext | None:
        """Return the process context, or None if it is the same as at the last request."""
        raw = vars(os.environ).get("_data", os.environ)
        state = builtins.print, builtins.input, sys.stdin, tuple(sys.argv), os.getcwd()
        if state == self._state and raw == self._raw_environment and not self._seeds:
            return None
        self._state = state
        patched = [
            name
            for name, current, original in (
                ("print", builtins.print, self._originals[0]),
                ("input", builtins.input, self._originals[1]),
                ("stdin", sys.stdin, self._stdin),
            )
            if current is not original
        ]
        environment = self._context.environment
        if raw != self._raw_environment:
            self._raw_environment = dict(raw)
            environment = dict(os.environ.items() - self._environment.items())
            environment.pop("PYTEST_CURRENT_TEST", None)  # It has the test's parameters.
        directory = os.getcwd()
        directory = directory if directory.startswith(self._scratch) else self._scratch
        context = ProcessContext(
            patched, self._seeds, list(map(str, sys.argv)), environment, directory
        )
        if context == self._context and not self._seeds:
            return None
        self._context, self._seeds = context, []
        return context

    def read_input(self, *args: Any) -> Any:
        return builtins.input(*args)

    def print_values(self, *args: Any, **kwargs: Any) -> None:
        """Call the test's replacement of `print`. The real one could write to any stream."""
        if builtins.print is not self._originals[0]:
            builtins.print(*args, **kwargs)

    def read_stdin(self, method: str, size: int | None) -> Any:
        return sys.stdin.read(size or -1) if method == "read" else sys.stdin.readline()
