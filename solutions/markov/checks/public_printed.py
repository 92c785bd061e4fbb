"""Reading what display_dict and run_analyze_sequence print, in the handout's two formats."""

import re
from collections import Counter, defaultdict
from contextlib import nullcontext
from itertools import groupby

from autograder.checks import show
from autograder.text import counted

PUNCTUATION = re.compile(r"""[:=,;|'"()\[\]{}]""")  # counts as space
NUMBER = re.compile(r"\d+(\.\d*)?([eE][-+]?\d+)?", re.ASCII)
# A debug print may look like a result, so a name may have several lines. Only so many of its
# last ones count, or a list of every number would be right.
LINES_FOR_A_NAME = 5
MEAN_ROUNDING = 0.05 + 1e-9  # to one decimal

TABLE_FORMAT = """A row has the k-tuple, its count, and each follower with its count:
  gc 3 a:1 g:2"""
REPORT_FORMAT = """Each path and each state needs a line with only its name and its number:
  SWWS 40
  W 5.27"""


def require_table(printed, model, slip=nullcontext):
    """`slip` is entered for the header, which matters less than the rows."""
    lines = _lines(printed)
    assert lines, "nothing was printed. This function prints its table; it does not return it."
    rows = [(line, words) for line, words in lines if words[0] in model and _is_row(words)]
    for ktuple, entry in model.items():
        own = [(line, words) for line, words in rows if words[0] == ktuple][-LINES_FOR_A_NAME:]
        assert own, f"{_why_no_row(ktuple, lines)} {TABLE_FORMAT}"
        followers = " ".join(f"{name}:{count}" for name, count in entry["followers"].items())
        assert any(_gives_entry(words, entry) for _, words in own), (
            f"the row {show(own[-1][0], 80)} should read "
            f'"{ktuple} {entry["count"]} {followers}", with the followers in any order.'
        )
    last_row = max(at for at, line in enumerate(lines) if line == rows[-1])
    others = (line for line, words in lines[:last_row] if not _is_row(words))
    with slip():
        assert any(re.search("[A-Za-z]", line) for line in others), (
            "there is no header line above the rows."
        )


def judge_table(student, model):
    printed = student.run(model).printed
    rows = {words[0]: words for _, words in _lines(printed) if _is_row(words)}
    right = [key for key in model if key in rows and _gives_entry(rows[key], model[key])]
    student.suspect("first-rows-only", lambda: _stops_early(printed, model, right))
    student.suspect("rows-on-one-line", lambda: _lacks_line_ends(printed, model))
    student.suspect("total-and-follower-counts-swapped", lambda: _has_counts_swapped(rows, model))
    require_table(printed, model, student.slip)


def _stops_early(printed, model, right):
    """Some rows are right, and there is no trace of the others."""
    named = model.keys() & {word for _, words in _lines(printed) for word in words}
    return 0 < len(right) == len(named) < len(model)


def _lacks_line_ends(printed, model):
    """One line holds each k-tuple with its count, and goes on with a follower of it."""
    starts = [
        rf"{key} +{entry['count']} +[{''.join(entry['followers'])}] +\d"
        for key, entry in model.items()
    ]
    lines = (" ".join(words) for _, words in _lines(printed))
    return any(all(re.search(start, line) for start in starts) for line in lines)


def _has_counts_swapped(rows, model):
    """In every row a follower has the total, and the k-tuple has a follower's count."""
    return all(
        float(rows[key][1]) in entry["followers"].values()
        and entry["count"] in map(float, rows[key][3::2])
        for key, entry in model.items()
    )


def _lines(printed):
    """(line, its words), for each line that has any."""
    lines = ((line.strip(), PUNCTUATION.sub(" ", line).split()) for line in printed.splitlines())
    return [(line, words) for line, words in lines if words]


def _is_row(words):
    """Names and numbers in turn: a k-tuple, and at least one follower."""
    return len(words) >= 4 and len(words) % 2 == 0 and all(map(NUMBER.fullmatch, words[1::2]))


def _why_no_row(ktuple, lines):
    for line, words in reversed(lines):
        if ktuple in words:
            return f"there is no row for {show(ktuple)}: {show(line, 80)} could not be read as one."
    return f"there is no line for {show(ktuple)}."


def _gives_entry(words, entry):
    (_, count), *followers = zip(words[::2], map(float, words[1::2]), strict=True)
    seen = sorted((name, times) for name, times in followers if times)
    return count == entry["count"] and seen == sorted(entry["followers"].items())


def require_report(printed, states, symbols, query):
    """`states` and `symbols` are the two lines of the file that the same call wrote."""
    stated = _stated_numbers(printed)
    counts = Counter(
        states[slice(*match.span(1))] for match in re.finditer(f"(?=({query}))", symbols)
    )
    means = _mean_runs(states)
    assert stated.keys() & {*counts, *means}, (
        f"no line of its report could be read. {REPORT_FORMAT}"
    )
    paths = [name for name in stated if len(name) == len(query) and set(name) <= means.keys()]
    # A number below 1 claims no match: it is a 0, or the path's probability from part 3a.
    claimed = {path: stated[path][-1][1] for path in paths if stated[path][-1][1] >= 1}
    is_shuffled = Counter(claimed.values()) == Counter(counts.values())
    for path in sorted({*counts, *claimed}, key=lambda path: (-counts[path], path)):
        fact = f"the path {path} lies behind {query} {counted(counts[path], 'time')}"
        remark = " That is another path's count." if is_shuffled else ""
        _require_number(stated[path], counts[path], 0, fact, remark)
    for state, mean in means.items():
        fact = f"the mean run of {state} has length {mean:.2f}"
        _require_number(stated[state], mean, MEAN_ROUNDING, fact)


def _stated_numbers(printed):
    """{name: [(line, number), ...]}, from the lines that have only those two, in either order."""
    stated = defaultdict(list)
    for line, words in _lines(printed):
        if len(words) == 2:
            for name, number in (words, words[::-1]):
                if NUMBER.fullmatch(number):
                    stated[name].append((line, float(number)))
    return stated


def _mean_runs(states):
    runs = Counter(state for state, _ in groupby(states))
    return {state: states.count(state) / runs[state] for state in sorted(runs)}


def _require_number(lines, wanted, tolerance, fact, remark=""):
    assert lines, f"in the file that it wrote, {fact}, but no line says so. {REPORT_FORMAT}"
    assert any(abs(number - wanted) <= tolerance for _, number in lines[-LINES_FOR_A_NAME:]), (
        f"in the file that it wrote, {fact}, but it printed {show(lines[-1][0], 80)}.{remark}"
    )
