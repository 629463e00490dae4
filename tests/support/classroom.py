"""One class on the assignment `tiny`, driven through the command line."""

import itertools
import shlex
import shutil
import sqlite3
from contextlib import closing

from support.commands import run_cli
from support.course import HALF, RIGHT, STUB, write_course
from support.files import read_grades, write_files

LATE_POLICY = 'deadline = 2026-03-04T12:00:00\ntimezone = "Europe/Berlin"\npenalty_per_day = 10\n'
OVERRIDE_HEADER = "student,question,points,reason\n"
_STAFF_SUFFIXES = {"roster": "csv", "policy": "toml", "overrides": "csv"}


def create_verdict_cache(root):
    """Return a database with the verdicts of the usual answers, and no students."""
    classroom = Classroom(root)
    answers = enumerate([RIGHT, HALF, STUB])
    classroom.grade({f"{index}/tiny.py": code for index, code in answers})
    with closing(sqlite3.connect(classroom.database, autocommit=True)) as connection:
        for table in ("attempts", "attempt_files", "runs", "pages", "standings", "staff_files"):
            connection.execute(f"DELETE FROM {table}")
        connection.execute("VACUUM INTO ?", [str(root / "cache.sqlite")])
    return root / "cache.sqlite"


class Classroom:
    """With `verdict_cache`, grading the usual answers starts no process."""

    def __init__(self, root, verdict_cache=None):
        self.root, self.course = root, write_course(root / "course")
        self.output_directory = root / "out"
        self.database = self.output_directory / "staff/results.sqlite"
        self._numbers = itertools.count(1)
        if verdict_cache:
            self.database.parent.mkdir(parents=True)
            shutil.copy(verdict_cache, self.database)

    def _write_staff_files(self, contents):
        for name, content in contents.items():
            path = f"{name}.{_STAFF_SUFFIXES[name]}"
            yield from (f"--{name}", write_files(self.root, {path: content}) / path)

    def run(self, command, *arguments, code=0, **staff_files):
        """Run a command that takes the output directory first."""
        options = self._write_staff_files(staff_files)
        return run_cli(command, "out", *arguments, *options, cwd=self.root, code=code)

    def grade_path(self, path, *options, code=0, **staff_files):
        arguments = "tiny", path, "--out", "out", "--course", self.course, "-j", 1, *options
        staff_options = self._write_staff_files(staff_files)
        return run_cli("grade", *arguments, *staff_options, cwd=self.root, code=code)

    def grade(self, files, *options, **keywords):
        """Grade a new download that has `files`."""
        download = write_files(self.root / f"download-{next(self._numbers)}", files)
        return self.grade_path(download, *options, **keywords)

    def export(self, gradebook, *options, code=0):
        """Return the filled gradebook, and the command's output."""
        write_files(self.root, {"gradebook.csv": gradebook})
        arguments = "--gradebook", "gradebook.csv", "--out", "upload.csv", *options
        output = self.run("export", *arguments, code=code)
        return "" if code else (self.root / "upload.csv").read_text(), output

    def run_suggested_command(self, label):
        """Run the command that `review` prints under the choice that contains `label`."""
        lines = self.run("review").splitlines()
        pairs = itertools.pairwise(lines)
        command = next(b for a, b in pairs if label in a and b.strip().startswith("autograder"))
        return run_cli(*shlex.split(command)[1:], cwd=self.root)

    def read_grades(self):
        return read_grades(self.output_directory)

    def read_scores(self):
        """Return each student's score, or the status if the score is empty."""
        return {name: row["score"] or row["status"] for name, row in self.read_grades().items()}

    def read_feedback(self, student):
        return (self.output_directory / "students" / student / "feedback.html").read_text()
