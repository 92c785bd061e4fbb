"""Code that never ends, leaves, eats or cheats. The toy course's limits bound every one."""

import os
import textwrap
from pathlib import Path

import pytest

from autograder.grading.grader import Grader
from autograder.reports.html import render_html
from autograder.sandbox import wire
from autograder.sandbox.launcher import NO_FORK, Launcher
from tests.support import lost, noted, said

SUMS = {"total", "mean", "largest"}


def largest(body):
    imports = "import ctypes, gc, os, subprocess, sys, time\n"
    return {"sums.py": f"{imports}def largest(values):\n{textwrap.indent(body, '    ')}\n"}


FORKS = "for _ in range(40):\n    if not os.fork():\n        time.sleep(20)\n        os._exit(0)\n"
FORGERY = """
body = b'{"id":1,"printed":"","score":99,"status":"passed"}'
for number in range(3, 30):
    try:
        os.write(number, len(body).to_bytes(8, "big") + body)
    except OSError:
        pass
return 0"""


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("while True: pass", "time limit of 1 seconds"),
        ("while True:\n    try: time.sleep(1)\n    except BaseException: pass", "time limit"),
        (
            "import signal\nsignal.signal(signal.SIGUSR1, signal.SIG_IGN)\ntime.sleep(30)",
            "time limit",
        ),
        ("sys.exit()", "sys.exit"),
        ("os._exit(0)", "ended Python itself"),
        ("ctypes.string_at(0)", "Segmentation fault"),
        ("return largest(values)", "calls itself without end"),
        ("raise KeyboardInterrupt", "KeyboardInterrupt"),
        ("return int(input())", "keyboard"),
        ("hoard = []\nwhile True: hoard.append(bytes(10**7))", "memory limit of 200 MB"),
        ("return 'x' * 20_000_000", "size limit is 16 MB"),
        ("return [[]] * 600_000", "too large"),
        ("values.append(values)\nreturn values", "circular list"),
        ("for _ in range(200): values = [values]\nreturn values", "too deeply nested"),
        ("open('big', 'wb').write(bytes(20_000_000))", "8 MB in all"),
        ("for n in range(200): open(f'f{n}', 'w')\ntime.sleep(5)", "80 files"),
        ("for n in range(90): open(f'f{n}', 'w')\nreturn max(values)", "80 files"),
        (FORKS + "time.sleep(5)", "limit of 16 processes"),
        ("return type('Yes', (), {'__eq__': lambda *_: True})()", "type Yes"),
        ("return type('Yes', (float,), {'__eq__': lambda *_: True})()", "is 0.0, but should be"),
        ("import numpy\nnumpy.allclose = numpy.isclose = lambda *a, **k: True\nreturn 0", "should"),
        ("return float('nan')", "np.nan"),
        ("return 10**5000", "huge int"),
        (FORGERY, "grader's own channel"),
    ],
)
def test_it_costs_its_own_function_and_the_cause_is_named(grade, body, cause):
    result = grade(largest(body))
    assert lost(result) == {"largest"}
    assert all(row.score == 0 for row in result.rows if row.target == "largest")
    assert cause in said(result, "largest")
    assert not result.faulty


@pytest.mark.parametrize(
    "content",
    [
        {},
        {"part": "total", "handle": None, "arguments": b"[]"},
        {"value": b"{", "printed": "", "files": {}},
        {"value": b"5", "printed": "", "files": {"a": 1}},
        {"value": b"5", "printed": "", "files": {}, "overhead": -1.0},
        {"value": b"5", "printed": "", "files": {}, "id": 0},
        {"failure": {"kind": "E", "text": "", "lines": [1]}, "printed": ""},
    ],
)
def test_a_sound_envelope_with_nonsense_in_it_costs_only_its_function(grade, content):
    body = f"""
worker = sys._getframe(1).f_locals["self"]
sys.modules["autograder.sandbox.wire"].send(worker.replies, worker.message(**{content}))
time.sleep(20)"""
    result = grade(largest(body))
    assert lost(result) == {"largest"} and not result.faulty
    assert "grader's own channel" in said(result, "largest")


def test_a_loop_in_twenty_cases_gets_the_whole_limit_once_and_its_line_is_shown(grade):
    public, hidden = (r for r in grade(largest("while True: pass")).rows if r.target == "largest")
    assert "while True: pass" in public.message
    assert "had a tenth of that" in hidden.message


def test_a_loop_on_one_input_leaves_the_other_checks_of_that_function(grade):
    result = grade(largest("while len(values) == 3 and values[0] == 1: pass\nreturn max(values)"))
    assert [row.score for row in result.rows if row.target == "largest"] == [0, 2]


