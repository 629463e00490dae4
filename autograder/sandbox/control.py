"""The messages between a judge and its fork server."""

import struct

from msgspec import Struct

from autograder.model.assignment import Assignment

INTEGER = struct.Struct("i")
"""Every request and reply. A request is START or a pid to kill; a reply, a pid or an exit code."""
START = 0


class Setup(Struct):
    assignment: Assignment
    shared_modules: list[str]
    scratch: str
    secrets: list[str]
    """Paths that no worker may read."""
    confine: bool


class Ready(Struct):
    confinement: str
    """A description for the report."""
    unprotected: str = ""
    """Why workers cannot be confined here, if so."""
    user_id: int | None = None
    """The workers' own user id, if that is what confines them."""
