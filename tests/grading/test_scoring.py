"""Properties of points and of scores."""

from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.grading.compute import compute_grades
from autograder.grading.facts import Facts, summarize_verdicts
from autograder.grading.policy import Policy
from autograder.model.assignment import Assignment, Question
from autograder.model.attempts import Attempt, Candidate, Submitter
from autograder.model.checks import Check, Outcome, Verdict, assign_points

DEADLINE = datetime(2026, 1, 1, tzinfo=UTC)
VERDICTS = (
    Verdict(Outcome.PASSED),
    Verdict(Outcome.WRONG),
    Verdict(Outcome.PARTIAL, partial_credit=0.7),
)


def compute_grade(questions, checks, verdicts, policy, late_hours=0):
    assignment = Assignment("tiny", "Tiny", questions)
    checks = assign_points(assignment, checks)
    attempt = Attempt(
        lms="plain",
        submitter=Submitter("s"),
        submitted_at=(DEADLINE + timedelta(hours=late_hours)).isoformat(),
        candidates=[Candidate("tiny.py", "hash", "hash")],
    )
    results = {"hash": summarize_verdicts(checks, verdicts)}
    (grade,) = compute_grades(Facts(assignment, checks, [attempt], results), [], policy).grades
    return grade


@given(
    st.lists(st.tuples(st.floats(0.01, 100), st.sampled_from(VERDICTS)), min_size=1),
    st.just(0) | st.integers(0, 999),
)
def test_only_a_perfect_answer_on_time_gets_full_marks(cases, late_hours):
    checks = [Check(str(i), "f", "", 0, True, False, 1, case[0]) for i, case in enumerate(cases)]
    verdicts = {str(index): verdict for index, (_, verdict) in enumerate(cases)}
    policy = Policy(deadline=DEADLINE, penalty_per_day=7)
    grade = compute_grade((Question("f", 3),), checks, verdicts, policy, late_hours)
    is_perfect = all(verdict.passed for verdict in verdicts.values())
    assert 0 <= grade.score <= grade.parts["f"] <= grade.max_points == 300
    assert (grade.score == 300) == (is_perfect and late_hours == 0)


@pytest.mark.parametrize(("rule", "expected"), [("add", 400), ("cap", 300), ("ignore", 300)])
def test_extra_credit_follows_the_policy(rule, expected):
    questions = Question("f", 3), Question("g", 1, extra_credit=True)
    checks = [Check(name, name, "", 0, True, False, 1) for name in "fg"]
    verdicts = dict.fromkeys("fg", Verdict(Outcome.PASSED))
    grade = compute_grade(questions, checks, verdicts, Policy(extra_credit=rule))
    assert (grade.score, grade.max_points) == (expected, 300)
