"""The Flask application: sign-in, the checks on every request, and error pages."""

import secrets

from flask import Flask, abort, g, redirect, request, session, url_for
from werkzeug import Response
from werkzeug.exceptions import HTTPException, SecurityError

from autograder.api.decide import ConflictError
from autograder.common.errors import InputError
from autograder.common.hashing import compute_digest
from autograder.common.pages import render_page
from autograder.storage.database import StorageError
from autograder.web import decisions, home, marking, overview, review, students, transfers
from autograder.web.context import get_state, render_view
from autograder.web.state import AppState

UPLOAD_LIMIT = 2 << 30
"""Bytes in one request. Each submission in it has the limits of `grade`."""

_SECURITY_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'unsafe-inline'; img-src 'self' data:; "
        "frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'self'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def _is_equal_secret(given: str, expected: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), expected.encode())


def _sign_in(token: str) -> Response:
    if not _is_equal_secret(token, get_state().token):
        abort(403, "This sign-in address is wrong, or from an earlier start of the server.")
    session.setdefault("csrf_token", secrets.token_urlsafe(24))
    return redirect(url_for("home.show_home"))


def _authorize_request() -> None:
    if isinstance(request.routing_exception, SecurityError):
        raise request.routing_exception
    if request.endpoint == "sign_in":
        return
    if "csrf_token" not in session:
        abort(403, "Sign in with the address that `autograder serve` printed.")
    if request.method not in ("GET", "HEAD"):
        is_own_origin = request.origin in (None, f"{request.scheme}://{request.host}")
        if not is_own_origin or not _is_equal_secret(
            request.form.get("csrf_token", ""), session["csrf_token"]
        ):
            abort(403, "This form is not from this server. Reload its page, and try again.")


def _add_security_headers(response: Response) -> Response:
    for name, value in _SECURITY_HEADERS.items():
        response.headers.setdefault(name, value)
    return response


def _render_error(title: str, message: str, status: int) -> tuple[str, int]:
    if "csrf_token" not in session or isinstance(request.routing_exception, SecurityError):
        return render_page("web/signed_out.html", title=title, message=message), status
    return render_view("error", title=title, message=message), status


def _handle_http_error(error: HTTPException) -> tuple[str, int]:
    if (error.code or 500) >= 500:
        g.pop("snapshot", None)
    return _render_error(error.name, error.description or "", error.code or 500)


def _handle_input_error(error: InputError | OSError) -> tuple[str, int]:
    if isinstance(error, StorageError | OSError):
        return _render_error("A file cannot be used", str(error), 503)
    title = "This cannot be shown" if request.method == "GET" else "Nothing was saved"
    return _render_error(title, str(error), 409 if isinstance(error, ConflictError) else 400)


def create_app(state: AppState, host: str = "127.0.0.1") -> Flask:
    """Only requests for `host` or for the loopback names, on any port, are served."""
    app = Flask(__name__)
    app.extensions["autograder"] = state
    app.config.update(
        SECRET_KEY=secrets.token_bytes(32),
        # Browsers share cookies between the ports of one host.
        SESSION_COOKIE_NAME=f"autograder-{compute_digest(state.token)[:8]}",
        SESSION_COOKIE_SAMESITE="Lax",
        TRUSTED_HOSTS=[host, "127.0.0.1", "localhost"],
        MAX_CONTENT_LENGTH=UPLOAD_LIMIT,
    )
    app.add_url_rule("/sign-in/<token>", "sign_in", _sign_in)
    app.before_request(_authorize_request)
    app.after_request(_add_security_headers)
    app.register_error_handler(HTTPException, _handle_http_error)
    app.register_error_handler(InputError, _handle_input_error)
    app.register_error_handler(OSError, _handle_input_error)
    for module in (home, overview, review, students, marking, decisions, transfers):
        app.register_blueprint(module.blueprint)
    return app
