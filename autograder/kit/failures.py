"""The exceptions by which a check rejects an answer."""

from collections.abc import Iterator

from autograder.kit.context import get_context
from autograder.model.checks import Outcome

REMOTE_REPLY = "__remote_reply__"
"""The attribute that marks an exception as raised by the submission, and holds its reply."""


class Wrong(AssertionError):
    """The answer is wrong.

    A student sees `diagnosis` even for a hidden check, so it must be fixed text. Whatever depends
    on the inputs or on the answer belongs in `detail`.
    """

    def __init__(
        self, diagnosis: str, detail: str = "", outcome: Outcome = Outcome.WRONG, location: str = ""
    ) -> None:
        super().__init__(f"{diagnosis}\n{detail}".strip())
        self.diagnosis, self.detail, self.location = diagnosis, detail, location
        self.outcome = Outcome(outcome)
        self.call = get_context().last_call
        """Formats the call that failed. Evidence for a diagnosis may make later calls."""


class WrongShape(Wrong):
    """The answer has the wrong type or shape."""


class NearMiss(str):
    """A key of `likely` for a small slip in a right method. It keeps 40% of the check's points."""


class RecognizedMistake(Wrong):
    """The evidence for one of a check's `likely` mistakes fits the answer.

    `general` is the failure without that evidence, and `others` yields the later keys that fit.
    """

    def __init__(self, diagnosis: str, general: Wrong, others: Iterator[str]) -> None:
        super().__init__(diagnosis, general.detail)
        self.general, self.others, self.call = general, others, general.call
