"""How a check ends other than by passing. A plain failed `assert` counts as Wrong."""

from autograder.result import Cause, Distribution


class Wrong(AssertionError):
    def __init__(
        self, message: str, cause: Cause | None = None, distribution: Distribution | None = None
    ) -> None:
        super().__init__(message)
        self.cause, self.distribution = cause, distribution


class Explained(Wrong):
    """The message is complete: the engine adds nothing about the last call."""


class Unloadable(Explained):
    """The whole file is at fault, so no other try at the check can help."""


class NotStarted(Unloadable):
    pass


def require(holds: object, cause: Cause, message: str) -> None:
    if not holds:
        raise Wrong(message, cause)
