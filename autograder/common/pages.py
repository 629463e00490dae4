"""Rendering the packages' HTML templates, with every value escaped."""

import functools
from typing import Any

lazy import jinja2
lazy import markupsafe

from autograder.common.files import PACKAGE_DIRECTORY
from autograder.common.text import escape_controls, format_count, format_points


def _finalize_value(value: Any) -> Any:
    return escape_controls(value, 1 << 21) if type(value) is str else value


@functools.lru_cache(maxsize=4096)
def format_code_spans(text: str) -> markupsafe.Markup:
    """Escape `text`, and turn each pair of backticks into a <code> element."""
    parts = str(markupsafe.escape(escape_controls(text))).split("`")
    if len(parts) % 2 == 0:
        parts[-2:] = ["`".join(parts[-2:])]
    parts[1::2] = [f"<code>{part}</code>" for part in parts[1::2]]
    return markupsafe.Markup("".join(parts))


@functools.cache
def get_environment() -> jinja2.Environment:
    """Return the Jinja environment that the handout, the reports and the web app share."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(sorted(PACKAGE_DIRECTORY.glob("*/templates"))),
        autoescape=True,
        finalize=_finalize_value,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters["points"] = lambda points: "–" if points is None else format_points(points)
    environment.filters["counted"] = format_count
    environment.filters["code_spans"] = format_code_spans
    return environment


def render_page(template: str, /, **values: Any) -> str:
    """Return the HTML of `template` with `values` filled in."""
    return get_environment().get_template(template).render(**values)
