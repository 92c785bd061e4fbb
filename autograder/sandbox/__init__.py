"""Running student code in a confined child process; docs/confinement.md gives the design.

The warden imports this package, so nothing here may import the course or the checks.
"""
