"""The schema of `assignment.toml`: questions, points and limits."""

import keyword
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, Struct

from autograder.common.errors import InputError
from autograder.common.settings import read_toml
from autograder.common.text import format_choices
from autograder.model.points import to_hundredths

SETTINGS_FILE = "assignment.toml"
MEMORY_LIMIT_MB = 400
"""Address space that a worker may use above its size at the fork."""
RESERVED_COLUMNS = (
    "student", "name", "status", "score", "max_score", "adjustment", "late", "notes",
    "provisional_score",
)  # fmt: skip

Positive = Annotated[float, Meta(gt=0, le=10_000)]


def is_valid_name(text: str) -> bool:
    """Return whether `text` is an ASCII identifier that is not a keyword."""
    return text.isascii() and text.isidentifier() and not keyword.iskeyword(text)


def _validate_part(name: str, points: float) -> None:
    if not is_valid_name(name) or name in RESERVED_COLUMNS:
        raise ValueError(f"name {name!r} must be an identifier, and no column of grades.csv")
    if to_hundredths(points) / 100 != points:
        raise ValueError(f"points {points} has more than two decimals")


class Question(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    points: Annotated[float, Meta(ge=0, le=10_000)]
    extra_credit: bool = False
    wrong_answers: Annotated[int, Meta(ge=0)] = 4
    """The number of wrong samples that `validate` requires, once wrong.py exists."""
    depends_on: tuple[str, ...] = ()
    """Earlier questions whose functions this one may call."""
    tests: tuple[str, ...] = ()
    """In an imported suite: node ids under reference/NAME/, or prefixes of them."""
    public_tests: tuple[str, ...] = ()
    """As `tests`, under assignments/NAME/."""
    visible: bool = False
    """Whether students see the full detail of its `tests`."""

    def __post_init__(self) -> None:
        _validate_part(self.name, self.points)

    @property
    def max_points(self) -> int:
        return to_hundredths(self.points)


class WrittenQuestion(Struct, frozen=True, forbid_unknown_fields=True):
    """A question that is marked by hand. Its solution and rubric are under reference/."""

    name: str
    points: Positive
    prompt: str
    enabled: bool = False

    def __post_init__(self) -> None:
        _validate_part(self.name, self.points)


class ImportedSuite(Struct, frozen=True, forbid_unknown_fields=True):
    """The [suite] table, which marks an assignment that `autograder import` created."""

    definitions: tuple[str, ...] = ()
    """The top-level names that identify a file as an answer."""
    is_package: bool = False
    import_names: tuple[str, ...] = ()
    """Other names under which the tests import the submission."""
    working_directory: str = "."
    """Of the tests, relative to the assignment's directory."""
    preload: tuple[str, ...] = ()
    """Libraries that the fork server imports before it forks a worker."""
    plugins: tuple[str, ...] = ()
    """The pytest plugins that the tests need."""
    excluded: dict[str, str] = {}
    """The tests that are not run, as "public/ID" or "hidden/ID", each with the reason."""


class Assignment(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    title: str
    questions: Annotated[tuple[Question, ...], Meta(min_length=1)]
    format: Literal[1] = 1
    forbidden: tuple[Annotated[str, Meta(pattern=r"^\w+(\.\w+)*\.[\w*?\[\]]+$")], ...] = ()
    packages: tuple[str, ...] = ("numpy", "scipy", "networkx")
    public_share: Annotated[float, Meta(gt=0, lt=1)] = 0.05
    time_limit: Positive = 2
    scale_time_limit: Positive = 10
    time_factor: Positive = 1
    copy_back: bool = False
    """Whether kit checks see changes to their arguments. Imported suites always do."""
    share_worker: bool = False
    """Whether one worker serves every question. Each question then has its own instances."""
    written: tuple[WrittenQuestion, ...] = ()
    suite: ImportedSuite | None = None

    def __post_init__(self) -> None:
        if not is_valid_name(self.name):
            raise ValueError(f"name {self.name!r} is not a valid module name")
        earlier: set[str] = set()
        for question in self.questions:
            if unknown := set(question.depends_on) - earlier:
                raise ValueError(
                    f"depends_on of {question.name} has {min(unknown)!r}, "
                    "which is not an earlier question"
                )
            if question.name in earlier:
                raise ValueError(f"the question {question.name} is listed twice")
            if self.suite and question.depends_on:
                raise ValueError(f"depends_on of {question.name} needs kit checks. Remove it")
            earlier.add(question.name)
        for written in self.written:
            if written.name in earlier:
                raise ValueError(f"the question {written.name} is listed twice")
            earlier.add(written.name)

    @property
    def question_names(self) -> list[str]:
        return [question.name for question in self.questions]

    @property
    def definitions(self) -> list[str]:
        """The top-level names that a submission must define."""
        return list(self.suite.definitions) if self.suite else self.question_names

    @property
    def is_package(self) -> bool:
        return self.suite is not None and self.suite.is_package

    @property
    def filename(self) -> str:
        """The path of a submission's main file."""
        return f"{self.name}/__init__.py" if self.is_package else f"{self.name}.py"

    @property
    def max_points(self) -> int:
        """Full marks in hundredths, without extra credit or written questions."""
        return sum(each.max_points for each in self.questions if not each.extra_credit)

    def get_time_limit(self, scale: bool = False) -> float:
        """Return the CPU seconds of one check."""
        return self.time_factor * (self.scale_time_limit if scale else self.time_limit)

    def get_question(self, name: str) -> Question:
        """Return the question called `name`. Raises InputError."""
        for question in self.questions:
            if question.name == name:
                return question
        choices = format_choices(name, self.question_names)
        raise InputError(f"{self.name} has no question {name!r}. {choices}")

    def get_dependencies(self, name: str) -> list[str]:
        """Return the transitive closure of a question's `depends_on`, in question order."""
        names = set(self.get_question(name).depends_on)
        for question in reversed(self.questions):
            if question.name in names:
                names.update(question.depends_on)
        return [each for each in self.question_names if each in names]


def read_assignment(directory: Path) -> Assignment:
    """Read `directory`/assignment.toml. Raises InputError."""
    return read_toml(directory / SETTINGS_FILE, Assignment)
