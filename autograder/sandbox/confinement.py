"""Confining the fork server, and testing that the confinement holds."""

import importlib.util
import os
import tempfile
from contextlib import suppress
from pathlib import Path

from autograder.sandbox import privileges
from autograder.sandbox.control import Ready, Setup
from autograder.sandbox.files import build_rules
from autograder.sandbox.landlock import restrict_paths
from autograder.sandbox.warmup import import_libraries

# Importing it fails where libseccomp is not installed.
lazy from autograder.sandbox.syscalls import compile_filter, load_filter


def _prepare_filter() -> bytes:
    """Compile the seccomp filter, and load it in a child as a test. Raises OSError."""
    program = compile_filter()
    if (pid := os.fork()) == 0:
        exit_code = 1
        with suppress(OSError):
            privileges.drop_capabilities()
            load_filter(program)
            exit_code = 0
        os._exit(exit_code)
    if os.waitpid(pid, 0)[1]:
        raise OSError("the kernel refuses the filter")
    return program


def _can_open(path: str) -> bool:
    try:
        os.close(os.open(path, os.O_RDONLY | os.O_NONBLOCK))
    except OSError:
        return False
    return True


def describe_mount(path: str, mounts: str) -> str:
    """Return the file system of `path`, given the text of /proc/self/mounts."""
    rows = [line.split() for line in mounts.splitlines()]
    containing = [row for row in reversed(rows) if Path(path).is_relative_to(row[1])]
    row = max(containing, key=lambda each: len(each[1]), default=None)
    return f"the {row[2]} file system at {row[1]}" if row else "an unknown file system"


def run_self_test(sources: list[str], secrets: list[str], scratch: str, mounts: str) -> str:
    """Return why this process is not confined as intended. Else return ''.

    Landlock's grants do not hold on some shared file systems, such as WSL's /mnt/c and the bind
    mounts of Docker Desktop.
    """
    for source in sources:
        if not _can_open(source):
            return (
                f"a confined worker cannot read {source}, on {describe_mount(source, mounts)}. "
                "Install Python and its packages on a Linux file system that all users can read"
            )
    try:
        tempfile.TemporaryFile(dir=scratch).close()
    except PermissionError:
        return (
            f"a confined worker cannot write {scratch}, on {describe_mount(scratch, mounts)}. "
            "Set TMPDIR to a directory on a Linux file system"
        )
    if readable := list(filter(_can_open, secrets)):
        return f"a confined worker can read {readable[0]}, on {describe_mount(readable[0], mounts)}"
    return ""


def _is_accessible(path: str) -> bool:
    # A directory that can be entered exposes every file whose name is known.
    return os.access(path, os.X_OK if os.path.isdir(path) else os.R_OK)


def confine_process(setup: Setup) -> tuple[Ready, bytes]:
    """Apply the restrictions that workers inherit. Also returns the filter that each then loads."""
    try:
        program = _prepare_filter()
    except (OSError, RuntimeError) as error:
        return Ready("none", f"seccomp cannot be used ({error}; is libseccomp2 installed?)"), b""

    packages, mounts = setup.assignment.packages, Path("/proc/self/mounts").read_text()
    specs = map(importlib.util.find_spec, packages)
    sources = [os.__file__, *(spec.origin for spec in specs if spec and spec.origin)]
    secret_files = [
        str(next((each for each in Path(secret).rglob("*") if each.is_file()), secret))
        for secret in setup.secrets
    ]
    ready = Ready("Landlock and seccomp, without capabilities")
    rules = build_rules(packages, setup.secrets, setup.scratch)
    try:
        restrict_paths(rules)
    except OSError as error:
        cause = f"Landlock is not available ({error.strerror})"
        if os.geteuid() != 0:
            return Ready("none", f"{cause}, and only root can change user"), b""
        import_libraries(packages)  # The new user may be unable to read this package.
        user_id = privileges.drop_privileges(setup.scratch)
        ready = Ready("seccomp and a change of user", user_id=user_id)
        if exposed := list(filter(_is_accessible, setup.secrets)):
            ready.unprotected = f"{cause}, and other users can read {', '.join(exposed)}"
    privileges.drop_capabilities()
    ready.unprotected = ready.unprotected or run_self_test(
        sources, secret_files, setup.scratch, mounts
    )
    return ready, program
