"""Keys that change exactly when a stored plan or verdict could.

Points, titles, weights and the handout are in no verdict's key. A kit question's key covers only
the code that its checks can reach, found by name and erring toward more.
"""

import ast
import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from autograder.common.hashing import compute_digest
from autograder.execution.jobs import Bundle
from autograder.model.assignment import SETTINGS_FILE
from autograder.model.checks import Check, format_title
from autograder.model.course import PUBLIC_ROOT, REFERENCE_ROOT
from autograder.model.layout import select_given_files
from autograder.submissions.definitions import DEFINITION_TYPES, parse_quietly

_PURE_DECORATORS = ("check", "instance", "pytest.", "functools.", "lru_cache", "cache", "dataclass")
_REFLECTION = frozenset(
    {"globals", "vars", "eval", "exec", "getattr", "getfixturevalue", "modules"}
)
_VERDICT_SETTINGS = (
    "name", "forbidden", "packages", "time_limit", "scale_time_limit", "time_factor", "copy_back",
    "share_worker",
)  # fmt: skip
_IMPLICIT_PREFIXES = ("pytest_", "setup", "teardown", "setUp", "tearDown", "__")

type _StatementIndex = dict[str, list[tuple[str, set[str]]]]


def _find_words(node: ast.AST) -> set[str]:
    """Return every identifier that `node` could refer to, including fixture names."""
    words, harmless = set[str](), set[ast.AST]()
    for each in ast.walk(node):
        match each:
            case ast.Call(ast.Name("getattr") as function, [_, ast.Constant(), *_]):
                harmless.add(function)  # It reads only the name that its constant gives.
            case ast.Name() if each in harmless:
                pass
            case (
                ast.Name(word) | ast.Attribute(attr=word) | ast.arg(word) | ast.Constant(str(word))
            ):
                words.add(word)
    return words


def _get_private_name(node: ast.stmt) -> str | None:
    """Return the name that `node` defines, if it can affect only code that uses the name."""
    if isinstance(node, DEFINITION_TYPES):
        decorators = list(map(ast.unparse, node.decorator_list))
        is_pure = all(
            each.startswith(_PURE_DECORATORS) and "autouse" not in each and "name=" not in each
            for each in decorators
        )
        return node.name if is_pure and not node.name.startswith(_IMPLICIT_PREFIXES) else None
    match node:
        case ast.Assign([ast.Name(name)], value) if not name.startswith("pytest"):
            return None if any(isinstance(each, ast.Call) for each in ast.walk(value)) else name
    return None


def _remove_weights(tree: ast.Module) -> None:
    for node in ast.walk(tree):
        for decorator in getattr(node, "decorator_list", ()):
            if isinstance(decorator, ast.Call) and ast.unparse(decorator.func) == "check":
                decorator.keywords = [each for each in decorator.keywords if each.arg != "weight"]
                decorator.args[1:2] = [ast.Constant(1)] if len(decorator.args) > 2 else []


