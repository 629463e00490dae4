"""Markdown with LaTeX as HTML. Browsers draw MathML, so it needs no script or network."""

import functools
import html
from collections.abc import Callable
from typing import Any

import nh3
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin

from autograder.common.errors import InputError
from autograder.common.text import escape_controls

_FORMULA_LIMIT = 5000
_MATHML_TAGS = {
    "math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "msub", "msup", "msubsup", "mfrac",
    "msqrt", "mroot", "mover", "munder", "munderover", "mtable", "mtr", "mtd", "mstyle",
    "mpadded", "mphantom", "menclose",
}  # fmt: skip
_MATHML_ATTRIBUTES = {
    "display", "displaystyle", "scriptlevel", "mathvariant", "stretchy", "fence", "form", "accent",
    "columnalign", "width", "minsize", "maxsize", "linethickness", "notation", "lspace", "rspace",
}  # fmt: skip
# latex2mathml copies the content of \text and \href into its output unescaped.
_MATHML_CLEANER = nh3.Cleaner(tags=_MATHML_TAGS, attributes={"*": _MATHML_ATTRIBUTES})


def _convert_formula(is_strict: bool, latex: str, options: dict[str, Any]) -> str:
    try:
        if len(latex) > _FORMULA_LIMIT:
            raise ValueError
        return _MATHML_CLEANER.clean(
            convert(latex, display="block" if options["display_mode"] else "inline")
        )
    except Exception as error:  # The library's errors share no other base.
        if is_strict:
            cause = type(error).__name__
            raise InputError(f"The formula ${latex}$ cannot be drawn ({cause}).") from None
        return f"<code>{html.escape(latex)}</code>"


@functools.cache
def _get_renderer(is_strict: bool) -> Callable[[str], str]:
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    parser.use(
        dollarmath_plugin,
        double_inline=True,
        allow_labels=False,
        renderer=functools.partial(_convert_formula, is_strict),
    )
    return parser.render


@functools.lru_cache(maxsize=256)
def render_markdown(text: str, is_strict: bool = False) -> Markup:
    """Return HTML in which any HTML of `text` is text.

    `is_strict` raises InputError on bad LaTeX.
    """
    return Markup(_get_renderer(is_strict)(escape_controls(text, 200_000)))
