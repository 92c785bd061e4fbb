"""An autograder for courses whose checks are pytest tests."""
