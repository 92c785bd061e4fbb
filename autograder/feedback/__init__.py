"""Words for a failed check: what went wrong, a small call that shows it, a trace and a hint.

It reads the evidence, and may have calls made again. It never sees a score.
"""
