"""Measuring the checks themselves."""
