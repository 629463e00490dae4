"""What the solution defines and uses. A submission gets no more access to the judge than that."""

import ast
import dataclasses
import enum
import io
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from autograder.model.layout import to_module_name
from autograder.protocol.proxies import COMPARING_METHODS, SPECIAL_METHODS
from autograder.submissions.definitions import DEFINITION_TYPES, parse_quietly, walk_top_level
from autograder.submissions.sources import read_code

_ORDERINGS = {"__lt__", "__le__", "__gt__", "__ge__"}
_FILE_ATTRIBUTES = frozenset({
    "read", "readline", "readlines", "write", "writelines", "seek", "tell", "flush", "close",
    "closed", "name", "mode",
})  # fmt: skip
_NEUTRAL_BASES = ("object", "ABC", "Generic", "Protocol", "Exception", "Enum")


@dataclass
class SolutionInterface:
    names: dict[str, list[str]] = field(default_factory=dict)
    """The top-level names of each module."""
    library_imports: dict[str, tuple[str, str]] = field(default_factory=dict)
    """The module and the attribute, if any, of each name that is imported from a library."""
    class_methods: dict[str, set[str]] = field(default_factory=dict)
    library_bases: set[str] = field(default_factory=set)
    """The classes that extend a library's class, whose methods are unknown."""
    words: set[str] = field(default_factory=set)
    """Every attribute, name and short string in the source."""

    def defines_method(self, class_name: str, method: str, has_base_value: bool) -> bool:
        """Return whether the solution has such a class with this comparing method."""
        if class_name not in self.class_methods:  # It may use a library's class of that name.
            return class_name[:1].isalpha() and class_name in self.words and not has_base_value
        inherits_it = class_name in self.library_bases and not has_base_value
        return inherits_it or method in self.class_methods[class_name]


def _add_class(interface: SolutionInterface, node: ast.ClassDef) -> None:
    assigned = (t for each in node.body if isinstance(each, ast.Assign) for t in each.targets)
    methods = {getattr(each, "name", "") for each in node.body} | set(map(ast.unparse, assigned))
    decorators = " ".join(map(ast.unparse, node.decorator_list))
    if "dataclass" in decorators or "define" in decorators:
        methods.add("__eq__")
    if "total_ordering" in decorators or "order=True" in decorators:
        methods |= _ORDERINGS
    for base in (ast.unparse(each).partition("[")[0].rpartition(".")[2] for each in node.bases):
        methods |= interface.class_methods.get(base, set())
        is_library = base not in interface.class_methods and base not in _NEUTRAL_BASES
        if is_library or base in interface.library_bases:
            interface.library_bases.add(node.name)
    if "__eq__" in methods:
        methods |= {"__ne__", "__hash__"}
    interface.class_methods[node.name] = methods & COMPARING_METHODS


def _list_top_level_names(
    interface: SolutionInterface, tree: ast.Module, own_modules: set[str]
) -> list[str]:
    names = []
    for node in walk_top_level(tree.body):
        if isinstance(node, DEFINITION_TYPES):
            names.append(node.name)
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            stored = (n for n in ast.walk(node) if isinstance(getattr(n, "ctx", None), ast.Store))
            names += (each.id for each in stored if isinstance(each, ast.Name))
        for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
            names.append(name := alias.asname or alias.name.partition(".")[0])
            if isinstance(node, ast.ImportFrom):
                source = ("." if node.level else node.module or ""), alias.name
            else:
                source = (alias.name if alias.asname else name), ""
            if source[0] != "." and source[0].partition(".")[0] not in own_modules:
                interface.library_imports[name] = source
    return names


def read_interface(files: Mapping[str, bytes]) -> SolutionInterface:
    """Analyse the source of the solution's `files`. Raises ValueError if one is not text."""
    module_names = {path: to_module_name(path) for path in files if path.endswith(".py")}
    interface, classes = SolutionInterface(), []
    own_modules = {part for name in module_names.values() for part in name.split(".")}
    for path, module in module_names.items():
        tree = parse_quietly(read_code(path, files[path])) or ast.Module([], [])
        interface.names[module] = _list_top_level_names(interface, tree, own_modules)
        for node in ast.walk(tree):
            match node:
                case ast.ClassDef():
                    classes.append(node)
                case ast.Attribute(attr=word) | ast.Name(word) | ast.Constant(str(word)):
                    interface.words.add(word)
    for module, names in interface.names.items():
        if "*" in names:
            interface.names[module] = sorted({*each for each in interface.names.values()} - {"*"})
    for _ in range(2):  # A base class may be in a later file.
        interface.library_bases.clear()
        for node in classes:
            _add_class(interface, node)
    return interface


def _is_mock(value: Any) -> bool:
    return any(base.__module__ == "unittest.mock" for base in type(value).__mro__)


def _may_use_attribute(target: Any, name: str, interface: SolutionInterface | None) -> bool:
    if name in ("__name__", "__qualname__", "__doc__"):
        return interface is None or not interface.words.isdisjoint({name, "wraps"})
    if name.startswith("__"):
        return False
    if _is_mock(target):  # Its own attributes record the calls that the test will assert.
        return not hasattr(type(target), name) and not name.startswith(("_", "method_calls"))
    if isinstance(target, enum.Enum | enum.EnumType):
        return name in ("name", "value") or name in getattr(target, "__members__", ())
    if callable(target):
        return False
    if isinstance(target, io.IOBase):
        return name in _FILE_ATTRIBUTES
    fields = (
        [each.name for each in dataclasses.fields(target)]
        if dataclasses.is_dataclass(target)
        else ()
    )
    is_field = name in fields or name in getattr(type(target), "_fields", ())
    return is_field or interface is None or name in interface.words


def is_allowed(operation: str, values: list[Any], interface: SolutionInterface | None) -> bool:
    """Return whether a worker may apply `operation` to an object that a test passed to it.

    It may call a callable, and nothing else. Of another object it may use the special methods, the
    data fields, and the attributes that the solution uses.
    """
    target = values[0]
    if operation in ("getattr", "setattr"):
        name = values[1]
        is_writable = operation == "getattr" or not (callable(target) or name.startswith("__"))
        return type(name) is str and is_writable and _may_use_attribute(target, name, interface)
    if operation in ("call", "__eq__", "__ne__", "__hash__"):
        return True
    is_opaque = callable(target) and not _is_mock(target) and not isinstance(target, enum.EnumType)
    return not is_opaque and operation in (*SPECIAL_METHODS, "base_value", "copy", "deepcopy")
