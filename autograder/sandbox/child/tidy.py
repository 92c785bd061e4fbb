"""A tidy file needs no watching, and runs in one piece in a third of the time."""

import re
import sys

from autograder.loading.newer_syntax import OLDEST_PYTHON
from autograder.sandbox.child.fallbacks import Namespace, compile_leniently

DOCSTRING = re.compile(r'(?ms)^""".*?"""')
UNINDENTED_LINE = re.compile(r"(?m)^[^\s#)\]}].*\n")
CONSTANT = r"_?[A-Z][\w, ]*[:=][^;\n]*\n"
TIDY = re.compile(
    rf"""(?:(?:import|from) [^;\n]*\n|{CONSTANT})*+(?:(?:def [a-z_]|class |@).*\n|{CONSTANT})*+"""
    r"""(?:if __name__ == ["']__main__["']:\n)?"""
)


def runs_whole(text: str, path: str, namespace: Namespace) -> bool:
    """If it is imports, then constants and definitions, then a main block, and none fails.

    Where one does, no harm comes of running such statements again.
    """
    # A newer Python would let through what the grader's does not.
    if sys.version_info[:2] > OLDEST_PYTHON or "get_ipython" in text:
        return False
    if not TIDY.fullmatch("".join(UNINDENTED_LINE.findall(DOCSTRING.sub("", text) + "\n"))):
        return False
    try:
        exec(compile_leniently(text, path), namespace)
    except BaseException:
        return False
    return True
