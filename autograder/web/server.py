"""`serve`: running the app on waitress until it is interrupted."""

import logging
import secrets
import signal
import socket
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from waitress.server import create_server

from autograder.api.export import read_term_policy, require_distinct
from autograder.api.grade import GradeOptions
from autograder.common.errors import InputError
from autograder.storage.opening import open_workspace
from autograder.web.app import UPLOAD_LIMIT, create_app
from autograder.web.state import AppState, ServedDirectory

_THREAD_COUNT = 8


def _bind_socket(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port))
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Give another --port, "
            "or 0 for a free one."
        ) from None


def serve_directories(
    paths: Sequence[Path],
    host: str,
    port: int,
    term_policy: Path | None,
    grade_options: GradeOptions,
    report: Callable[[str], None],
) -> None:
    """Report the sign-in URL, and serve until SIGINT or SIGTERM. Raises InputError."""
    require_distinct(paths)
    read_term_policy(term_policy)
    with ExitStack() as stack:
        listener = stack.enter_context(_bind_socket(host, port))
        directories = [
            stack.enter_context(closing(ServedDirectory(stack.enter_context(open_workspace(path)))))
            for path in paths
        ]
        state = AppState(directories, secrets.token_urlsafe(24), term_policy, grade_options)
        shown_host = "127.0.0.1" if host == "0.0.0.0" else host
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        server = create_server(
            create_app(state, shown_host),
            sockets=[listener],
            threads=_THREAD_COUNT,
            max_request_body_size=UPLOAD_LIMIT,
            ident=None,
        )
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        report(f"http://{shown_host}:{listener.getsockname()[1]}/sign-in/{state.token}")
        report(
            "Open that address to sign in. Anyone who has it can read and change every grade. "
            "Ctrl+C stops."
        )
        server.run()
