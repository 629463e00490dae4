"""What an LMS module implements, and the records that it fills."""

from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass, field

from autograder.model.assignment import Assignment
from autograder.model.attempts import Attempt
from autograder.roster.people import NAME_TITLES, Person, find_id_columns, read_people
from autograder.roster.sheets import Sheet
from autograder.submissions.archives import FileEntry


@dataclass
class PendingAttempt:
    """An attempt whose files have not been read."""

    attempt: Attempt
    entries: list[FileEntry] = field(default_factory=list)


@dataclass
class Listing:
    """An LMS module reads `entries`, and sorts them into `attempts` and `unmatched_files`."""

    entries: list[FileEntry]
    assignment: Assignment
    known_ids: Collection[str] = ()
    """The normalised ids of the roster and of earlier downloads."""
    attempts: dict[Hashable, PendingAttempt] = field(default_factory=dict)
    unmatched_files: list[FileEntry] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)

    def add_file(self, key: Hashable, attempt: Attempt, entry: FileEntry) -> Attempt:
        """Add `entry` to the attempt `key`, and return it.

        The first `attempt` for a key is kept.
        """
        pending = self.attempts.setdefault(key, PendingAttempt(attempt))
        pending.entries.append(entry)
        return pending.attempt


@dataclass
class Column:
    """A gradebook column that can take scores."""

    index: int
    title: str
    maximum: str = ""
    """As the gradebook spells it."""
    is_default: bool = False
    """The sheet is for one assignment, and this is its grade column."""
    refusal: str = ""
    """Why it cannot take points."""


@dataclass
class FeedbackFiles:
    """One student's or one group's feedback, in each form that an LMS may need."""

    html: bytes
    render_text: Callable[[], str]
    read_upload: Callable[[], bytes | None]
    """Returns the source file or notebook that was graded, if any."""


class Lms:
    """The defaults suit a directory of files and a roster of no particular LMS."""

    name: str
    id_kind = "student"
    """The kind of id that names a student who has no submission."""
    family_name_first = False
    """The usual order of the names in its downloads."""
    excused_mark = ""
    caps_scores = False
    """Whether its import skips a score above the maximum."""

    def read_download(self, listing: Listing) -> None:
        """Fill `listing`. It must stay without attempts if the download is not of this LMS."""
        raise NotImplementedError

    def recognizes_sheet(self, sheet: Sheet) -> bool:
        return False

    def read_people(self, sheet: Sheet) -> list[Person]:
        rows = read_people(sheet, find_id_columns(sheet), sheet.find_column(*NAME_TITLES))
        return [person for _, person in rows]

    def find_columns(self, sheet: Sheet) -> list[Column]:
        return []

    def is_locked(self, person: Person) -> bool:
        """Return whether its import would skip this person's grade."""
        return False

    def make_return_attempt(self, person: Person) -> Attempt | None:
        """Return an attempt for `pack_feedback`, if it takes feedback without a person's upload."""
        return None

    def pack_feedback(self, attempt: Attempt, files: FeedbackFiles) -> tuple[str, bytes] | None:
        """Return the path and content of a file for its feedback upload, if it has one."""
        return None
