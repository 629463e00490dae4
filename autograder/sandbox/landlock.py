"""Landlock's three system calls.

The `landlock` package parses the kernel's release string, and raises on one that contains `+`.
"""

import ctypes
import enum
import os
import struct
from collections.abc import Mapping
from pathlib import Path

from autograder.sandbox.privileges import check_result, forbid_new_privileges, libc

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_QUERY_VERSION, _RULE_PATH_BENEATH = 1, 1
_RIGHT_COUNTS = {1: 13, 2: 14, 3: 15, 4: 15}
"""The number of file access rights in each ABI version. From version 5 there are 16."""


class Access(enum.IntFlag):
    WRITE_FILE = 1 << 1
    READ_FILE = 1 << 2
    READ_DIR = 1 << 3
    REMOVE_DIR = 1 << 4
    REMOVE_FILE = 1 << 5
    MAKE_DIR = 1 << 7
    MAKE_REG = 1 << 8
    REFER = 1 << 13
    TRUNCATE = 1 << 14


def _call(*arguments: int | bytes | None) -> int:
    converted = (ctypes.c_long(each) if isinstance(each, int) else each for each in arguments)
    return check_result(libc.syscall(*converted))


def restrict_paths(rules: Mapping[Path, Access]) -> None:
    """Deny this process and its children all file access but `rules`. Raises OSError."""
    version = _call(_CREATE_RULESET, None, 0, _QUERY_VERSION)
    handled = (1 << _RIGHT_COUNTS.get(version, 16)) - 1
    ruleset = _call(_CREATE_RULESET, struct.pack("Q", handled), 8, 0)
    try:
        for path, access in rules.items():
            descriptor = os.open(path, os.O_PATH)
            try:
                rule = struct.pack("=Qi", access & handled, descriptor)
                _call(_ADD_RULE, ruleset, _RULE_PATH_BENEATH, rule, 0)
            finally:
                os.close(descriptor)
        forbid_new_privileges()
        _call(_RESTRICT_SELF, ruleset, 0)
    finally:
        os.close(ruleset)
