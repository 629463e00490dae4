"""Matching submitters to people.

An exact match on a unique id is a match. Names match only in a download where no id does, in one
order of given and family name for the whole download. Anything less is a suggestion.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from autograder.model.attempts import Submitter
from autograder.roster.directory import Directory, find_near_misses
from autograder.roster.identifiers import normalize_group, split_words
from autograder.roster.people import Person

_PERSONAL_KINDS = ("canvas", "moodle", "login", "sis", "email")
"""A person has one id of each kind, so a different one means a different person."""
_NEAR_MISS_LIMIT = 200_000
"""Pairs of unmatched submitters and people to compare. More means that the roster is another's."""


@dataclass
class Match:
    people: list[Person] = field(default_factory=list)
    """One person, or the members of a group."""
    suggestions: list[Person] = field(default_factory=list)
    reason: str = "no row of the roster has its id"
    """Why there is no match."""
    group: str = ""
    is_namesake: bool = False
    """It is certainly one of `suggestions`."""


def have_different_names(submitter: Submitter, person: Person) -> bool:
    """Return whether both have a name, and the names have nothing in common."""
    ours, theirs = split_words(submitter.name), split_words(person.name)
    if not ours or not theirs or ours == theirs:
        return False
    if "canvas" in submitter.ids:  # Canvas runs the words together.
        return not any(word in "".join(ours) for word in theirs if len(word) > 1 or len(theirs) < 3)
    return {word for word in ours if len(word) > 1}.isdisjoint(theirs)


def _has_conflicting_id(submitter: Submitter, person: Person) -> bool:
    return any(kind in submitter.ids and kind in person.ids for kind in _PERSONAL_KINDS)


def _find_people_by_id(submitter: Submitter, directory: Directory) -> list[Person]:
    """Return whom the submitter's typed ids identify, else whom its other ids do."""
    typed = [(kind, text) for kind, text in submitter.ids.items() if kind in _PERSONAL_KINDS]
    people = {p.key: p for kind, text in typed for p in directory.find_by_id(kind, text)}
    if not people:
        found = (*directory.find_by_id(kind, text) for kind, text in submitter.ids.items())
        people = {p.key: p for p in found if not _has_conflicting_id(submitter, p)}
    return list(people.values())


def _match_by_id(submitter: Submitter, directory: Directory) -> Match | None:
    """Return None if no id, team or group of the roster has anything to do with `submitter`."""
    label, people = submitter.name or submitter.label, _find_people_by_id(submitter, directory)
    members = directory.find_team(label) or directory.groups.get(normalize_group(label), [])
    is_own_name = bool(people) and split_words(people[0].name) == split_words(label)
    if members and not is_own_name:
        if not people or "moodle" in submitter.ids or people[0] in members:
            return Match(members, group=label)
        if not submitter.name:
            return Match([], people + members[:1], "it is both a person's id and a group's name")
    if len(people) != 1:
        return Match([], people, "several rows of the roster have its id") if people else None
    # Moodle numbers groups and participants alike, and a column called ID need not be Canvas's.
    needs_name = "moodle" in submitter.ids or (
        "canvas" in submitter.ids and "canvas" not in people[0].ids
    )
    is_anonymous = people[0].cells.get("identifier", "").startswith(f"{submitter.name} ")
    is_mapped = "student" in people[0].ids
    if (
        needs_name
        and not is_anonymous
        and not is_mapped
        and have_different_names(submitter, people[0])
    ):
        return Match([], people, "it has this person's number, but another name")
    return Match(people)


