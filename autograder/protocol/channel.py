"""Frames between a judge and a worker.

A frame is a header and a body. The body of a MESSAGE frame is MessagePack, and the message's blobs
follow it. The body of any other frame is the vectors of a product, and its reply has no header.
"""

import struct
from collections.abc import Buffer, Callable, Sequence
from typing import Any, Protocol

import msgspec

from autograder.protocol.messages import (
    HEAD_LIMIT,
    SIZE_LIMIT,
    Message,
    Payload,
    ProtocolError,
    ValueTooLargeError,
)

MESSAGE, FIRST_PRODUCT = 0, 1
"""Tags. A product with operator i has FIRST_PRODUCT + 2i, and with its transpose one more."""
HEADER = struct.Struct("<HHI")
"""The tag, the products that the worker answered from its cache, and the body's size."""

_HEADER_SIZE = HEADER.size
_CHUNK_SIZE = 1 << 16
_encode = msgspec.msgpack.Encoder().encode


class ConnectionClosedError(Exception):
    """The other process closed the link, or exited."""


class Link(Protocol):
    """A socket, or a pair of pipes. A timeout is a TimeoutError or a BlockingIOError."""

    def settimeout(self, seconds: float, /) -> None: ...
    def recv(self, size: int, /) -> bytes: ...
    def recv_into(self, buffer: Any, /) -> int: ...
    def send(self, data: Any, /) -> int: ...
    def close(self) -> None: ...


class Channel:
    """`on_wait` is called whenever the other process blocks a transfer. It may raise to abort."""

    def __init__(
        self, link: Link, incoming: Any, on_wait: Callable[[], None] = lambda: None
    ) -> None:
        self._recv, self._recv_into, self._send = link.recv, link.recv_into, link.send
        self._decode = msgspec.msgpack.Decoder(incoming).decode
        self._on_wait = on_wait
        self._buffer, self._offset = b"", 0

    def send_message(self, message: Message, blobs: Sequence[Buffer] = ()) -> None:
        """Raises ValueTooLargeError before it writes anything, or ConnectionClosedError."""
        body = _encode(message)
        if not isinstance(message, Payload):
            self.write(HEADER.pack(MESSAGE, 0, len(body)) + body)
            return
        if len(body) > HEAD_LIMIT:
            raise ValueTooLargeError(f"over {HEAD_LIMIT >> 20} MB of text and numbers")
        parts = [HEADER.pack(MESSAGE, 0, len(body)), body]
        for blob, size in zip(blobs, message.blob_sizes, strict=True):
            if size < _CHUNK_SIZE:
                parts.append(bytes(blob))
            else:
                self.write(b"".join(parts))
                self.write(memoryview(blob))
                parts.clear()
        self.write(b"".join(parts))

    def receive_frame(self) -> tuple[int, int, bytes | bytearray]:
        """Return the next frame's tag, cached product count and body."""
        data, start = self._buffer, self._offset
        if start == len(data):
            try:
                data = self._recv(_CHUNK_SIZE)
            except OSError:  # The retry below tells a timeout from a closed link.
                data = b""
            start = 0
        while len(data) - start < _HEADER_SIZE:
            self._on_wait()
            data, start = data[start:] + self._retry(self._recv, _CHUNK_SIZE), 0
        tag, cached_count, size = HEADER.unpack_from(data, start)
        start += _HEADER_SIZE
        self._buffer = data
        if start + size <= len(data):
            self._offset = start + size
            return tag, cached_count, data[start : start + size]
        if size > SIZE_LIMIT:
            raise ProtocolError("a frame exceeds the size limit")
        self._offset = start
        return tag, cached_count, self._read(size)

    def decode_message(self, body: bytes | bytearray) -> tuple[Any, list[bytearray]]:
        """Return the message in a MESSAGE frame, and its blobs. Raises ProtocolError."""
        try:
            message = self._decode(body)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise ProtocolError(str(error)) from None
        sizes = message.blob_sizes if isinstance(message, Payload) else ()
        if not sizes:
            return message, []
        if sum(sizes) > SIZE_LIMIT or len(sizes) > HEAD_LIMIT // 32:
            raise ProtocolError("a message's blobs exceed the size limit")
        return message, [self._read(size) for size in sizes]

    def receive_message(self) -> tuple[Any, list[bytearray]]:
        return self.decode_message(self.receive_frame()[2])

    def request_product(self, tag: int, cached_count: int, vectors: bytes, size: int) -> bytes:
        """Send `vectors`, and return the `size` bytes of their products."""
        self.write(HEADER.pack(tag, cached_count, len(vectors)) + vectors)
        result = self._recv(size) if size else b""
        return result if len(result) == size else result + self._read(size - len(result))

    def write(self, data: bytes | memoryview) -> None:
        try:
            sent = self._send(data)
        except OSError:  # The retry below tells a timeout from a closed link.
            sent = 0
        while sent < len(data):
            self._on_wait()
            sent += self._retry(self._send, memoryview(data)[sent:])

    def _read(self, size: int) -> bytearray:
        start = self._offset
        filled = min(size, len(self._buffer) - start)
        self._offset += filled
        result = bytearray(size)
        with memoryview(result) as view:
            view[:filled] = self._buffer[start : start + filled]
            while filled < size:
                self._on_wait()
                filled += self._retry(self._recv_into, view[filled:])
        return result

    def _retry(self, operation: Callable[[Any], Any], argument: Any) -> Any:
        while True:
            try:
                result = operation(argument)
            except TimeoutError, BlockingIOError:
                self._on_wait()
                continue
            except OSError:
                raise ConnectionClosedError from None
            if not result:
                raise ConnectionClosedError
            return result
