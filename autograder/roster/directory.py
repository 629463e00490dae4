"""Looking up people by id, by name and by group."""

import difflib
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from autograder.roster.identifiers import normalize_group, normalize_id, split_words
from autograder.roster.people import Person

_LMS_KINDS = frozenset({"canvas", "moodle", "brightspace", "anonymous"})
"""An LMS's internal numbers, which may equal an id of another kind by chance."""
_UNTYPED_KINDS = frozenset({"any", "student", "other"})


def _list_name_orders(person: Person, keeps_accents: bool = False) -> tuple[str, str]:
    """Return the name run together with the given name first, and with the family name first."""
    words = split_words(person.name or person.ids.get("student", ""), keeps_accents)
    family = split_words(person.family_name, keeps_accents)
    if family and "," in person.name:
        given = words[len(family) :]
    elif family and words[-len(family) :] == family:
        given = words[: -len(family)]
    elif family and words[: len(family)] == family:
        given = words[len(family) :]
    else:
        given, family = words[:-1], words[-1:]
    return "".join(given + family), "".join(family + given)


class Directory:
    """`group_column` is the normalised heading of the column whose members share a submission."""

    def __init__(self, people: Iterable[Person], group_column: str = "") -> None:
        self.people = {person.key: person for person in reversed(list(people))}
        self._by_id: dict[str, list[tuple[str, Person]]] = defaultdict(list)
        self._by_team: dict[str, list[Person]] = defaultdict(list)
        self.groups: dict[str, list[Person]] = defaultdict(list)
        self._kinds = {*person.ids for person in self.people.values()}
        self.has_ids = bool(self._kinds - {"student"})
        for person in reversed(self.people.values()):
            for kind, text in person.ids.items():
                self._by_id[normalize_id(text)].append((kind, person))
            if "email" in person.ids and "login" not in self._kinds:
                self._by_id[normalize_id(person.ids["email"].partition("@")[0])].append(
                    ("mailbox", person)
                )
            if person.team:
                self._by_team[normalize_group(person.team)].append(person)
            if group := normalize_group(person.cells.get(group_column, "")):
                self.groups[group].append(person)

    def _is_comparable(self, kind: str, column_kind: str) -> bool:
        if kind == column_kind or column_kind == "student":
            return True
        if kind in _UNTYPED_KINDS:
            return column_kind != "moodle"
        if kind in self._kinds:  # The roster has this kind of id, so that column decides.
            return False
        if kind in _LMS_KINDS:
            return kind == "canvas" and column_kind == "any"
        return column_kind not in _LMS_KINDS

    def find_by_id(self, kind: str, text: str) -> list[Person]:
        """Return the people with this id. An exact spelling wins over a normalised one."""
        hits = [
            h for h in self._by_id.get(normalize_id(text), ()) if self._is_comparable(kind, h[0])
        ]
        if len(hits) > 1:
            hits = [hit for hit in hits if hit[0] == "student"] or hits
            hits = [hit for hit in hits if hit[0] != "mailbox"] or hits
            hits = [hit for hit in hits if hit[1].ids.get(hit[0]) == text] or hits
        return list({person.key: person for _, person in hits}.values())

    def find_team(self, name: str) -> list[Person]:
        return self._by_team.get(normalize_group(name), [])

    @cached_property
    def _by_name(self) -> dict[tuple[int, str], list[Person]]:
        index = defaultdict(list)
        for person in reversed(self.people.values()):
            orders = _list_name_orders(person)
            words = " ".join(sorted(split_words(person.name)))
            for order, text in enumerate((*orders, words)):
                if text:
                    index[order, text].append(person)
        return index

    def find_by_name(self, name: str, family_first: bool) -> list[Person]:
        """Return the people with this name in this order.

        Accents in `name` tell namesakes apart.
        """
        order = 1 if family_first else 0
        plain, accented = ("".join(split_words(name, keeps)) for keeps in (False, True))
        people = self._by_name.get((order, plain), [])
        exact = [
            p for p in people if accented != plain and _list_name_orders(p, True)[order] == accented
        ]
        return exact or people

    def find_similar(self, name: str) -> list[Person]:
        """Return the people whose name has the same words, in any order."""
        same_words = self._by_name.get((2, " ".join(sorted(split_words(name)))), [])
        people = (*self.find_by_name(name, False), *self.find_by_name(name, True), *same_words)
        return list({person.key: person for person in people}.values())


def find_near_misses(label: str, name: str, people: list[Person]) -> list[Person]:
    """Return up to three of `people` whose id or name is nearly `label` or `name`."""
    words, label = set(split_words(name or label)), normalize_id(label)
    matcher, scored = difflib.SequenceMatcher(b=label), []
    for person in people:
        own_words = set(split_words(person.name))
        score = 0.9 if len(words & own_words) >= 2 else 0.0
        for text in () if name else map(normalize_id, person.ids.values()):
            matcher.set_seq1(text)
            # Consecutive ids differ in their digits alone, and are no sign of a typo.
            if matcher.quick_ratio() > 0.8 and _remove_digits(text) != _remove_digits(label):
                score = max(score, matcher.ratio())
            if text in words or text.partition("@")[0] == label:
                score = 1
        scored += [(-score, person.key, person)] if score > 0.8 else []
    return [person for *_, person in sorted(scored)[:3]]


def _remove_digits(text: str) -> str:
    return "".join(character for character in text if not character.isdigit())