def _match_by_suffix(
    submitters: Sequence[Submitter], directory: Directory, minimum: int
) -> dict[str, Match]:
    """Cut every label at the same separator, if one cut matches more ids than `minimum`."""
    matches: dict[int, dict[str, Match]] = defaultdict(dict)
    for submitter in submitters:
        for index, suffix in enumerate(submitter.suffixes):
            cut = Submitter(suffix, ids={"login" if "login" in submitter.ids else "any": suffix})
            if match := _match_by_id(cut, directory):
                matches[index][submitter.label] = match
    ranked = sorted(matches.values(), key=len, reverse=True)
    if not ranked or len(ranked[0]) < minimum:
        return {}
    tied = [each for each in ranked if len(each) == len(ranked[0])]
    if len(tied) == 1:
        return tied[0] if len(ranked[0]) > minimum else {}
    reason = "its file name can be split into a prefix and an id in several ways"
    return {
        label: Match([], [*each[label].people for each in tied if label in each], reason)
        for label in {*each for each in tied}
    }


def _choose_name_order(names: list[str], directory: Directory, family_first: bool) -> bool | None:
    """Return whether the family name comes first. The LMS's usual order needs less evidence."""
    votes: Counter[bool] = Counter()
    for name in names:
        orders = [order for order in (False, True) if directory.find_by_name(name, order)]
        votes.update(orders if len(orders) == 1 else ())
    usual, other = votes[family_first], votes[not family_first]
    if other > max(usual, 1):
        return not family_first
    return family_first if usual >= max(other, 1) else None


def _match_by_name(
    submitters: Sequence[Submitter], directory: Directory, family_first: bool
) -> dict[str, Match]:
    names = [submitter.name or submitter.label for submitter in submitters]
    order = _choose_name_order(names, directory, family_first)
    matches, claims = {}, Counter[str]()
    for submitter, name in zip(submitters, names, strict=True):
        if order is None:  # Only a name that reads the same in both orders can match.
            forward, backward = (directory.find_by_name(name, each) for each in (False, True))
            people = forward if forward == backward else []
        else:
            people = directory.find_by_name(name, order)
        if people := [person for person in people if not _has_conflicting_id(submitter, person)]:
            matches[submitter.label] = people
            claims.update(person.key for person in people)
    if (
        len(matches) == 1
        and directory.has_ids
        and not any(submitter.name for submitter in submitters)
    ):
        return {}  # One file name that spells a name may just as well be a username.
    return {
        label: Match(people)
        if len(people) == claims[people[0].key] == 1
        else Match([], people, "the name is not unique", is_namesake=True)
        for label, people in matches.items()
    }


def match_download(
    submitters: Sequence[Submitter],
    directory: Directory,
    family_first: bool = False,
    uses_names: bool = True,
) -> dict[str, Match]:
    """Return the match of each submitter of one LMS, by label."""
    matches = {s.label: match for s in submitters if (match := _match_by_id(s, directory))}
    with_suffixes = [submitter for submitter in submitters if submitter.suffixes]
    exact_count = sum(1 for submitter in with_suffixes if submitter.label in matches)
    if by_suffix := _match_by_suffix(with_suffixes, directory, exact_count):
        for submitter in with_suffixes:
            matches.pop(submitter.label, None)
        matches |= by_suffix
    if uses_names and not any(match.people for match in matches.values()):
        matches = _match_by_name(submitters, directory, family_first) | matches
    for submitter in submitters:
        if submitter.label not in matches:
            similar = directory.find_similar(submitter.name or submitter.label)
            matches[submitter.label] = Match([], similar)
            if similar:
                matches[
                    submitter.label
                ].reason = "only its name, or that name in another order, fits"
    return matches


def add_near_misses(
    submitters: Sequence[Submitter], matches: dict[str, Match], directory: Directory
) -> None:
    """Suggest people who have no submission to the submitters who have no suggestion."""
    matched = {*(person.key for person in match.people) for match in matches.values()}
    absent = [person for key, person in directory.people.items() if key not in matched]
    unmatched = [
        s for s in submitters if not (matches[s.label].people or matches[s.label].suggestions)
    ]
    for submitter in unmatched if len(unmatched) * len(absent) <= _NEAR_MISS_LIMIT else ():
        people = find_near_misses(submitter.label, submitter.name, absent)
        if people := [person for person in people if not _has_conflicting_id(submitter, person)]:
            matches[submitter.label] = Match(
                [], people, "it is close to a row without a submission"
            )