class SuiteAnalysis:
    """Parses a bundle's Python files once, without running them."""

    def __init__(self, bundle: Bundle) -> None:
        self.bundle = bundle
        self._docstrings: dict[str, str] = {}
        self._trees: dict[str, ast.Module] = {}
        self._data: dict[str, bytes] = {}
        for root, side in ((PUBLIC_ROOT, "public"), (REFERENCE_ROOT, "hidden")):
            for path, data in bundle.get_files(root).items():
                if path.endswith(".py") and (tree := parse_quietly(data)):
                    self._extract_docstrings(tree, f"{side}/{path}")
                    self._trees[f"{side}/{path}"] = tree
                elif path != SETTINGS_FILE:
                    self._data[f"{side}/{path}"] = data
        assignment = bundle.assignment
        solution = {
            path: ast.dump(tree) if path.endswith(".py") and (tree := parse_quietly(data)) else data
            for path, data in (bundle.solution.files if bundle.solution else {}).items()
        }
        self._common = compute_digest(
            bundle.engine,
            bundle.confine,
            self._data,
            solution,
            assignment.definitions,
            assignment.suite,
            [getattr(assignment, name) for name in _VERDICT_SETTINGS],
        )
        questions = [(q.name, q.tests, q.public_tests, q.visible) for q in assignment.questions]
        self.plan_key = compute_digest(self._common, questions, self._dump_trees())
        """Changes whenever pytest could collect other checks, or other weights."""

    def _dump_trees(self) -> dict[str, str]:
        return {path: ast.dump(tree) for path, tree in self._trees.items()}

    def _extract_docstrings(self, node: ast.Module | ast.stmt, node_id: str) -> None:
        """Remove the docstrings of a module and of its tests, and record them by id."""
        body = vars(node)["body"]
        is_test = not isinstance(node, DEFINITION_TYPES) or node.name.lower().startswith("test")
        match body[:1]:
            case [ast.Expr(ast.Constant(str(docstring)))] if is_test:
                self._docstrings[node_id] = docstring
                del body[0]
            case _:
                self._docstrings[node_id] = ""
        for child in body if not isinstance(node, ast.FunctionDef) else ():
            if isinstance(child, DEFINITION_TYPES):
                self._extract_docstrings(child, f"{node_id}::{child.name}")

    def refresh_titles(self, checks: Sequence[Check]) -> list[Check]:
        """Return the checks of a stored plan, with titles from today's docstrings."""
        return [
            replace(check, title=format_title(docstring or name, check.parameters))
            if (docstring := self._docstrings.get(check.function_id)) is not None
            else check
            for check in checks
            for name in [check.function_id.rpartition("::")[2]]
        ]

    def _index_statements(self) -> _StatementIndex:
        """Return the dump and the words of each statement, by the name that reaches it.

        Statements that can affect any check are under ''.
        """
        assignment = self.bundle.assignment
        given = select_given_files(self.bundle.get_files(PUBLIC_ROOT), assignment)
        by_name: _StatementIndex = defaultdict(list)
        for path, tree in self._trees.items():
            _remove_weights(tree)
            is_global = posixpath.basename(path) == "conftest.py" or path.partition("/")[2] in given
            for node in tree.body:
                name = "" if is_global else _get_private_name(node) or ""
                is_import = isinstance(node, ast.Import | ast.ImportFrom)
                by_name[name].append(
                    (f"{path} {ast.dump(node)}", set() if is_import else _find_words(node))
                )
                for alias in (each for each in ast.walk(node) if isinstance(each, ast.alias)):
                    if alias.asname:
                        by_name[alias.asname].append(("", {alias.name}))
        return by_name

    def compute_question_keys(self, checks: Sequence[Check], seed: str) -> dict[str, str]:
        """Return the key of each question's verdicts."""
        assignment, keys = self.bundle.assignment, dict[str, str]()
        by_question = defaultdict(list)
        for check in checks:
            by_question[check.question].append(check)
        by_name = {} if assignment.suite else self._index_statements()
        # An imported suite's tests share state, so any of them can affect the others.
        whole = (
            compute_digest(self._dump_trees(), [(c.id, c.hidden) for c in checks])
            if assignment.suite
            else ""
        )
        for question in assignment.questions:
            own = by_question[question.name]
            names = {*check.function_id.split("::")[1:] for check in own}
            code = whole or [*_collect_reachable(by_name, names)]
            dependencies = (
                [keys[name] for name in assignment.get_dependencies(question.name)]
                if question.depends_on
                else []
            )
            described = [(check.id, check.scale) for check in own]
            keys[question.name] = compute_digest(self._common, seed, described, code, dependencies)
        return keys


def _collect_reachable(by_name: _StatementIndex, names: set[str]) -> Iterator[str]:
    reached, pending = set[str](), {"", *names}
    while pending:
        reached |= pending
        words = {*words for name in pending for _, words in by_name.get(name, ())}
        pending = (set(by_name) if words & _REFLECTION else words & by_name.keys()) - reached
    for name in sorted(reached):
        yield from (dump for dump, _ in by_name.get(name, ()))
