"""Formatting values, and escaping untrusted text."""

import re
from collections.abc import Iterable
lazy import difflib

# Control characters, bidirectional overrides, and code points that UTF-8 or XML cannot encode.
_UNSAFE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_CHOICE_LIMIT = 40


def escape_controls(text: str, limit: int = 8000) -> str:
    """Return `text` truncated to `limit` characters, with control characters escaped."""
    if len(text) > limit:
        text = text[:limit] + " [truncated]"
    return text if text.isprintable() else _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def to_single_line(text: str, limit: int = 1000) -> str:
    """Escape `text` as `escape_controls` does, and its newlines too."""
    return escape_controls(text, limit).replace("\n", "\\n").replace("\t", " ")


def format_count(number: int, noun: str) -> str:
    """Return "1 file" or "2,000 files"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def format_points(hundredths: int) -> str:
    """Return 1250 as "12.5"."""
    whole, fraction = divmod(abs(hundredths), 100)
    return f"{'-' if hundredths < 0 else ''}{whole}.{fraction:02d}".rstrip("0").rstrip(".")


def format_choices(given: str, known: Iterable[str]) -> str:
    """Return sentences that suggest the closest of the `known` names, and list them."""
    names = list(known)
    closest = difflib.get_close_matches(given, names, n=1)
    suggestion = f"Did you mean {closest[0]}? " if closest else ""
    if len(names) > _CHOICE_LIMIT:
        return suggestion.strip()
    return f"{suggestion}The choices are: {', '.join(names) or 'none'}."
