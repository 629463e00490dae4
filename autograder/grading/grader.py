"""Computing one student's grade, with a review item wherever two readings score differently."""

from datetime import datetime

from msgspec.structs import replace

from autograder.common.hashing import compute_digest
from autograder.common.text import format_count, format_points
from autograder.grading.decisions import (
    TOTAL,
    AcceptItem,
    Comment,
    Decision,
    Excuse,
    Mark,
    Override,
    PreviousScore,
    SelectWork,
    SetTime,
    find_latest,
    list_actions,
)
from autograder.grading.facts import Facts, Result
from autograder.grading.grade import Grade, describe_attempt
from autograder.grading.identity_review import list_identity_items
from autograder.grading.lateness import Lateness, Schedule
from autograder.grading.notes import UNREAD_STATUSES, find_empty_status, list_notes
from autograder.grading.review import ACCEPT, ItemKind, Option, ReviewItem
from autograder.grading.rules import Rules
from autograder.grading.scoring import Adjustment, Score, compute_score, get_points
from autograder.grading.selection import Work, list_code_hashes, select_work
from autograder.grading.students import Student
from autograder.model.attempts import EMAILED, Status

_ZEROED_STATUSES = (Status.MISSING, Status.EMPTY, Status.NO_CODE)


class StudentGrader:
    """`decisions` are the student's active ones: the group's first, and each oldest first."""

    def __init__(
        self,
        student: Student,
        decisions: list[Decision],
        facts: Facts,
        rules: Rules,
        extension: datetime | None,
    ) -> None:
        self._student, self._decisions, self._facts, self._rules = student, decisions, facts, rules
        self._schedule = Schedule(student, decisions, rules, extension)
        self._selection = select_work(student, decisions, self._schedule)
        self._overrides = {
            each.action.part: each for each in decisions if isinstance(each.action, Override | Mark)
        }
        self._overrides = {
            p: d for p, d in self._overrides.items() if get_points(d, rules) is not None
        }
        self._accepted = {action for _, action in list_actions(decisions, AcceptItem)}
        self._items: list[ReviewItem] = []

    def _get_result(self, work: Work | None) -> Result | None:
        if work:
            return self._facts.results[work.candidate.submission]
        if self._rules.zero_missing and find_empty_status(self._student) in _ZEROED_STATUSES:
            names = self._rules.assignment.question_names
            manual = (
                self._rules.manual_parts
                if find_empty_status(self._student) is not Status.NO_CODE
                else ()
            )
            return Result(dict.fromkeys([*names, *manual], 0), (), frozenset(), False)
        return None

    def _compute_score(self, work: Work | None, lateness: Lateness | None = None) -> Score:
        if lateness is None:
            lateness = self._schedule.find_timing(work.attempt).options[0] if work else Lateness()
        return compute_score(self._get_result(work), self._overrides, lateness, self._rules)

    def _add_item(self, kind: ItemKind, evidence: list[str], *options: Option) -> None:
        self._items.append(ReviewItem(kind, self._student.id, evidence, list(options)))

    def _ask_for_confirmation(
        self, kind: ItemKind, evidence: list[str], label: str, *others: Option
    ) -> None:
        code_hashes = [work.candidate.code_hash for work in self._selection.options[:1]]
        action = AcceptItem(kind, compute_digest(evidence, code_hashes))
        if action not in self._accepted:
            accept = Option(label, ACCEPT, [Decision(action, self._student.work_key)])
            self._add_item(kind, evidence, accept, *others)

    def _choose_work(self) -> Work | None:
        """Return the likeliest work, and raise an item if another option scores differently."""
        options, student = self._selection.options, self._student
        if len(options) == 1 and options[0].candidate.is_code_file:
            return options[0]
        if faulty := [
            w
            for w in options
            if None in self._facts.results[w.candidate.submission].points.values()
        ]:
            return faulty[0]
        scores = [self._compute_score(work).subtotal for work in options]
        pairs = list(zip(options, scores, strict=True))
        is_selected = {(a.attempt, a.path) for _, a in list_actions(self._decisions, SelectWork)}
        certain = [
            n
            for w, n in pairs
            if w.candidate.is_code_file or (w.attempt.key, w.candidate.path) in is_selected
        ]
        # Code in a text file matters only if it would earn more than the source files.
        baseline = max(certain, default=0)
        pairs = [(w, n) for w, n in pairs if w.candidate.is_code_file or n > baseline] or pairs[:1]
        if len({*certain, *(n for _, n in pairs)} | (set() if certain else {0})) <= 1:
            return pairs[0][0] if pairs else None
        has_attempts = len({id(work.attempt) for work, _ in pairs}) > 1
        choices, evidence = [], []
        for work, score in pairs:
            number, path = str(student.attempts.index(work.attempt) + 1), work.candidate.path
            name = f"{path} of {describe_attempt(student, work.attempt)}" if has_attempts else path
            evidence.append(f"{name} scores {format_points(score)}.")
            arguments: tuple[str, ...] = ("--attempt", number) if has_attempts else ()
            arguments += (
                ("--file", path) if len(work.attempt.candidates) > 1 or not has_attempts else ()
            )
            action = SelectWork(work.attempt.key, path, list_code_hashes(student))
            choices.append(
                Option(f"Grade {name}", arguments, [Decision(action, student.work_key)], work)
            )
        if self._selection.is_outdated:
            evidence.insert(
                0, "Staff selected the last of these, and other work has arrived since."
            )
        if not certain:
            evidence.append("It is not a .py or .ipynb file, and no such file has answers.")
        self._add_item(ItemKind.SEVERAL_ANSWERS, evidence, *choices)
        return pairs[0][0]

    def _review_overrides(self, grade: Grade) -> None:
        """Ask about each override whose work has changed. The higher score is provisional."""
        current = {work.candidate.code_hash for work in self._selection.options} or {""}
        stale = {
            part: decision
            for part, decision in self._overrides.items()
            if decision.basis not in current
            and decision.basis != grade.get_basis(part, self._rules)
        }
        if not stale:
            return
        kept, everything = self._compute_score(grade.work), self._overrides
        self._overrides = {part: each for part, each in everything.items() if part not in stale}
        removed = self._compute_score(grade.work)
        if (kept.is_complete, kept.subtotal) >= (removed.is_complete, removed.subtotal):
            self._overrides = everything
        if (kept.is_complete, kept.subtotal) == (removed.is_complete, removed.subtotal):
            return
        keep = Option(
            f"Keep it, for {format_points(kept.subtotal)}",
            ("--keep",),
            [
                replace(each, basis=grade.get_basis(part, self._rules))
                for part, each in stale.items()
            ],
        )
        remove = Option(
            f"Remove it, for {format_points(removed.subtotal)}"
            if removed.is_complete
            else "Remove it",
            ("--reject",),
            [Decision(Override(part, None), each.subject) for part, each in stale.items()],
        )
        evidence = [
            f"{each.action.describe()} on earlier work. {each.reason}".strip()
            for each in stale.values()
        ]
        self._add_item(
            ItemKind.STALE_OVERRIDE,
            evidence,
            *((keep, remove) if self._overrides is everything else (remove, keep)),
        )

    def _review_attempt(self, work: Work, score: Score) -> None:
        student, attempt = self._student, work.attempt
        timing = self._schedule.find_timing(attempt)
        if any(
            self._compute_score(work, each).subtotal != score.subtotal
            for each in timing.options[1:]
        ):
            days = timing.options[0].days
            label = f"It is {format_count(days, 'day')} late" if days else "Deduct nothing"
            accept = AcceptItem(ItemKind.MISSING_TIME, compute_digest(attempt.key, timing.options))
            decision = Decision(accept if days else SetTime(attempt.key, None), student.work_key)
            if accept not in self._accepted:
                give = Option("Give the time", ("--submitted", "TIME"))
                self._add_item(
                    ItemKind.MISSING_TIME,
                    [timing.problem],
                    Option(label, ACCEPT, [decision]),
                    give,
                )
        if attempt.doubts and not student.is_matched_by_staff:
            kind = ItemKind.UPGRADE if not attempt.first_download else ItemKind.UNCONFIRMED
            others = (
                []
                if kind is ItemKind.UPGRADE
                else [Option("It is another student", ("--match", "ID"))]
            )
            self._ask_for_confirmation(kind, attempt.doubts, "The grade stands", *others)
        if TOTAL in self._overrides:
            return
        if student.person and student.person.is_draft and score.subtotal and attempt.lms != EMAILED:
            zero = Decision(
                Override(TOTAL, 0),
                student.key,
                basis=work.candidate.code_hash,
                reason="Not submitted: a draft",
            )
            evidence = ["The roster says that this was never submitted for grading."]
            self._ask_for_confirmation(
                ItemKind.DRAFT, evidence, "Grade the draft", Option("Give 0", ("--reject",), [zero])
            )
        points = self._facts.results[work.candidate.submission].points
        if any(
            points[q.name] != q.max_points
            for q in self._rules.assignment.questions
            if not q.extra_credit
        ):
            later = student.attempts[
                student.attempts.index(attempt) if work.candidate.has_answers else 0 :
            ]
            unread = [
                *(each.notes[:1] if each.status in UNREAD_STATUSES else each.unread)
                for each in later
            ]
            if unread and not (attempt.lms == EMAILED and not attempt.unread):
                self._ask_for_confirmation(
                    ItemKind.UNREAD_FILES, unread, f"Grade {work.candidate.path} without them"
                )

    def _review_previous_score(self, grade: Grade) -> None:
        """A migrated score stays provisional until staff settle it, or the work is regraded."""
        previous = next(reversed(list_actions(self._decisions, PreviousScore)), None)
        if (
            not previous
            or previous[1].points is None
            or any(a.first_download for a in self._student.attempts)
        ):
            return
        decision, points = previous[0], previous[1].points
        withdraw = Decision(PreviousScore(None), decision.subject)
        if grade.provisional_score != points:
            keep = Decision(
                Override(TOTAL, points),
                self._student.key,
                basis=grade.get_basis(TOTAL, self._rules),
                reason="Kept from release 0.1.0",
            )
            now = (
                "no score"
                if grade.provisional_score is None
                else format_points(grade.provisional_score)
            )
            self._add_item(
                ItemKind.UPGRADE,
                [
                    f"It gave {format_points(points)}. Without its guesses, "
                    f"the same facts give {now}."
                ],
                Option(f"Keep {format_points(points)}", ACCEPT, [keep, withdraw]),
                Option(f"Use {now}", ("--reject",), [withdraw]),
            )
            grade.provisional_score = points

    def _find_status(self, grade: Grade, score: Score) -> Status:
        work, result = grade.work, grade.result
        unknown = {part for part, points in score.parts.items() if points is None}
        unknown -= self._rules.dropped.keys()
        if score.is_complete and (unknown or work is None):
            return Status.OVERRIDDEN
        if result is None:
            return find_empty_status(self._student)
        if work is None or unknown:
            is_fault = work is not None and not unknown.isdisjoint(result.points)
            return Status.GRADER_FAULT if is_fault else Status.AWAITING_MARKS
        is_stub = (
            not work.candidate.has_answers
            and self._rules.assignment.suite
            and not any(result.points.values())
        )
        return Status.NOT_STARTED if result.is_not_started or is_stub else Status.GRADED

    def compute_grade(self) -> Grade:
        student, rules = self._student, self._rules
        self._items += list_identity_items(student)
        work = self._choose_work()
        grade = Grade(
            student,
            Status.GRADED,
            None,
            None,
            rules.max_points,
            {},
            [],
            work,
            self._get_result(work),
        )
        self._review_overrides(grade)
        timing = self._schedule.find_timing(work.attempt) if work else None
        grade.lateness = timing.options[0] if timing else Lateness()
        score = self._compute_score(work, grade.lateness)
        if work:
            self._review_attempt(work, score)
        grade.parts = score.parts
        grade.adjustments = score.adjustments
        grade.late_penalty = score.late_penalty
        grade.overrides = self._overrides
        grade.decisions = self._decisions
        grade.notes = list_notes(student, work, rules.assignment)
        grade.comments = [action for _, action in list_actions(self._decisions, Comment)]
        grade.status, grade.provisional_score = self._find_status(grade, score), score.total
        if work is None and grade.result:
            grade.adjustments.insert(0, Adjustment("Missing work scores 0", 0))
        if extended_to := self._schedule.extended_to:
            grade.adjustments.insert(
                0, Adjustment(f"Deadline extended to {rules.policy.format_time(extended_to)}", 0)
            )
        if grade.lateness.days:
            grade.late = format_count(grade.lateness.days, "day")
        elif work and work.attempt.is_late and timing and timing.is_unknown:
            grade.late = "marked late"
        self._review_previous_score(grade)
        if find_latest(self._decisions, Excuse):
            grade.status, grade.provisional_score = Status.EXCUSED, None
        elif (self._items and grade.status is not Status.GRADER_FAULT) or (
            student.claimed_by and TOTAL not in self._overrides
        ):
            grade.status, grade.items = Status.NEEDS_REVIEW, self._items
            grade.provisional_score = None if student.claimed_by else grade.provisional_score
        else:
            grade.score, grade.provisional_score = grade.provisional_score, None
        return grade
