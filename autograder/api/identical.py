"""`identical`: the students whose code matches after renaming."""

import itertools

import msgspec

from autograder.api.progress import SILENT, Progress
from autograder.reports.similarity import (
    Fingerprints,
    IdenticalGroup,
    compute_fingerprints,
    find_identical_work,
)
from autograder.storage.database import encode_json
from autograder.storage.workspace import Snapshot

_BATCH_SIZE = 20
_decode_fingerprints = msgspec.json.Decoder(Fingerprints).decode


def list_missing_fingerprints(snapshot: Snapshot) -> set[str]:
    graded = {grade.work.candidate.submission for grade in snapshot.gradebook.grades if grade.work}
    return (graded | {snapshot.run.stub}) - {"", *snapshot.store.read_mapping("fingerprints")}


def compute_missing_fingerprints(snapshot: Snapshot, progress: Progress = SILENT) -> None:
    store, missing = snapshot.store, list_missing_fingerprints(snapshot)
    progress.start_task("Comparing", len(missing))
    for batch in itertools.batched(missing, _BATCH_SIZE, strict=False):
        computed = {}
        for digest in batch:
            computed[digest] = encode_json(compute_fingerprints(store.read_submission(digest)))
            progress.advance_task()
        store.update_mapping("fingerprints", computed)


def list_identical_work(snapshot: Snapshot) -> list[IdenticalGroup]:
    """Only the submissions whose fingerprints have been computed are compared."""
    stored = snapshot.store.read_mapping("fingerprints")

    def get_fingerprints(digest: str) -> Fingerprints:
        fingerprints: Fingerprints = _decode_fingerprints(stored.get(digest, "{}"))
        return fingerprints

    return find_identical_work(
        snapshot.gradebook.grades, get_fingerprints(snapshot.run.stub), get_fingerprints
    )
