"""Formatting an exception with the submission's frames only."""

import itertools
import linecache
import traceback
from collections.abc import Callable
from pathlib import PureWindowsPath
from types import FrameType

_FRAME_LIMIT = 6

type Frames = list[tuple[FrameType, int]]


def format_location(filename: str, line_number: int | None) -> str:
    """Return "lanczos.py, line 4", or "lanczos.ipynb, cell 2, line 4"."""
    return f"{PureWindowsPath(filename).name}, line {line_number}"


def format_error(error: BaseException) -> str:
    """Return the last line of a traceback, truncated and encodable."""
    try:
        text = str(error)[:500]
    except BaseException:
        text = ""
    name = type(error).__name__[:100]
    return (f"{name}: {text}" if text else name).encode(errors="backslashreplace").decode()


def filter_frames(error: BaseException, is_submission: Callable[[FrameType], bool]) -> Frames:
    """Return the frames of `error` that belong to the submission, with their line numbers."""
    return [each for each in traceback.walk_tb(error.__traceback__) if is_submission(each[0])]


def format_frames(frames: Frames) -> list[str]:
    """Return two lines for each of the innermost frames, with recursion collapsed."""
    locations = ((f.f_code.co_filename, number, f.f_code.co_name) for f, number in frames)
    lines = []
    for (filename, number, function), _ in list(itertools.groupby(locations))[-_FRAME_LIMIT:]:
        lines.append(f"{format_location(filename, number)}, in {function}")
        lines.append(f"    {linecache.getline(filename, number or 0).strip()[:200]}")
    return lines
