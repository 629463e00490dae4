"""Storing a download's files, and merging its attempts with those of earlier downloads."""

import functools
import itertools
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from autograder.common.hashing import compute_digest
from autograder.lms.base import PendingAttempt
from autograder.model.assignment import Assignment
from autograder.model.attempts import EMAILED, Attempt, Candidate, Submission
from autograder.storage.store import Store, hash_content
from autograder.submissions.archives import FileEntry
from autograder.submissions.definitions import DefinitionFinder
from autograder.submissions.sources import UngradableError, compute_code_hash, list_sources
from autograder.submissions.uploads import Upload, read_upload

_BATCH_SIZE = 50
"""Attempts whose files are stored in one transaction."""
_BATCH_BYTES = 8 << 20
_DOCUMENT_SUFFIXES = (
    ".ipynb", ".pdf", ".md", ".txt", ".tex", ".html", ".docx", ".odt", ".png", ".jpg", ".jpeg",
)  # fmt: skip

type AttemptId = tuple[str, str]


def get_attempt_id(attempt: Attempt) -> AttemptId:
    return attempt.submitter.label, attempt.key


def is_document(path: str) -> bool:
    """Return whether `path` could contain written work."""
    return path.lower().endswith(_DOCUMENT_SUFFIXES)


@dataclass
class Intake:
    """Files and submissions are stored at once. `attempts` are stored with the run."""

    store: Store
    assignment: Assignment
    stub: Submission
    download_number: int
    source: str
    attempts: dict[AttemptId, Attempt]
    """The stored attempts at first, and then the class after this download."""
    replaced_keys: dict[str, str] = field(default_factory=dict)
    """For each attempt of release 0.1.0 that this download repeats: its new key, by its old one."""
    _uploads: list[tuple[str, Mapping[str, bytes]]] = field(default_factory=list)
    _submissions: list[tuple[Attempt, Submission, Candidate]] = field(default_factory=list)

    @functools.cached_property
    def _finder(self) -> DefinitionFinder:
        return DefinitionFinder(self.assignment.definitions, list_sources(self.stub).values())

    def _store_batch(self) -> None:
        with self.store.database.open_transaction():
            for key, files in self._uploads:
                self.store.add_attempt_files(key, files)
            for attempt, submission, candidate in self._submissions:
                digest = self.store.add_submission(submission)
                attempt.candidates.append(replace(candidate, submission=digest))
        self._uploads.clear()
        self._submissions.clear()

    def _search_upload(self, attempt: Attempt, upload: Upload) -> None:
        """Set the candidates of `attempt`, or the reason why it has none."""
        attempt.candidates, attempt.status = [], None
        try:
            result = upload.find_candidates(self.assignment, self._finder)
        except UngradableError as error:
            attempt.status, attempt.notes = error.status, [str(error), *attempt.notes]
        else:
            attempt.unread = result.unread
            attempt.notes = list(dict.fromkeys([*attempt.notes, *result.notes]))
            for each in result.candidates:
                code_hash = compute_code_hash(each.submission)
                candidate = Candidate(each.path, "", code_hash, each.has_answers, each.is_code_file)
                self._submissions.append((attempt, each.submission, candidate))
        self._uploads.append((attempt.key, upload.files))
        size = sum(map(len, (*files.values() for _, files in self._uploads)))
        if len(self._uploads) >= _BATCH_SIZE or size >= _BATCH_BYTES:
            self._store_batch()

    def search_stored_attempts(self) -> None:
        """Find the candidates again, after a change of the assignment's names or of its stub."""
        for attempt_id, stored in self.attempts.items():
            files = self.store.list_attempt_files(stored.key)
            if stored.first_download and files:
                read = self.store.read_file
                upload = read_upload(
                    FileEntry(f.path, f.size, functools.partial(read, f.hash)) for f in files
                )
                upload.unread = list(dict.fromkeys([*stored.unread, *upload.unread]))
                notes = stored.notes[1:] if stored.status else stored.notes
                self.attempts[attempt_id] = attempt = replace(stored, notes=notes)
                self._search_upload(attempt, upload)
        self._store_batch()

    def _read_attempt(self, pending: PendingAttempt) -> Attempt:
        attempt = pending.attempt
        times = (entry.modified_at for entry in pending.entries if not entry.path.endswith("/"))
        attempt.modified_at = attempt.modified_at or max(times, default=0)
        attempt.first_download = attempt.last_download = self.download_number
        attempt.source = self.source
        identity = attempt.lms, attempt.submitted_at, attempt.sort_key
        try:
            upload = read_upload(pending.entries)
        except UngradableError as error:
            attempt.key = compute_digest(
                identity, sorted((e.path, e.size) for e in pending.entries)
            )
            attempt.status, attempt.notes = error.status, [str(error), *attempt.notes]
            return attempt
        hashes = {path: hash_content(data) for path, data in upload.files.items()}
        attempt.key = compute_digest(identity, hashes, upload.unread)
        if documents := sorted(hashes[path] for path in hashes if is_document(path)):
            attempt.documents_hash = compute_digest(documents)
        if stored := self.attempts.get(get_attempt_id(attempt)):
            attempt.candidates, attempt.status = stored.candidates, stored.status
            attempt.unread, attempt.notes = stored.unread, stored.notes
        else:
            self._search_upload(attempt, upload)
        return attempt

    def _merge_attempt(self, attempt: Attempt, absent: Sequence[Attempt]) -> None:
        """Add `attempt`. `absent` are its submitter's stored attempts that this download lacks."""
        if (stored := self.attempts.get(get_attempt_id(attempt))) and not stored.is_dropped:
            attempt.first_download = stored.first_download
            newer = [
                a for a in absent if a.last_download > stored.last_download and a.lms != EMAILED
            ]
            if any(each.source != self.source for each in newer):
                # An earlier download is graded again. If it has another path, its order is unknown.
                is_same = stored.source == self.source
                attempt.last_download = max(
                    a.last_download for a in ([stored] if is_same else newer)
                )
        code_hashes = {candidate.code_hash for candidate in attempt.candidates} or {""}
        for old in absent:
            old_hash = old.candidates[0].code_hash if old.candidates else ""
            if not old.first_download and old_hash in code_hashes and attempt.lms != EMAILED:
                self.attempts[get_attempt_id(old)] = replace(old, is_dropped=True)
                self.replaced_keys[old.key] = attempt.key
        self.attempts[get_attempt_id(attempt)] = attempt

    def add_download(
        self, pending_attempts: Iterable[PendingAttempt], replaces: bool
    ) -> list[Attempt]:
        """Return the download's attempts. With `replaces`, those that it lacks are dropped.

        A file that staff added stays for as long as its student is in the download.
        """
        added = list(map(self._read_attempt, pending_attempts))
        self._store_batch()
        added_ids, absent = set(map(get_attempt_id, added)), defaultdict(list)
        for attempt_id, attempt in self.attempts.items():
            if attempt_id not in added_ids and not attempt.is_dropped:
                absent[attempt.submitter.label].append(attempt)
        labels = {label for label, _ in added_ids}
        for attempt in itertools.chain(*absent.values()) if replaces else ():
            if attempt.lms != EMAILED or attempt.submitter.label not in labels:
                self.attempts[get_attempt_id(attempt)] = replace(attempt, is_dropped=True)
        # Of two copies of one upload, the result must not depend on which was listed first.
        for attempt in sorted(added, key=lambda each: (-len(each.return_path), each.return_path)):
            self._merge_attempt(attempt, absent.get(attempt.submitter.label, ()))
        return added
