"""What a student is told when a call returns no answer.

A worker chooses the text of its own failures, and could encode a hidden input in it. So a diagnosis
takes only two things from a worker: a choice among the fixed texts here, and a line number.
"""

import builtins
import re
import signal
from contextlib import suppress
from pathlib import PureWindowsPath

from autograder.kit.failures import Wrong
from autograder.loader.tracebacks import format_location
from autograder.model.assignment import MEMORY_LIMIT_MB, Assignment
from autograder.model.attempts import Submission
from autograder.model.checks import Outcome
from autograder.protocol.messages import Cause, Raised
from autograder.submissions.notebook import read_code_cells
from autograder.submissions.sources import read_code
from autograder.worker.guard import find_forbidden
from autograder.worker.process import OUT_OF_MEMORY_EXIT_CODE

_KNOWN_ERRORS = {"LinAlgError", "ArpackNoConvergence", "ArpackError", "AxisError"} | {
    name for name, value in vars(builtins).items() if isinstance(value, type)
}
_ERROR_MEANINGS = {
    "RecursionError": ": it recurses without end, or too deeply",
    "SystemExit": ": it calls sys.exit() where it should return",
    "PermissionError": ": other files, the network and other processes are closed to submissions",
    "ModuleNotFoundError": ": it imports a module that the grader does not have",
    "NameError": ": a name is misspelled, or the statement that defines it did not run",
    "NotImplementedError": ": it calls something that is not written yet",
}
_FIXED_TEXTS = {
    Cause.NOT_STARTED: (Outcome.NOT_STARTED, "is not started."),
    Cause.PROMPT: (Outcome.ERROR, "calls input() or breakpoint(), and there is no terminal."),
    Cause.MEMORY: (Outcome.MEMORY, f"ran out of memory: the limit is {MEMORY_LIMIT_MB} MB."),
    Cause.TOO_LARGE: (Outcome.WRONG, "returned a value that is too large, or nested too deeply."),
    Cause.NEEDS_ENTRIES: (
        Outcome.ERROR,
        "needs the entries of an operator, which offers only products. Write the step with "
        "`A @ x`, and take sizes from `A.shape`. For a scale, use the norm of `A @ x`.",
    ),
}


def _read_line(submission: Submission, filename: str, line_number: int) -> str | None:
    match = re.fullmatch(r"(.+?)(?:, cell ([1-9]\d{0,5}))?", PureWindowsPath(filename).name)
    paths = (path for path in submission.files if match and path.rpartition("/")[2] == match[1])
    if match and (path := next(paths, None)) and line_number >= 1:
        with suppress(ValueError, IndexError):
            data = submission.files[path]
            code = read_code_cells(data)[int(match[2]) - 1] if match[2] else read_code(path, data)
            return code.split("\n")[line_number - 1].strip()
    return None


def quote_location(reply: Raised, submission: Submission | None) -> str:
    """Return the line that raised, quoted from the judge's copy. Returns '' if there is none."""
    line = _read_line(submission, *reply.location) if submission and reply.location else None
    return f"{format_location(*reply.location)}: {line[:200]}" if line and reply.location else ""


def explain_reply(
    reply: Raised, subject: str, seconds: float, assignment: Assignment, location: str
) -> Wrong:
    """Return the failure for `reply`. `subject` starts the sentence, as in "`lanczos`"."""
    detail = reply.trace
    if reply.cause is Cause.TIMEOUT:
        outcome, predicate = Outcome.TIMEOUT, f"timed out: it used over {seconds:g} s of CPU time."
    elif reply.cause is Cause.FORBIDDEN:
        name = "".join(reply.names[:1])
        known = name if name in find_forbidden(assignment.forbidden) else "a function"
        outcome, predicate = Outcome.FORBIDDEN, f"calls {known}, which is forbidden here."
        detail = f"{detail}\nIt called {name}".strip()
    elif reply.cause is Cause.ERROR:
        name = next((each for each in reply.names if each in _KNOWN_ERRORS), "an exception")
        outcome, predicate = Outcome.ERROR, f"raised {name}{_ERROR_MEANINGS.get(name, '')}."
    else:
        outcome, predicate = _FIXED_TEXTS[reply.cause]
    if outcome is Outcome.NOT_STARTED:
        detail = location = ""
    return Wrong(f"{subject} {predicate}", detail, outcome, location)


def explain_exit(exit_code: int) -> tuple[Outcome, str]:
    """Return the outcome and the predicate for a worker's exit code, or minus its signal."""
    if exit_code == OUT_OF_MEMORY_EXIT_CODE:
        return Outcome.MEMORY, "ran out of memory"
    if exit_code == -signal.SIGSEGV:
        return Outcome.CRASH, "crashed with a segmentation fault"
    if exit_code < 0:
        return Outcome.CRASH, "crashed: a signal ended its process"
    return Outcome.CRASH, "crashed: it ended its own process, as os._exit() does"
