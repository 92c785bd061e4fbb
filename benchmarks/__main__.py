"""python -m benchmarks [PART ...], on an otherwise idle Linux machine with two cores or more."""

import sys
import tempfile
from pathlib import Path

from autograder.course.layout import Course
from benchmarks import downloads, kit, marking, similarity, single, whole_class
from benchmarks.yardstick import Yardstick

PARTS = {
    "references": single.references,
    "demo": single.demo,
    "verify": single.one_function,
    "class": whole_class.one_core,
    "scale": whole_class.scale,
    "kit": kit.kit,
    "downloads": downloads.downloads,
    "marking": marking.marking,
    "similarity": similarity.similarity,
}

if unknown := set(sys.argv[1:]) - set(PARTS):
    raise SystemExit(f"There is no part {min(unknown)}. Choose from: {', '.join(PARTS)}.")
with tempfile.TemporaryDirectory() as scratch:
    yardstick = Yardstick(Path(scratch, "trivial"))
    for part in sys.argv[1:] or PARTS:
        PARTS[part](Course.find(), Path(scratch), yardstick)
        sys.stdout.flush()
