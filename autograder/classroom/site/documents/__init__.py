"""Handed-in documents, turned into text and pictures that are safe to show."""
