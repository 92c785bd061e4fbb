"""What follows a failed check: partial credit, a hint, and a small call that shows the mistake."""
