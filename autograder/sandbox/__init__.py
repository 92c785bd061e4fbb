"""The trusted side of running student code: starting, confining and limiting a child.

The fork server imports this package, so nothing here may import the course or the checks.
"""
