"""How a long command reports its progress."""


class Progress:
    """Reports nothing. The command line and the web app each have a subclass."""

    def report(self, text: str) -> None:
        pass

    def start_task(self, title: str, total: int) -> None:
        pass

    def advance_task(self) -> None:
        pass


SILENT = Progress()
