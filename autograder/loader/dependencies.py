"""Which top-level statements and names a submission's functions depend on."""

import dis
import itertools
from collections import defaultdict
from collections.abc import Collection, Iterator
from types import CodeType

from autograder.loader.magics import RUN_FUNCTION
from autograder.loader.statements import Statement

_DYNAMIC_NAMES = {"__import__", "exec", "setattr", "globals", RUN_FUNCTION}


def _walk_code(code: CodeType | None) -> Iterator[CodeType]:
    if code is not None:
        yield code
        for constant in code.co_consts:
            if isinstance(constant, CodeType):
                yield from _walk_code(constant)


def _find_operands(statement: Statement, *operations: str) -> set[str]:
    return {
        instruction.argval
        for code in _walk_code(statement.code)
        for instruction in dis.get_instructions(code)
        if instruction.opname in operations
    }


def _find_attribute_owners(statement: Statement) -> set[str]:
    """Return the `f` of each `f.table = ...`."""
    pairs = itertools.pairwise(dis.get_instructions(statement.code) if statement.code else ())
    return {owner.argval for owner, store in pairs if store.opname == "STORE_ATTR"}


def find_needed_keys(statements: list[Statement], functions: Collection[str]) -> set[str]:
    """Return the keys of the statements that `functions` may depend on. It errs toward more."""
    reads = {s.key: _find_operands(s, "LOAD_NAME", "LOAD_GLOBAL") for s in statements}
    binds = {s.key: _find_operands(s, "STORE_NAME", "STORE_GLOBAL") for s in statements}
    definitions = {s.defines: s for s in statements if s.defines}
    # Variables that can change without being rebound, such as lists and arrays.
    mutable = {
        *binds[s.key] for s in statements if not (s.is_import or s.is_instant or s.is_function)
    }

    def find_changed_names(statement: Statement) -> set[str]:
        seen, changed, pending = set(), set(binds[statement.key]), set(reads[statement.key])
        while pending and not statement.is_function:
            seen.add(name := pending.pop())
            if name in definitions:
                changed |= _find_operands(definitions[name], "STORE_GLOBAL")
                pending |= reads[definitions[name].key] - seen
        return changed | (seen & mutable) | _find_attribute_owners(statement)

    changes = {s.key: find_changed_names(s) for s in statements}
    keys = {
        s.key
        for s in statements
        if s.is_import or (not s.is_function and reads[s.key] & _DYNAMIC_NAMES)
    }
    names = set(functions).union(*(reads[key] for key in keys))
    while added := [key for key in changes if key not in keys and changes[key] & names]:
        keys.update(added)
        names.update(*(reads[key] for key in added))
    return keys


def find_last_definition(statements: list[Statement], name: str) -> int | None:
    """Return the index of the last definition of `name` that is not a stub."""
    indices = (i for i, s in enumerate(statements) if s.defines == name and not s.is_stub)
    return max(indices, default=None)


def find_shadowed_functions(statements: list[Statement], functions: Collection[str]) -> list[str]:
    """Return the functions that use a name which a later statement reuses for something else.

    A later `def` only replaces the earlier one, unless it is a helper for a later question.
    """
    binders: dict[str, list[int]] = defaultdict(list)
    last_question = max((i for i, s in enumerate(statements) if s.defines in functions), default=0)
    for index, statement in enumerate(statements):
        for name in () if statement.is_fallback or statement.is_stub else statement.bound_names:
            if statement.defines and (name in functions or index > last_question):
                binders[name].clear()
            is_repeated_import = statement.is_import and any(
                statements[earlier].text == statement.text for earlier in binders[name][-1:]
            )
            if not is_repeated_import:
                binders[name].append(index)
    rebound = {name: indices[-1] for name, indices in binders.items() if len(indices) > 1}
    shadowed = []
    for function in functions if rebound else ():
        if (position := find_last_definition(statements, function)) is None:
            continue
        used, pending = set[str](), {function}
        while pending:
            used |= pending
            definitions = (statements[index] for name in pending for index in binders.get(name, ()))
            pending = {*code.co_names for s in definitions for code in _walk_code(s.code)} - used
        if any(rebound.get(name, -1) > position for name in used):
            shadowed.append(function)
    return shadowed
