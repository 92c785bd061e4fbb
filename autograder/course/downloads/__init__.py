"""Fetching the data sets that a course cannot ship."""