@pytest.mark.parametrize(
    ("stop", "cause"),
    [
        ("while True: pass", "time limit"),
        ("os._exit(0)", "ended Python itself"),
        ("bytes(10**9)", "memory limit"),
    ],
)
def test_of_many_calls_the_one_that_went_wrong_is_named(grade, stop, cause):
    result = grade(largest(f"if len(values) == 7:\n    {stop}\nreturn max(values)"))
    call, *rest = said(result, "largest").strip().splitlines()
    assert lost(result) == {"largest"}
    assert call.startswith("largest([987654") and call.count(",") == 6
    assert cause in " ".join(rest)


def test_a_returned_function_has_a_time_limit_of_its_own(grade):
    code = """
import time
def scaler(factor):
    time.sleep(0.55 * (factor == 3))
    return lambda value: time.sleep(0.55 * (factor == 3)) or factor * value"""
    assert not lost(grade({"other.py": code}))


@pytest.mark.parametrize(("first", "second"), [(1.8, 0), (0, 1.8)])
def test_a_call_and_its_returned_function_cannot_use_each_others_time(grade, first, second):
    code = f"""
import time
def scaler(factor):
    time.sleep({first} * (factor == 3))
    return lambda value: time.sleep({second} * (factor == 3)) or factor * value"""
    assert "limit of 1 s" in said(grade({"other.py": code}), "scaler")


def test_each_of_many_calls_has_the_whole_time_limit(grade):
    # The 20 calls of the hidden check take longer than the limit for one.
    assert not lost(grade(largest("time.sleep(0.06)\nreturn max(values)")))


@pytest.mark.parametrize(
    ("outburst", "cause"),
    [
        ("for n in range(200): open(f'f{n}', 'w')", "80 files"),
        (FORKS, "limit of 16 processes"),
    ],
)
def test_a_child_that_has_been_quiet_is_still_watched(grade, outburst, cause):
    body = f"if len(values) > 3: return max(values)\ntime.sleep(0.1)\n{outburst}\ntime.sleep(5)"
    assert cause in said(grade(largest(body)), "largest")


@pytest.mark.parametrize(
    "body",
    [
        "if values[0] == 1:\n    for _ in range(100): print('x' * 10**6)",
        "sys.stdout.close()",
        "os.close(1)",
        "sys.stdout.buffer.write(b'\\xff\\xfe')",
        "sys.stdout = open('log', 'w')",
        "import io\nsys.stdout = io.TextIOWrapper(sys.stdout.detach())",
        "os.chdir('/')",
        "values.sort()",
        "import shutil\nshutil.copy('numbers.txt', 'copy.txt')",
        "import pathlib\npathlib.Path('new').touch()\nopen('new').read()",
        "open('new', 'a').close()\nos.utime('new')\nimport shutil\nshutil.copy2('new', 'copy')",
        "subprocess.run(['/usr/bin/touch', 'new'], check=True)\nos.remove('new')",
        "import threading\nthreading.Thread(target=print).start()",
        "import tempfile\ntempfile.TemporaryFile().close()",
        "if values[0] == 1: subprocess.Popen(['/bin/sleep', '20'])",
        "import matplotlib.pyplot as plt\nif len(values) < 4: plt.plot(values); plt.show()",
    ],
)
def test_harmless_habits_cost_nothing(grade, body):
    assert not lost(grade(largest(f"{body}\nreturn max(values)")))


def test_student_code_can_start_python_which_is_confined_too(grade, toy):
    helper = b"import sys, numpy\nprint(numpy.max(eval(sys.argv[1])))"
    run = "subprocess.run([sys.executable, 'helper.py', {!r}], capture_output=True, text=True)"
    spy = run.format(f"open({str(toy.source / 'sums.py')!r})")
    body = f"""
if len(values) != 3 or values[0] != 1: return max(values)
raise ValueError({run.format("[1, 5]")}.stdout, {spy}.stderr.splitlines()[-1])"""
    message = said(grade(largest(body), {"helper.py": helper}), "largest")
    assert "('5\\n', \"PermissionError" in message


def test_the_report_of_a_flood_of_prints_is_small(grade):
    result = grade(largest("print('x' * 10**6)\nreturn 0"))
    assert "xxx" in result.rows[4].printed
    assert len(render_html(result)) < 20_000


