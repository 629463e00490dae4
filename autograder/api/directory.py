"""An open output directory, whose files follow each change."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from autograder.reports.publish import Publisher
from autograder.storage.opening import open_workspace
from autograder.storage.workspace import Workspace


class OutputDirectory:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.path = workspace, workspace.directory
        self.publisher = Publisher(workspace)

    def publish_change(self) -> None:
        """Rewrite grades.csv and the pages after a decision."""
        self.publisher.publish()


@contextmanager
def open_directory(path: Path, create: bool = False) -> Iterator[OutputDirectory]:
    """Raises InputError if `path` is not an output directory, or cannot become one."""
    with open_workspace(path, create) as workspace:
        yield OutputDirectory(workspace)
