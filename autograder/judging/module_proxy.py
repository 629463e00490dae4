"""What `import NAME` gives an imported test: a proxy of the module in the worker."""

import importlib
import importlib.abc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

from autograder.judging.student import Student
from autograder.kit.failures import REMOTE_REPLY, Wrong
from autograder.model.checks import Outcome
from autograder.protocol.proxies import get_remote_attribute


class _MissingName:
    """Stands for a name that the submission lacks, so that only the tests that use it fail."""

    def __init__(self, student: Student, name: str) -> None:
        self._student, self._name = student, name

    def _fail(self, *_args: Any, **_kwargs: Any) -> NoReturn:
        self._student.require_definition(self._name)
        self._student.state.failure = Wrong(f"`{self._name}` is not defined.", "", Outcome.MISSING)
        raise self._student.state.failure

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith(("_", "pytest")):  # pytest inspects every name of a test module.
            raise AttributeError(name)
        self._fail()

    __call__ = __eq__ = __ne__ = __bool__ = __iter__ = __len__ = __getitem__ = __hash__ = _fail
    __instancecheck__ = _fail


class ModuleFinder(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Serves the submission's module, its submodules and its aliases. `directory` is nominal."""

    def __init__(self, student: Student, directory: Path) -> None:
        assert student.assignment.suite
        self.student, self._directory = student, directory
        self._name = student.assignment.name
        self._import_names = (self._name, *student.assignment.suite.import_names)
        self._handles: dict[str, Any] = {}
        self.is_collecting = True

    def _resolve_alias(self, fullname: str) -> str | None:
        for name in self._import_names:
            if fullname == name or fullname.startswith(f"{name}."):
                return self._name + fullname.removeprefix(name)
        return None

    def find_spec(self, fullname: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if (module_name := self._resolve_alias(fullname)) is None:
            return None
        interface = self.student.environment.interface
        if interface and module_name not in interface.names:
            return None
        spec = ModuleSpec(fullname, self, loader_state=module_name, is_package=True)
        spec.origin = str(self._directory / self.student.assignment.filename)
        spec.has_location = True
        return spec

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        module = _ModuleProxy(spec.name)
        vars(module).update(_proxy_finder=self, _proxy_name=spec.loader_state)
        del vars(module)["__doc__"]
        return module

    def exec_module(self, module: ModuleType) -> None:
        """The worker has run the module already, or runs it on first use."""

    def get_handle(self, module_name: str) -> Any:
        if module_name not in self._handles:
            self._handles[module_name] = self.student.get_connection().request(
                "import", module_name
            )
        return self._handles[module_name]

    def list_public_names(self, module_name: str) -> list[str]:
        """Return `__all__`. The submission must not choose which names a test module gets."""
        if interface := self.student.environment.interface:
            return [name for name in interface.names[module_name] if not name.startswith("_")]
        names = self.student.get_connection().request("dir", self.get_handle(module_name))
        return [name for name in names if not name.startswith("_")]

    def get_attribute(self, module_name: str, name: str) -> Any:
        interface = self.student.environment.interface
        expected = (
            interface.names[module_name] if interface else self.student.assignment.definitions
        )
        is_imported_by_name = self.is_collecting and name in expected
        if is_imported_by_name and interface and name in interface.library_imports:
            # A test that gets `np` by `import *` must not get the submission's.
            module, attribute = interface.library_imports[name]
            library = (
                importlib.import_module(module)
                if not attribute
                else __import__(module, fromlist=[attribute])
            )
            return getattr(library, attribute) if attribute else library
        try:
            return get_remote_attribute(
                self.student.get_connection(), self.get_handle(module_name), name
            )
        except Exception as error:
            if is_imported_by_name and hasattr(error, REMOTE_REPLY):
                return _MissingName(self.student, name)
            raise

    @contextmanager
    def activate(self) -> Iterator[None]:
        """Serve imports inside the block. A dotted alias gets empty parent packages if needed."""
        parents = _ParentPackages(self._import_names)
        sys.meta_path[:] = [self, *sys.meta_path, parents]
        try:
            yield
        finally:
            sys.meta_path[:] = [each for each in sys.meta_path if each not in (self, parents)]
            for name in [n for n in sys.modules if self._resolve_alias(n) or parents.find_spec(n)]:
                del sys.modules[name]


class _ParentPackages(importlib.abc.MetaPathFinder):
    def __init__(self, import_names: tuple[str, ...]) -> None:
        self._import_names = import_names

    def find_spec(self, fullname: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        is_parent = any(name.startswith(f"{fullname}.") for name in self._import_names)
        return ModuleSpec(fullname, None, is_package=True) if is_parent else None


class _ModuleProxy(ModuleType):
    _proxy_finder: ModuleFinder
    _proxy_name: str

    @property
    def __doc__(self) -> Any:  # type: ignore[override]
        return self._proxy_finder.get_attribute(self._proxy_name, "__doc__")

    def __getattr__(self, name: str) -> Any:
        if name == "__all__":
            return self._proxy_finder.list_public_names(self._proxy_name)
        if name.startswith("__") and name not in ("__version__", "__author__"):
            raise AttributeError(name)
        return self._proxy_finder.get_attribute(self._proxy_name, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name.startswith("__"):
            super().__setattr__(name, value)
        elif not isinstance(value, _ModuleProxy):
            setattr(self._proxy_finder.get_handle(self._proxy_name), name, value)
        elif not self._is_shadowed_submodule(name):
            super().__setattr__(name, value)

    def _is_shadowed_submodule(self, name: str) -> bool:
        """A package may export a function under the name of the submodule that defines it."""
        try:
            return type(self.__getattr__(name)).__name__ not in ("module", "_MissingName")
        except AttributeError:
            return False

    def __delattr__(self, name: str) -> None:
        delattr(self._proxy_finder.get_handle(self._proxy_name), name)

    def __dir__(self) -> list[str]:
        return dir(self._proxy_finder.get_handle(self._proxy_name))
