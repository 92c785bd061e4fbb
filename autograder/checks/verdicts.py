"""How a check ends other than by passing. A plain failed `assert` counts as Wrong."""

from autograder.result import Distribution


class Wrong(AssertionError):
    def __init__(self, message: str, distribution: Distribution | None = None) -> None:
        super().__init__(message)
        self.distribution = distribution


class Explained(Wrong):
    """The message is complete: the engine adds nothing about the last call."""


class Unloadable(Explained):
    """The whole file is at fault, so no other attempt at the check can help."""


class NotStarted(Unloadable):
    pass
