"""Grading a whole class: from an LMS's download to the file that it imports."""
