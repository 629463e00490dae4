"""Three-way merging of text, by line and, where both sides changed a line, by word."""

import difflib
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple


class _Edit(NamedTuple):
    start: int
    end: int
    tokens: Sequence[str]
    is_local: bool


class Merged(NamedTuple):
    text: str
    """Has conflict markers wherever both sides changed the same words."""
    has_conflict: bool


def _list_edits(base: Sequence[str], other: Sequence[str], is_local: bool) -> Iterator[_Edit]:
    for tag, start, end, first, last in difflib.SequenceMatcher(
        None, base, other, autojunk=False
    ).get_opcodes():
        if tag != "equal":
            yield _Edit(start, end, other[first:last], is_local)


def _apply_edits(base: Sequence[str], start: int, end: int, edits: Sequence[_Edit]) -> str:
    parts: list[str] = []
    for edit in edits:
        parts += [*base[start : edit.start], *edit.tokens]
        start = edit.end
    return "".join([*parts, *base[start:end]])


def _list_regions(
    base: Sequence[str], local: Sequence[str], upstream: Sequence[str]
) -> Iterator[tuple[str, str, str]]:
    """Yield the base, local and upstream text of each region. Overlapping edits share a region."""
    edits = sorted(
        [*_list_edits(base, upstream, False), *_list_edits(base, local, True)], key=lambda e: e[:2]
    )
    groups: list[list[_Edit]] = []
    for edit in edits:
        if groups and (
            edit.start < max(each.end for each in groups[-1]) or edit[:2] == groups[-1][-1][:2]
        ):
            groups[-1].append(edit)
        else:
            groups.append([edit])
    position = 0
    for group in groups:
        start, end = group[0].start, max(each.end for each in group)
        yield (unchanged := "".join(base[position:start])), unchanged, unchanged
        sides = (
            _apply_edits(base, start, end, [e for e in group if e.is_local == side])
            for side in (True, False)
        )
        yield "".join(base[start:end]), next(sides), next(sides)
        position = end
    yield (unchanged := "".join(base[position:])), unchanged, unchanged


def _merge_region(base: str, local: str, upstream: str) -> str | None:
    if local in (base, upstream):
        return upstream
    return local if upstream == base else None


def _merge_lines(base: str, local: str, upstream: str) -> str | None:
    if (merged := _merge_region(base, local, upstream)) is not None:
        return merged
    if not base:  # Both sides added lines here, as at the end of a file.
        return local if local.startswith(upstream) else upstream + local
    words = (re.findall(r"[\w.]+|\s+|.", text) for text in (base, local, upstream))
    parts = [_merge_region(*region) for region in _list_regions(*words)]
    return None if None in parts else "".join(filter(None, parts))


def merge_text(base: str, local: str, upstream: str) -> Merged:
    """Apply to `local` the changes from `base` to `upstream`."""
    parts, has_conflict = [], False
    for region in _list_regions(
        *(text.splitlines(keepends=True) for text in (base, local, upstream))
    ):
        if (merged := _merge_lines(*region)) is None:
            ours, theirs = (f"{text.removesuffix('\n')}\n" if text else "" for text in region[1:])
            merged = f"<<<<<<< yours\n{ours}=======\n{theirs}>>>>>>> this release\n"
            has_conflict = True
        parts.append(merged)
    return Merged("".join(parts), has_conflict)
