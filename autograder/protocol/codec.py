"""Converting values to the nodes of a message, and back."""

from collections.abc import Iterator, Sequence
from typing import Any, Protocol, cast

from autograder.protocol.kinds import Blob, Kind, find_kind, get_kind, require_type
from autograder.protocol.messages import (
    DEPTH_LIMIT,
    NODE_LIMIT,
    SIZE_LIMIT,
    Node,
    Payload,
    ProtocolError,
    Value,
    ValueTooLargeError,
)
from autograder.protocol.shared import TRACKED_SIZE_LIMIT, SharedValue, SharedValues, is_same_state
lazy from autograder.protocol.numpy_kinds import create_view, get_view_state

_NATIVE_TYPES = frozenset({type(None), bool, float})
_INT_LIMIT = 1 << 63
_ARRAY = "numpy.ndarray"
OBJECT_PREFIX = "@"
"""Starts the tag of a node that ObjectCodec converts."""


class ObjectCodec(Protocol):
    """Converts the values that are not plain data."""

    def find_object_kind(self, key: type | str) -> Kind | None:
        """Return the kind, by type or by tag, of a class that both processes have."""

    def encode_object(self, value: Any) -> tuple[str, Sequence[Any]]: ...
    def decode_object(self, tag: str, items: list[Any]) -> Any: ...


