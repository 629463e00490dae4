"""The state of the running check, which the kit's free functions read implicitly."""

from collections.abc import Callable, Hashable
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from autograder.common.hashing import PUBLIC_SEED


class Reading(NamedTuple):
    """Another way to read an answer, such as with its parts swapped."""

    key: Hashable
    diagnosis: str
    keeps_shapes: bool = True
    """If False, it is tried only after an answer had the wrong type or shape."""


@dataclass
class CheckContext:
    seed: object = PUBLIC_SEED
    instances: dict[Hashable, Any] = field(default_factory=dict)
    reading: Hashable = None
    """The key of the reading that this run of the check uses."""
    offered_readings: dict[Hashable, Reading] = field(default_factory=dict)
    form_mistakes: dict[str, str] = field(default_factory=dict)
    """The call and the detail of each one's first occurrence, by diagnosis."""
    last_call: Callable[[], str] | None = None
    """Formats the latest call of the submission."""


current_context = ContextVar[CheckContext]("current_context")


def get_context() -> CheckContext:
    """Return the running check's context. Outside a check it has the public seed."""
    if (context := current_context.get(None)) is None:
        current_context.set(context := CheckContext())
    return context


def note_form_mistake(diagnosis: str, detail: str = "") -> None:
    """Record a mistake of form. If the check then passes, it earns 70% of its points."""
    if diagnosis not in (context := get_context()).form_mistakes:
        call = context.last_call() if context.last_call else ""
        context.form_mistakes[diagnosis] = f"{call}\n{detail}".strip()


def use_reading(reading: Reading) -> bool:
    """Return whether this run uses `reading`. Otherwise offer it for a rerun after a failure."""
    context = get_context()
    if context.reading != reading.key:
        context.offered_readings.setdefault(reading.key, reading)
        return False
    note_form_mistake(reading.diagnosis)
    return True
