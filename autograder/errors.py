"""The two ways in which grading ends without a mark. Both give exit status 2."""


class Refused(Exception):
    """The call or its input cannot be graded. The message gives the cause and the remedy."""


class GraderFault(Exception):
    """The course or the engine is broken. This is never the student's doing."""
