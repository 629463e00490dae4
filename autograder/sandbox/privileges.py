"""Dropping the privileges of root."""

import ctypes
import os
import signal
import struct

libc = ctypes.CDLL(None, use_errno=True)
_prctl, _capset = libc.prctl, libc.capset
_prctl.argtypes = [ctypes.c_int, *[ctypes.c_ulong] * 4]
_PR_SET_PDEATHSIG, _PR_SET_NO_NEW_PRIVS = 1, 38
_CAPABILITY_VERSION = 0x20080522


def check_result(result: int) -> int:
    """Return the result of a C library call. Raises OSError if it is negative."""
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def call_prctl(option: int, first: int, second: int = 0) -> None:
    check_result(_prctl(option, first, second, 0, 0))


def exit_with_parent() -> None:
    call_prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def forbid_new_privileges() -> None:
    call_prctl(_PR_SET_NO_NEW_PRIVS, 1)


def drop_capabilities() -> None:
    forbid_new_privileges()
    header = ctypes.create_string_buffer(struct.pack("Ii", _CAPABILITY_VERSION, 0))
    check_result(_capset(header, bytes(24)))


def drop_privileges(scratch: str) -> int:
    """Switch to an unused user id that owns `scratch` and nothing else. Returns that id."""
    # No account uses either range. The second fits a container with 65,536 ids.
    user_id = 1_900_000_000 + os.getpid()
    try:
        os.chown(scratch, user_id, user_id)
    except OSError:
        user_id = 60_706 + os.getpid() % 478
        os.chown(scratch, user_id, user_id)
    os.setgroups([])
    os.setresgid(user_id, user_id, user_id)
    os.setresuid(user_id, user_id, user_id)
    return user_id
