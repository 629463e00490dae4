"""What a submission may import: the standard library, the assignment's packages, its own files."""

import builtins
import importlib.abc
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from autograder.loader.placeholders import PLACEHOLDER_PACKAGES, create_placeholder_module
from autograder.model.assignment import Assignment

_DIRECTORY_DEPTH = 4
_PACKAGE_INIT = "__init__"


class Importer(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """The submission's `__import__`, and the finder of its modules. `run` executes a module."""

    def __init__(
        self,
        assignment: Assignment,
        paths: Collection[str],
        run: Callable[[ModuleType, str], None],
    ) -> None:
        self._libraries = {*sys.stdlib_module_names, *assignment.packages}
        self._run = run
        self._paths: dict[str, str] = {}
        self._packages: set[str] = set()
        self.modules: dict[str, ModuleType] = {}
        modules = [(p.removesuffix(".py").split("/"), p) for p in paths if p.endswith(".py")]
        # A submission may put any of its directories on sys.path. The outermost module wins.
        for skipped in range(_DIRECTORY_DEPTH + 1):
            taken = {*self._libraries, *self._paths, *self._packages, _PACKAGE_INIT}
            for whole, path in modules:
                if (parts := whole[skipped:]) and parts[0] not in taken:
                    self._packages.update(".".join(parts[:i]) for i in range(1, len(parts)))
                    self._paths.setdefault(".".join(parts).removesuffix(".__init__"), path)
        # These stay out of sys.modules, so that libraries still get the standard modules.
        self._private_paths = {
            parts[0]: path
            for parts, path in modules
            if len(parts) == 1 and parts[0] in (*sys.stdlib_module_names, _PACKAGE_INIT)
        }
        self._private_modules: dict[str, ModuleType] = {}
        import_names = assignment.suite.import_names if assignment.suite else ()
        self._aliases = {name.rpartition(".")[2]: assignment.name for name in import_names}

    def is_own_module(self, name: str) -> bool:
        top = name.partition(".")[0]
        return any(top in each for each in (self._paths, self._packages, self._private_paths))

    def is_available(self, name: str) -> bool:
        """Return whether importing `name` succeeds at grading."""
        top = name.partition(".")[0]
        is_known = top in self._libraries or top in PLACEHOLDER_PACKAGES or top in self.modules
        return is_known or top in self._aliases or self.is_own_module(top)

    def __call__(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        if isinstance(fromlist, list):  # Compiled libraries import through their caller's hook.
            return builtins.__import__(name, globals, locals, fromlist, level)
        package = (globals or {}).get("__package__") or ""
        if level > (package.count(".") + 1 if package else 0):
            # The main file's directory is no package here, so its modules are top-level.
            if not name:
                return self._import_siblings(fromlist)
            level = 0
        if level == 0:
            top, dot, rest = name.partition(".")
            if name in self._private_paths and (globals or {}).get("__name__") != name:
                return self._import_private(name)
            if top in self._aliases and not self.is_own_module(top):
                name = self._aliases[top] + dot + rest
            elif not self.is_available(top):
                raise ModuleNotFoundError(f"the grader has no module named {name!r}", name=name)
            elif top in PLACEHOLDER_PACKAGES - self._libraries and not self.is_own_module(top):
                return create_placeholder_module(name)
        return builtins.__import__(name, globals, locals, fromlist, level)

    def _import_private(self, name: str) -> ModuleType:
        """Import a helper that has a standard module's name.

        It inherits what it does not define.
        """
        if name not in self._private_modules:
            module = self._private_modules[name] = ModuleType(name)
            self._run(module, self._private_paths[name])
            if name != _PACKAGE_INIT:
                standard = builtins.__import__(name)
                vars(module).setdefault("__getattr__", lambda each: getattr(standard, each))
        return self._private_modules[name]

    def _import_siblings(self, names: Collection[str]) -> ModuleType:
        """Return the module for `from . import names` in a top-level module."""
        siblings = ModuleType("siblings")
        if _PACKAGE_INIT in self._private_paths:
            vars(siblings).update(vars(self._import_private(_PACKAGE_INIT)))
        vars(siblings).update({name: self(name) for name in names if self.is_own_module(name)})
        return siblings

    def find_spec(self, fullname: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if fullname in self._paths or fullname in self._packages:
            return ModuleSpec(fullname, self, is_package=fullname in self._packages)
        return None

    def exec_module(self, module: ModuleType) -> None:
        self.modules[module.__name__] = module
        if module.__name__ in self._paths:
            self._run(module, self._paths[module.__name__])

    @contextmanager
    def activate(self) -> Iterator[None]:
        """Make the submission's modules importable inside the block."""
        names = {*self._paths, *self._packages, *self.modules}
        replaced = {name: sys.modules.pop(name) for name in names if name in sys.modules}
        sys.modules.update(self.modules)
        sys.meta_path.insert(0, self)
        try:
            yield
        finally:
            sys.meta_path[:] = [finder for finder in sys.meta_path if finder is not self]
            for name in self.modules:
                sys.modules.pop(name, None)
            sys.modules.update(replaced)
