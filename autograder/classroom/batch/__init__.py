"""Grading every upload of a class, and keeping the results for the next run."""
