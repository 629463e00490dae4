"""Normalising ids and names for comparison."""

import functools
import re
import unicodedata


def clean_id(text: str) -> str:
    """Remove Brightspace's `#`, and what a spreadsheet adds to text and to whole numbers."""
    return re.sub(r"^(\d+)[.,]0+$", r"\1", text.strip().lstrip("#'"))


@functools.lru_cache(maxsize=1 << 16)
def normalize_id(text: str) -> str:
    """Return the form in which ids are compared: no case, and no leading zeros on a number."""
    text = unicodedata.normalize("NFKC", clean_id(text)).casefold()
    return text.lstrip("0") or "0" if text.isdecimal() else text


def split_words(name: str, keeps_accents: bool = False) -> list[str]:
    """Return a name's words in lower case. Only the accents of Latin letters are dropped."""
    text = unicodedata.normalize("NFKD", name).casefold()
    text = text if keeps_accents else re.sub("[\u0300-\u036f]", "", text)
    if text.isascii():
        return re.findall("[a-z0-9]+", text)
    return "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in text).split()


def normalize_group(name: str) -> str:
    """Return the form in which "Team 3" equals "team3", but "Team 1-12" is not "Team 11-2"."""
    return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(split_words(name)))
