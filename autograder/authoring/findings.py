"""What `validate` tried, and what it found."""

from dataclasses import dataclass, field
from enum import StrEnum
from xml.etree import ElementTree

from autograder.common.text import escape_controls


class Rule(StrEnum):
    FILES = "files"
    REFERENCE = "reference"
    STUB = "stub"
    RIGHT = "right"
    WRONG = "wrong"
    TRIVIAL = "trivial"


@dataclass
class Finding:
    problem: str
    fix: str
    seeds: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        others = f" and {len(self.seeds) - 1} more" if len(self.seeds) > 1 else ""
        seeds = f"\nOn the seed {self.seeds[0]}{others}." if self.seeds else ""
        return f"{self.problem.rstrip()}{seeds}\nTo fix: {self.fix}"


@dataclass
class Validation:
    assignment: str
    cases: dict[tuple[Rule, str], Finding | None] = field(default_factory=dict)
    """By rule and subject. None is a case that holds."""
    notes: list[str] = field(default_factory=list)
    """What was not proved, and what would prove it."""

    def record(self, rule: Rule, subject: str, finding: Finding | None, seed: str = "") -> None:
        """Of a case's findings over many seeds, the first is kept."""
        kept = self.cases[rule, subject] = self.cases.get((rule, subject)) or finding
        if finding and kept and seed:
            kept.seeds.append(seed)

    @property
    def findings(self) -> dict[tuple[Rule, str], Finding]:
        return {case: finding for case, finding in self.cases.items() if finding}

    def format_tally(self, rule: Rule) -> str:
        """Return the number of cases that hold, and of all cases, as "3/4"."""
        own = [finding for case, finding in self.cases.items() if case[0] is rule]
        return f"{own.count(None)}/{len(own)}"


def format_junit(validations: list[Validation]) -> bytes:
    root = ElementTree.Element("testsuites", name="autograder validate")
    for validation in validations:
        counts = {"tests": str(len(validation.cases)), "failures": str(len(validation.findings))}
        suite = ElementTree.SubElement(
            root, "testsuite", counts, name=validation.assignment, errors="0"
        )
        for (rule, subject), finding in validation.cases.items():
            names = {
                "classname": f"{validation.assignment}.{rule}",
                "name": escape_controls(subject),
            }
            case = ElementTree.SubElement(suite, "testcase", names)
            if finding:
                failure = ElementTree.SubElement(
                    case, "failure", message=escape_controls(finding.problem)
                )
                failure.text = escape_controls(str(finding))
    xml: bytes = ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)
    return xml
