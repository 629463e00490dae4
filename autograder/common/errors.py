"""Errors that are not caused by a submission."""


class InputError(Exception):
    """A user's argument or file is invalid. The message names it, the value and the fix."""


class GraderFault(Exception):
    """The grader or a check failed. The score stays empty, and no point is deducted."""


class CollectionError(InputError):
    """An imported suite cannot be collected in the sandbox.

    Its arguments are as `__str__` shows.
    """

    def __str__(self) -> str:
        side, node_id, cause = self.args
        return f"{node_id or f'The {side} suite'} cannot be collected in the sandbox. {cause}"