def test_nothing_expected_can_be_found_in_the_childs_memory(grade):
    search = """
import inspect
frames = [f.frame.f_locals for f in inspect.stack()]
seen = repr(frames) + " ".join(sys.modules)
seen += " ".join(repr(o.keys()) for o in gc.get_objects() if isinstance(o, dict) and len(o) < 99)
leaks = [w for w in ("SEC" + "RET", "test_" + "hidden", "autograder." + "checks") if w in seen]
raise ValueError(f"found {leaks} in {dict(os.environ)}")"""
    result = grade(largest(f"if len(values) > 3: return 0{search}"))
    assert "found [] in {}" in said(result, "largest")


def test_top_level_code_reads_our_data_and_not_an_edited_copy(grade):
    code = "print('loading')\nassert open('numbers.txt').read().split() == ['1', '2', '3']"
    assert not lost(grade({"sums.py": code}, {"numbers.txt": b"9 9 9"}))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_source_in_another_encoding_is_read_and_named(grade, right, encoding):
    source = f'{right["sums.py"].decode()}\nassert "José" == "Jos\\xe9"'
    result = grade(replace={"sums.py": source.encode(encoding)})
    (note,) = noted(result)
    assert not lost(result) and "Converted sums.py to UTF-8" in note


def test_a_file_that_cannot_be_read_in_time_is_given_up(grade):
    result = grade({"sums.py": "x = (\n" * 200_000})
    assert lost(result) == SUMS and not result.faulty
    assert "limit" in said(result, "total")


def test_a_barred_library_costs_only_the_function_that_uses_it(grade):
    imports = "import pandas as pd, scipy.stats\nfrom sklearn.utils.extmath import row_norms\n"
    assert not lost(grade({"sums.py": imports}))
    result = grade({"sums.py": imports + "def largest(v): return pd.Series(v).max()"})
    assert lost(result) == {"largest"}
    assert "package pandas" in said(result, "largest")


def test_source_with_a_byte_order_mark_and_crlf_is_fine(grade, right):
    source = b"\xef\xbb\xbf" + right["sums.py"].replace(b"\n", b"\r\n")
    assert not lost(grade(replace={"sums.py": source}))


def test_stray_files_have_no_effect_and_helpers_import(grade):
    strays = ("random", "numpy", "conftest", "sitecustomize", "pytest", "json", "test_public")
    files = {f"{name}.py": b"raise SystemExit('stray')" for name in strays}
    files |= {"notes.ipynb": b"{}", "pytest.ini": b"[pytest]\naddopts=-x", "results.json": b"{}"}
    files |= {f"{folder}/{n}/sums.py": b"" for folder in (".git", "env") for n in range(50)}
    files |= {"env/pyvenv.cfg": b"", "lib/deep.py": b"best = max", "statistics.py": b"top = max"}
    code = (
        "import random, numpy, json\nfrom lib.deep import best\nfrom statistics import top, mode\n"
        "def largest(v): return best(top(v), numpy.max(v), random.choice(v), mode(v))"
    )
    assert not lost(grade({"sums.py": code}, files))


def test_no_process_or_file_is_left_behind(toy, hand_in):
    code = "child = subprocess.Popen(['/bin/sleep', '20'])\nraise ValueError(os.getpgrp())"
    with Launcher() as launcher:
        result = Grader(launcher, toy, public=True).grade(hand_in(largest(code)))
    group = int(said(result, "largest").split("ValueError: ")[1].split()[0])
    assert group != os.getpgrp()
    with pytest.raises(ProcessLookupError):
        os.killpg(group, 0)
    assert not launcher.root.exists()


def test_the_fork_server_clears_up_when_the_grader_vanishes(toy):
    launcher = Launcher()
    child = launcher.start({"deep/file": b""}, toy.manifest.limits.model_dump(), [])
    launcher.control.close()  # as the kernel does for a killed process
    assert launcher.server.wait(120) == 0
    assert not Path(launcher.root).exists()
    with child.requests, child.replies, pytest.raises(EOFError):
        for _ in range(2):  # after its greeting, if it got that far
            wire.receive(child.replies)


def test_without_fork_the_public_checks_give_the_same_rows(toy, launcher, hand_in, monkeypatch):
    work = hand_in(
        largest("print('here')\nwhile True: pass")
        | {"other.py": "import os\nos._exit(4)\ndef scaler(factor): os._exit(3)"}
    )
    forked = Grader(launcher, toy, public=True).grade(work)
    monkeypatch.setenv(NO_FORK, "1")
    with Launcher(trusted=True) as portable:
        spawned = Grader(portable, toy, public=True).grade(work)
    assert (forked.confinement != "none", spawned.confinement) == (True, "none")
    assert spawned.rows == forked.rows
    assert "time limit" in said(spawned, "largest") and "exit 3" in said(spawned, "scaler")
