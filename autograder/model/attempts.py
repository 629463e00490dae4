"""Who submitted what, as a download reports it."""

from enum import StrEnum, auto

from msgspec import Struct

EMAILED = "email"
"""The `lms` of an attempt that staff added with `--student`."""


class Status(StrEnum):
    """The `status` column of grades.csv."""

    GRADED = auto()
    NOT_STARTED = auto()
    OVERRIDDEN = auto()
    NEEDS_REVIEW = auto()
    AWAITING_MARKS = auto()
    GRADER_FAULT = auto()
    EXCUSED = auto()
    MISSING = auto()
    EMPTY = auto()
    NO_CODE = auto()
    UNREADABLE = auto()
    REFUSED = auto()
    AMBIGUOUS = auto()


class Submission(Struct, frozen=True):
    """What a worker loads: a main file, and the modules and data that it may use."""

    main: str
    files: dict[str, bytes]
    """By path relative to the worker's directory, including `main`."""


class Candidate(Struct, frozen=True):
    """A file of an attempt that may be the one to grade."""

    path: str
    submission: str
    """The hash of its Submission."""
    code_hash: str
    """The hash of the code alone, which is the same under any file name."""
    has_answers: bool = True
    is_code_file: bool = True
    """False for code in a file such as answers.txt, which staff must confirm."""


class Submitter(Struct, frozen=True):
    label: str
    """The download's own id, which becomes the `student` column."""
    name: str = ""
    ids: dict[str, str] = {}
    """By kind, such as canvas, moodle, login, sis or email. `any` is an id of unknown kind."""
    suffixes: tuple[str, ...] = ()
    """For a name <prefix><id> whose prefix is of unknown length: the id after each separator."""


class Attempt(Struct, kw_only=True):
    """One upload by one submitter."""

    key: str = ""
    """A hash of the LMS's metadata and of the files."""
    lms: str
    submitter: Submitter
    submitted_at: str = ""
    """ISO 8601, without a zone if the download gives none."""
    is_late: bool | None = None
    """The LMS's late flag, if it has one."""
    sort_key: str = ""
    """Orders one submitter's attempts, if the LMS's file names do."""
    modified_at: float = 0
    """The newest file's time. It can only cast doubt on the order of two downloads."""
    first_download: int = 0
    last_download: int = 0
    """The numbers of the download that added it, and of the one that last made it current."""
    source: str = ""
    """The path of that download."""
    team: str = ""
    """Shared by the attempts that the LMS reports as one group's submission."""
    return_path: str = ""
    """The path under which the LMS takes feedback back."""
    documents_hash: str = ""
    """A hash of the files that may contain written work."""
    candidates: list[Candidate] = []
    """The likeliest first."""
    status: Status | None = None
    """Why there is no candidate. The first note has the details."""
    unread: list[str] = []
    """Why files that could contain answers were not read."""
    doubts: list[str] = []
    """What staff must confirm about whose it is, or how it was read."""
    notes: list[str] = []
    is_dropped: bool = False
    """Whether `--replace` removed it from the class. It stays stored."""

    @property
    def has_answers(self) -> bool:
        return any(candidate.has_answers for candidate in self.candidates)
