"""Terminal output for every command: errors without tracebacks, in any console encoding."""

import codecs
import io
import logging
import sys
import unicodedata
from typing import Any

import click

from autograder.common.errors import GraderFault, InputError
from autograder.common.text import escape_controls

_ASCII_SYMBOLS = {
    "‖": "||",
    "−": "-",
    "≤": "<=",
    "≥": ">=",
    "√": "sqrt ",
    "∓": "-+",
    "⌈": "ceil(",
    "⌉": ")",
}
_logger = logging.getLogger(__name__)


def _transliterate_character(character: str) -> str:
    name = unicodedata.name(character, "")
    if name.startswith("GREEK"):
        word = name.rpartition(" ")[2].replace("LAMDA", "LAMBDA")
        return word.lower() if "SMALL" in name else word.title()
    decomposed = unicodedata.normalize("NFKD", character).replace("−", "-")
    plain = decomposed.encode("ascii", "ignore").decode()
    if plain and name.startswith(("MODIFIER", "SUPERSCRIPT")):
        plain = f"^{plain}"
    return _ASCII_SYMBOLS.get(character) or plain or ascii(character)[1:-1]


def _handle_encoding_error(error: Any) -> tuple[str, int]:
    return "".join(map(_transliterate_character, error.object[error.start : error.end])), error.end


def print_text(text: str = "", **style: Any) -> None:
    """Print `text` with control characters escaped. `style` is passed to `click.secho`."""
    click.secho(escape_controls(text, 1_000_000), **style)


def _configure_logging(_context: click.Context, _option: click.Parameter, verbose: bool) -> None:
    if verbose:
        logging.basicConfig(format="%(relativeCreated)6.0f ms %(name)s: %(message)s")
        logging.getLogger("autograder").setLevel(logging.DEBUG)


_VERBOSE_OPTION = click.Option(
    ["-v", "--verbose"],
    is_flag=True,
    expose_value=False,
    callback=_configure_logging,
    help="Log diagnostics to standard error.",
)


def _add_verbose_option(command: click.Command) -> None:
    if _VERBOSE_OPTION not in command.params:
        command.params.append(_VERBOSE_OPTION)
    for subcommand in getattr(command, "commands", {}).values():
        _add_verbose_option(subcommand)


def run_command(command: click.Command) -> None:
    """Run `command`. Exits with 2 on invalid input, and with 1 on a grader fault."""
    codecs.register_error("transliterate", _handle_encoding_error)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="transliterate")
    _add_verbose_option(command)
    try:
        command(prog_name="autograder")
    except (InputError, GraderFault, OSError) as error:
        _logger.debug("The command failed", exc_info=True)
        message = str(error)
        if isinstance(error, OSError) and error.strerror:
            message = f"{error.filename}: {error.strerror}." if error.filename else error.strerror
        print_text(f"Error: {message}", err=True)
        sys.exit(1 if isinstance(error, GraderFault) else 2)
