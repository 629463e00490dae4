"""The files in staff/ that users may edit, and the copies of their earlier versions."""

import re
from dataclasses import dataclass
from pathlib import Path

from autograder.common.files import write_atomic
from autograder.common.settings import read_toml
from autograder.grading.policy import Policy, preprocess_policy
from autograder.storage.store import HISTORY_DIRECTORY, STAFF_DIRECTORY, hash_content

ROSTER_FILE = f"{STAFF_DIRECTORY}/roster.csv"
POLICY_FILE = f"{STAFF_DIRECTORY}/policy.toml"
OVERRIDES_FILE = f"{STAFF_DIRECTORY}/overrides.csv"


@dataclass(frozen=True)
class StaffInputs:
    """The files that a command was given. They apply from then on."""

    roster: Path | None = None
    policy: Path | None = None
    overrides: tuple[Path, ...] = ()


def hash_file(path: Path) -> str:
    """Return '' if the file does not exist."""
    try:
        return hash_content(path.read_bytes())
    except FileNotFoundError:
        return ""


def read_policy(path: Path) -> Policy:
    """Raises InputError."""
    return read_toml(path, Policy, preprocess_policy)


def copy_to_history(directory: Path, name: str) -> Path | None:
    """Copy `name` into staff/history/ under the next number, unless it is the last copy."""
    path, history = directory / name, directory / HISTORY_DIRECTORY
    if not path.exists():
        return None
    data, pattern = path.read_bytes(), re.compile(rf"{path.stem}-(\d+)\{path.suffix}")
    copies = {int(m[1]): p for p in history.glob("*") if (m := pattern.fullmatch(p.name))}
    number = max(copies, default=0)
    if copies and copies[number].read_bytes() == data:
        return copies[number]
    write_atomic(copy := history / f"{path.stem}-{number + 1:04d}{path.suffix}", data, durable=True)
    return copy


def replace_file(directory: Path, name: str, data: bytes) -> None:
    """Write the file `name`. Different earlier content goes to staff/history/."""
    if hash_file(directory / name) != hash_content(data):
        copy_to_history(directory, name)
        write_atomic(directory / name, data, durable=True)
