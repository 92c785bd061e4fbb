"""Kept until the class page takes `Upload` from `route`."""

from autograder.classroom.lms.route import Upload

__all__ = ["Upload"]
