"""Typed answers: one grammar for numbers and formulas, and what counts as right."""
