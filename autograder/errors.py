"""The ways in which grading ends without a mark. All give exit status 2."""


class Refused(Exception):
    """The call or its input cannot be graded. The message gives the cause and the remedy."""


class GraderFault(Exception):
    """The engine, the machine or the course is at fault. This is never the student's doing."""


class BrokenAssignment(GraderFault):
    """A slip in an assignment's own files, which its author can mend."""
