"""Parsing the times that people and LMSs write."""

import functools
import re
import warnings
from contextlib import suppress
from datetime import datetime

lazy from dateutil import parser

from autograder.common.errors import InputError
from autograder.grading.policy import Policy

_DEFAULTS = datetime(2000, 1, 1), datetime(2004, 3, 2, 1)
"""Parsing with both shows whether a text omits the year, the day or the hour."""


@functools.lru_cache(maxsize=1 << 14)
def list_time_readings(text: str) -> frozenset[datetime]:
    """Return each time that `text` can mean: none, one, or two for 03/04/2027."""
    with suppress(ValueError):
        if ":" in text:
            return frozenset([datetime.fromisoformat(text)])
    # dateutil reads UTC+2 as POSIX does, as two hours behind.
    plain = re.sub(r"\b(UTC|GMT) ?(?=[+-]\d)", "", text, flags=re.I)
    orders = (False,) if text[:4].isdigit() else (False, True)
    try:
        with warnings.catch_warnings(action="error"):  # It warns of an unknown zone, and drops it.
            readings = [
                {parser.parse(plain, default=each, dayfirst=day_first) for each in _DEFAULTS}
                for day_first in orders
            ]
    except ValueError, OverflowError, Warning:
        return frozenset()
    return frozenset(each.pop() for each in readings if len(each) == 1)


def parse_time(text: str, what: str, policy: Policy) -> datetime:
    """Return `text` in UTC. Raises InputError, starting with `what`, if it is ambiguous."""
    readings = list_time_readings(text)
    if len(readings) != 1:
        problem = "can be read in two ways" if readings else "is not a complete date and time"
        raise InputError(f"{what} {text!r} {problem}. Write it as 2027-03-04T23:59.")
    return policy.to_utc(next(iter(readings)), f"{what} {text!r}")
