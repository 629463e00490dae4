"""The schema of policy.toml: the deadline, penalties, groups, extra credit and manual parts."""

import math
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

from msgspec import Meta, Struct, ValidationError

from autograder.common.errors import InputError
from autograder.model.assignment import Positive

Percent = Annotated[float, Meta(ge=0, le=100)]


class Policy(Struct, forbid_unknown_fields=True):
    format: Literal[1] = 1
    deadline: datetime | None = None
    timezone: str = ""
    """Of every time without a zone, in this file, the download or the roster."""
    grace_minutes: Annotated[float, Meta(ge=0, le=1e6)] = 0
    penalty_per_day: Percent = 0
    penalty_cap: Percent = 100
    extra_credit: Literal["add", "cap", "ignore"] = "add"
    group_column: str = ""
    """The roster column whose members share a submission."""
    extensions: dict[str, datetime] = {}
    manual: dict[str, Positive] = {}

    def __post_init__(self) -> None:
        try:
            ZoneInfo(self.timezone or "UTC")
        except KeyError, ValueError, OSError:
            raise ValueError(
                f"timezone {self.timezone!r} is not a zone such as Europe/Berlin"
            ) from None
        if self.deadline is None and (self.penalty_per_day or self.extensions):
            raise ValueError("a penalty or an extension needs a deadline")
        times = {f"the extension of {student}": time for student, time in self.extensions.items()}
        for what, time in {"the deadline": self.deadline, **times}.items():
            if time and not time.tzinfo and not self.timezone:
                raise ValueError(
                    f"{what} has no time zone. Add an offset, as in 2027-03-04T23:59:00-05:00, "
                    'or a line such as timezone = "America/New_York"'
                )

    def to_utc(self, time: datetime, what: str = "A time") -> datetime:
        """Raises InputError, starting with `what`, if neither `time` nor the policy has a zone."""
        if not time.tzinfo and not self.timezone:
            raise InputError(
                f"{what} has no time zone, so lateness cannot be computed. Add the LMS's zone to "
                'the policy, as in timezone = "America/New_York", or give the time with an offset.'
            )
        return (time if time.tzinfo else time.replace(tzinfo=ZoneInfo(self.timezone))).astimezone(
            UTC
        )

    def format_time(self, time: datetime) -> str:
        zone = self.timezone or "UTC"
        return f"{self.to_utc(time).astimezone(ZoneInfo(zone)):%Y-%m-%d %H:%M} {zone}"

    def count_days_late(self, submitted: datetime, due: datetime) -> int:
        """Return the days that have started since `due`, or 0 within the grace period."""
        submitted, due = self.to_utc(submitted), self.to_utc(due)
        if submitted - due <= timedelta(minutes=self.grace_minutes):
            return 0
        # Times in one zone subtract by the clock, so a day on which the clocks change is one day.
        zone = ZoneInfo(self.timezone or "UTC")
        return max(
            1, math.ceil((submitted.astimezone(zone) - due.astimezone(zone)) / timedelta(days=1))
        )

    def compute_penalty(self, days: int) -> Decimal:
        """Return the percentage that `days` cost."""
        return min(days * Decimal(str(self.penalty_per_day)), Decimal(str(self.penalty_cap)))


def _flatten_table(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flatten_table(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def preprocess_policy(tables: dict[str, Any]) -> None:
    """Prepare parsed TOML for `Policy`. Raises ValidationError for a date without a time."""
    # To TOML, the username j.doe is the key doe in a table j.
    if isinstance(tables.get("extensions"), dict):
        tables["extensions"] = dict(_flatten_table(tables["extensions"]))
    for key, value in _flatten_table(tables):
        if type(value) is date:
            raise ValidationError(f"{key} has no time of day. Write it as {value}T23:59:00.")
