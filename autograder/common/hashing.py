"""One-way hashes: seeds derived from other seeds, and keys derived from content."""

import hashlib

import msgspec

PUBLIC_SEED = 0
"""Public checks use the same instances on a student's machine and at grading."""

_encode = msgspec.msgpack.Encoder(order="deterministic").encode


def derive_seed(*parts: object) -> int:
    """Return a 128-bit seed from which `parts` cannot be recovered."""
    return int.from_bytes(hashlib.sha256(repr(parts).encode()).digest()[:16], "big")


def compute_digest(*values: object) -> str:
    """Return a 128-bit hexadecimal hash of values that MessagePack can encode."""
    return hashlib.sha256(_encode(values)).hexdigest()[:32]
