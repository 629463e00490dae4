"""The verdict cache: one row for each question of each submission."""

import dataclasses
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

import msgspec

from autograder.grading.facts import Result, summarize_verdicts
from autograder.model.checks import Check, Judgement, Outcome, Verdict, make_fault_verdict
from autograder.storage.database import Database, encode_json

_decode_verdicts = msgspec.json.Decoder(list[Verdict]).decode
_ABSENT = make_fault_verdict("No verdict is stored. Run `autograder grade` again.")


class VerdictCache:
    """The verdicts of `checks`. A question's key changes with whatever can change its verdicts."""

    def __init__(
        self, database: Database, checks: Sequence[Check], keys: Mapping[str, str]
    ) -> None:
        self._database, self._checks, self._keys = database, checks, keys
        self._check_ids: dict[str, list[str]] = defaultdict(list)
        for check in checks:
            self._check_ids[check.question].append(check.id)

    def list_judged(self) -> dict[str, set[str]]:
        """Return the submissions that have verdicts, by question. A grader fault is no verdict."""
        sql = "SELECT submission FROM verdicts WHERE question_key = ? AND NOT is_fault"
        return {
            question: {submission for (submission,) in self._database.execute(sql, key)}
            for question, key in self._keys.items()
        }

    def save_judgement(
        self, submission: str, judgement: Judgement, questions: Collection[str]
    ) -> None:
        rows, notes = [], encode_json(judgement.notes)
        for question in questions:
            verdicts = [judgement.verdicts[each] for each in self._check_ids[question]]
            summary = [
                Verdict(v.outcome, v.diagnosis, partial_credit=v.partial_credit) for v in verdicts
            ]
            is_fault = any(verdict.outcome is Outcome.FAULT for verdict in verdicts)
            columns = is_fault, encode_json(summary), notes, encode_json(verdicts)
            rows.append((self._keys[question], submission, *columns))
        with self._database.open_transaction():
            self._database.execute_many("REPLACE INTO verdicts VALUES (?, ?, ?, ?, ?, ?)", rows)

    def _decode(self, encoded: Mapping[str, str]) -> dict[str, Verdict]:
        """Return the verdicts by check id, from their JSON by question."""
        verdicts = dict.fromkeys((check.id for check in self._checks), _ABSENT)
        for question, text in encoded.items():
            verdicts.update(zip(self._check_ids[question], _decode_verdicts(text), strict=True))
        return verdicts

    def read_judgement(self, submission: str) -> Judgement:
        """Return every check's verdict. An absent one is a grader fault."""
        sql = "SELECT details, notes FROM verdicts WHERE question_key = ? AND submission = ?"
        details, notes = {}, list[str]()
        for question, key in self._keys.items():
            for details[question], encoded_notes in self._database.execute(sql, key, submission):
                notes += msgspec.json.decode(encoded_notes)
        return Judgement(self._decode(details), tuple(dict.fromkeys(notes)))

    def load_results(
        self, submissions: Collection[str], questions: Sequence[str]
    ) -> dict[str, Result]:
        """Return the result of each submission. A question without verdicts has no points."""
        summaries: dict[str, dict[str, str]] = {submission: {} for submission in submissions}
        sql = "SELECT submission, summary FROM verdicts WHERE question_key = ?"
        distinct = dict[str, str]()
        for question, key in self._keys.items():
            for submission, summary in self._database.execute(sql, key):
                if submission in summaries:
                    summaries[submission][question] = distinct.setdefault(summary, summary)
        shared: dict[tuple[tuple[str, str], ...], Result] = {}
        results = {}
        for submission, encoded in summaries.items():
            if (signature := tuple(encoded.items())) not in shared:
                result = summarize_verdicts(self._checks, self._decode(encoded))
                points = dict.fromkeys(questions) | result.points
                shared[signature] = dataclasses.replace(result, points=points)
            results[submission] = shared[signature]
        return results
