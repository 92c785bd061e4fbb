"""Opening the folders of versions 0.3.0 and 0.4.0. Only `run.py` imports this.

Those kept results, and no files. `upgrading` makes each result an inherited attempt, which keeps
its marks as a published one does. `finishing` has what needs the course, sheets or a download.
"""
