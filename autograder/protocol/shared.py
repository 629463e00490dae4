"""The mutable values that have crossed, so that changes and identity can cross too."""

import itertools
import operator
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, cast

from autograder.protocol.kinds import Blob, Kind, find_kind

TRACKED_SIZE_LIMIT = 5000
"""Items that stay in step between calls. A larger value is copied back once, after its call."""


@dataclass(slots=True, eq=False)
class SharedValue:
    id: int
    value: Any
    kind: Kind
    snapshot: list[Any] | None = None
    """Its state when it last crossed."""
    size: int = 0


def _count_references(shared: SharedValue) -> int:
    return sys.getrefcount(shared.value)


_UNREFERENCED = _count_references(SharedValue(0, [], Kind("", list, list)))


def _copy_item(item: Any) -> Any:
    if type(item) is Blob:
        return Blob(bytearray(item.data))
    return tuple(map(_copy_item, item)) if type(item) is tuple else item


def _measure_item(item: Any) -> int:
    if type(item) is Blob:
        return 1 + len(item.data) // 64
    return sum(map(_measure_item, item)) if type(item) is tuple else 1


def _is_same_item(old: Any, new: Any) -> bool:
    item_type = type(old)
    if old is new or item_type is not type(new):
        return old is new
    if item_type is Blob:
        return len(old.data) == len(new.data) and bool(old.data.startswith(new.data))
    if item_type in (int, str, bytes):
        return bool(old == new)
    if item_type is float:
        return bool(old.hex() == new.hex())
    kind = find_kind(cast(type, item_type))
    if kind is None or kind.set_state:
        return False
    return is_same_state(kind.get_state(old), kind.get_state(new))


def is_same_state(old: list[Any], new: list[Any]) -> bool:
    """Compare two states: mutable items by identity, and immutable ones by value."""
    return len(old) == len(new) and (
        all(map(operator.is_, old, new, strict=True))
        or all(map(_is_same_item, old, new, strict=True))
    )


class SharedValues:
    """One side's table. The two sides number their values with odd and even ids."""

    def __init__(self, first_id: int) -> None:
        self.by_id: dict[int, SharedValue] = {}
        self.by_identity: dict[int, SharedValue] = {}
        self.size = 0
        self._ids = itertools.count(first_id, 2)

    def add(self, value: Any, kind: Kind, value_id: int | None = None) -> SharedValue:
        shared = SharedValue(next(self._ids) if value_id is None else value_id, value, kind)
        self.by_id[shared.id] = self.by_identity[id(value)] = shared
        return shared

    def take_snapshot(self, shared: SharedValue, state: list[Any]) -> None:
        if {Blob, tuple}.isdisjoint(map(type, state)):
            size = 1 + len(state)
        else:
            state, size = list(map(_copy_item, state)), 1 + sum(map(_measure_item, state))
        self.size += size - shared.size
        shared.snapshot, shared.size = state, size

    def remove(self, value_id: int) -> None:
        if shared := self.by_id.pop(value_id, None):
            self.by_identity.pop(id(shared.value), None)
            self.size -= shared.size
            shared.value = shared.snapshot = None

    def clear(self) -> None:
        self.by_id.clear()
        self.by_identity.clear()

    def release_unreferenced(self, candidates: Iterable[SharedValue]) -> list[int]:
        """Remove the candidates that only this table refers to. Returns their ids."""
        released = []
        for shared in candidates:
            if shared.snapshot is not None and _count_references(shared) <= _UNREFERENCED:
                released.append(shared.id)
                self.remove(shared.id)
        return released

    def release_excess(self) -> list[int]:
        """Remove the largest values until the table is within its limit. Returns their ids."""
        released: list[int] = []
        if self.size > TRACKED_SIZE_LIMIT:
            for shared in sorted(self.by_id.values(), key=lambda each: -each.size):
                if self.size <= TRACKED_SIZE_LIMIT:
                    break
                released.append(shared.id)
                self.remove(shared.id)
        return released
