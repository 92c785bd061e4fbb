"""Making the warden cheaper to fork. Linux only."""

import ctypes
from pathlib import Path

from autograder.sandbox.confinement import LIBC

MADV_COLLAPSE = 25  # since Linux 6.1; a kernel that declines it changes nothing
HUGE_PAGE = 2 * 2**20


def gather_heap() -> None:
    """Fork and exit take time for each page, and a huge one counts as one."""
    for line in Path("/proc/self/maps").read_bytes().splitlines():
        span, mode, _, _, _, *name = line.split()
        if mode == b"rw-p" and name in ([], [b"[heap]"]):
            start, end = (int(edge, 16) for edge in span.split(b"-"))
            for at in range(start + -start % HUGE_PAGE, end - HUGE_PAGE + 1, HUGE_PAGE):
                LIBC.madvise(ctypes.c_void_p(at), ctypes.c_size_t(HUGE_PAGE), MADV_COLLAPSE)
