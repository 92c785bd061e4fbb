"""Learning management systems: uploads and the roster in, grades and feedback out.

`intake.read_class` is the way in, and `returns.hand_back` the way out. Each system has one module,
with a subclass of `system.System`.
"""