class _Encoder:
    def __init__(self, codec: Codec, shared: SharedValues) -> None:
        self._codec, self._shared = codec, shared
        self.blobs: list[Any] = []
        self.checked: set[int] = set()
        """The shared values that this message has compared with their snapshots."""
        self._node_count = 0

    def encode_items(self, items: Sequence[Any], depth: int) -> list[Value]:
        return [
            item
            if (item_type := type(item)) in _NATIVE_TYPES
            or (item_type is int and -_INT_LIMIT <= item < _INT_LIMIT)
            or (item_type is str and item.isascii())
            else self._encode(item, depth)
            for item in items
        ]

    def _encode(self, value: Any, depth: int) -> Value:
        self._node_count += 1
        if self._node_count > NODE_LIMIT:
            raise ValueTooLargeError(f"over {NODE_LIMIT:,} objects")
        if depth > DEPTH_LIMIT:
            raise ValueTooLargeError(f"a value that is nested over {DEPTH_LIMIT} deep")
        value_type = type(value)
        kind = find_kind(cast(type, value_type))
        if kind is None:
            if value_type is Blob:
                return self._add_blob("blob", value.data)
            if value_type is bytes:
                return self._add_blob("bytes", value)
            if value_type is str:
                return self._add_blob("str", value.encode(errors="surrogatepass"))
            if value_type is int:
                return self._add_blob(
                    "int", value.to_bytes(value.bit_length() // 8 + 1, signed=True)
                )
            if (kind := self._codec.objects.find_object_kind(value_type)) is None:
                tag, items = self._codec.objects.encode_object(value)
                return Node(tag, self.encode_items(items, depth + 1))
        if kind.set_state is None:
            return Node(kind.name, self.encode_items(kind.get_state(value), depth + 1))
        if shared := self._shared.by_identity.get(id(value)):
            return self.encode_update(shared, depth) or Node("shared", [shared.id])
        if kind.name == _ARRAY and self._codec.tracks_changes:
            base = self._shared.by_identity.get(id(value.base))
            if base and type(base.value) is value_type and (view := get_view_state(value)):
                return Node("view", self.encode_items(view, depth + 1))
        shared, state = self._shared.add(value, kind), kind.get_state(value)
        node = self._encode_state(kind.name, shared, state, depth)
        if kind.name == _ARRAY and self._codec.keeps_read_only and not value.flags.writeable:
            return Node("read-only", [node])
        return node

    def _add_blob(self, tag: str, data: Any) -> Node:
        self.blobs.append(data)
        return Node(tag, [])

    def _encode_state(self, tag: str, shared: SharedValue, state: list[Any], depth: int) -> Node:
        if self._codec.tracks_changes:
            self.checked.add(shared.id)
            self._shared.take_snapshot(shared, state)
        return Node(tag, [shared.id, *self.encode_items(state, depth + 1)])

    def encode_update(self, shared: SharedValue, depth: int) -> Node | None:
        """Return the new state of `shared`, or None if it has not changed."""
        if shared.snapshot is None or shared.id in self.checked:
            return None
        self.checked.add(shared.id)
        state = shared.kind.get_state(shared.value)
        if is_same_state(shared.snapshot, state):
            return None
        return self._encode_state("update", shared, state, depth)


class _Decoder:
    def __init__(self, codec: Codec, shared: SharedValues, blobs: Iterator[bytearray]) -> None:
        self._codec, self._shared, self._blobs = codec, shared, blobs
        self.touched: list[SharedValue] = []
        self._node_count = 0

    def decode_items(self, items: Sequence[Value], depth: int) -> list[Any]:
        return [self._decode(item, depth) if type(item) is Node else item for item in items]

    def _decode(self, node: Node, depth: int) -> Any:
        self._node_count += 1
        if self._node_count > 2 * NODE_LIMIT or depth > DEPTH_LIMIT + 2:
            raise ProtocolError("a value has too many parts, or is nested too deeply")
        tag, items = node.tag, node.items
        match tag:
            case "blob":
                return Blob(next(self._blobs))
            case "bytes":
                return bytes(next(self._blobs))
            case "str":
                return next(self._blobs).decode(errors="surrogatepass")
            case "int":
                return int.from_bytes(next(self._blobs), signed=True)
            case "view":
                return create_view(*self.decode_items(items, depth + 1))
            case "read-only":
                (array,) = self.decode_items(items, depth + 1)
                array.setflags(write=False)
                return array
            case "shared" | "update":
                shared = self._shared.by_id[require_type(items[0], int)]
                if tag == "update":
                    self._codec.record_undo(shared)
                    self._set_state(shared, self.decode_items(items[1:], depth + 1))
                self.touched.append(shared)
                return shared.value
        if tag[0] != OBJECT_PREFIX:
            kind = get_kind(tag)
        elif object_kind := self._codec.objects.find_object_kind(tag):
            kind = object_kind
        else:
            return self._codec.objects.decode_object(tag, self.decode_items(items, depth + 1))
        if kind.set_state is None:
            return kind.create(*self.decode_items(items, depth + 1))
        return self._decode_mutable(kind, items, depth + 1)

    def _decode_mutable(self, kind: Kind, items: list[Value], depth: int) -> Any:
        value_id = require_type(items[0], int)
        if value_id in self._shared.by_id:
            raise ProtocolError("a value's id is in use")
        if kind.header_size is None:
            value = kind.create(*self.decode_items(items[1:], depth))
            shared = self._shared.add(value, kind, value_id)
            self._take_snapshot(shared)
        else:
            header = self.decode_items(items[1 : 1 + kind.header_size], depth)
            shared = self._shared.add(kind.create(*header), kind, value_id)
            self._set_state(shared, header + self.decode_items(items[1 + len(header) :], depth))
        self.touched.append(shared)
        return shared.value

    def _set_state(self, shared: SharedValue, state: list[Any]) -> None:
        assert shared.kind.set_state
        shared.kind.set_state(shared.value, state)
        self._take_snapshot(shared)

    def _take_snapshot(self, shared: SharedValue) -> None:
        if self._codec.tracks_changes:
            self._shared.take_snapshot(shared, shared.kind.get_state(shared.value))


class Codec:
    """One side's encoder and decoder.

    With `tracks_changes`, a mutable value that has crossed is updated in place whenever the other
    side changes it, and keeps its identity. Without it, each message is a copy.
    """

    def __init__(
        self, objects: ObjectCodec, is_judge: bool, tracks_changes: bool, keeps_read_only: bool
    ) -> None:
        self.objects, self.tracks_changes = objects, tracks_changes
        self.keeps_read_only = keeps_read_only
        self._is_judge = is_judge
        self._shared = SharedValues(0 if is_judge else 1)
        self._touched: list[SharedValue] = []
        self.undo_log: list[tuple[Kind, Any, list[Any]]] | None = None
        """If set, it receives the earlier state of each value that the other side changes."""

    def record_undo(self, shared: SharedValue) -> None:
        if self.undo_log is not None and shared.snapshot is not None:
            self.undo_log.append((shared.kind, shared.value, shared.snapshot))

    def _get_table(self) -> SharedValues:
        return self._shared if self.tracks_changes else SharedValues(0)

    def pack(self, message: Payload, values: Sequence[Any], is_outermost: bool) -> list[Any]:
        """Fill `message` with `values` and pending changes, and return its blobs.

        Inside a callback, a large table is compared only where the last message touched it.
        Raises ValueTooLargeError.
        """
        shared = self._get_table()
        encoder, candidates = _Encoder(self, shared), []
        if shared.by_id:
            if is_outermost and self._is_judge:
                message.released_values = shared.release_excess()
            is_complete = is_outermost or shared.size <= TRACKED_SIZE_LIMIT
            candidates = list(shared.by_id.values()) if is_complete else self._touched
            message.updates = [n for each in candidates if (n := encoder.encode_update(each, 0))]
        message.values = encoder.encode_items(values, 0)
        if candidates:
            message.released_values += shared.release_unreferenced(candidates)
        if encoder.blobs:
            message.blob_sizes = list(map(len, encoder.blobs))
            if sum(message.blob_sizes) > SIZE_LIMIT:
                raise ValueTooLargeError(f"over {SIZE_LIMIT >> 20} MB of data")
        return encoder.blobs

    def unpack(self, message: Payload, blobs: list[bytearray]) -> list[Any]:
        """Apply the changes in `message`, and return its values. Raises ProtocolError."""
        shared = self._get_table()
        decoder = _Decoder(self, shared, iter(blobs))
        try:
            if message.updates:
                decoder.decode_items(message.updates, 0)
            values = decoder.decode_items(message.values, 0)
        except ProtocolError, ValueTooLargeError, MemoryError:
            raise
        except Exception as error:  # A constructor rejected what the other process sent.
            raise ProtocolError(f"a value is invalid: {type(error).__name__}") from error
        self._touched = decoder.touched if self.tracks_changes else []
        for value_id in message.released_values:
            shared.remove(value_id)
        return values
