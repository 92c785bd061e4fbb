"""The account of a submission's time and memory, which all of its children share."""

from dataclasses import dataclass, field

from autograder.sandbox.child import Child, Reply


@dataclass
class Ledger:
    """What all the children of one submission have cost, so that nothing is paid twice."""

    seconds: float = 0  # by our own clock, for the limit
    seconds_inside: float = 0  # of those, in the student's code itself
    timed_out: set[str] = field(default_factory=set)
    unloadable: dict[str, Reply] = field(default_factory=dict)
    idle: list[Child] = field(default_factory=list)  # the one that was used last comes last
    diagnoses: list["Ledger"] = field(default_factory=list)

    @property
    def seconds_with_diagnoses(self) -> float:
        return self.seconds_inside + sum(ledger.seconds_inside for ledger in self.diagnoses)

    def turn_to(self, child: Child) -> None:
        if self.idle[-1:] != [child]:
            others = [other for other in self.idle if other.alive and other is not child]
            for other in others:
                other.make_way()
            self.idle[:] = [*others, child]

    def charge(self, replies: list[Reply], elapsed: float) -> None:
        self.seconds += elapsed
        claimed = sum(elapsed if reply.seconds is None else reply.seconds for reply in replies)
        self.seconds_inside += claimed if 0 <= claimed < elapsed else elapsed
