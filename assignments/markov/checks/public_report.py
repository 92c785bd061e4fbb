"""Reading what run_analyze_sequence prints.

Any layout is right, so a number is held to a name only where the two plainly belong together.
"""

import re
from collections import Counter

import numpy as np
from public_tables import TERMINAL_STYLE

NUMBER = r"\d+(?:\.\d*)?(?:[eE][-+]?\d+)?"
# The end of `W: 3`, of `'W': np.float64(3)`, or of a line that ends in `W 3`.
STATED_NUMBER = rf"""['")]* *(?:[:=] *(?:np\.\w+\()?|(?= {NUMBER} *$) )({NUMBER})"""


def require_report(printed, states, symbols):
    printed = re.sub(r"[ \t\r]+", " ", TERMINAL_STYLE.sub("", printed))
    names = "".join(sorted(set(states[:10_000])))
    paths = Counter(states[m.start() : m.end()] for m in re.finditer("TCGA", symbols))
    numbers = Counter(map(float, re.findall(NUMBER, printed)))
    stated = list(_stated_numbers(printed, names))
    _require_commonest_count(np.array(list(numbers)), paths, len(states))
    _require_paths_named(printed, names, paths)
    _refuse_shuffled_counts(stated, paths)
    # A path that is seen 8 times does not stand in for a mean of 8.3.
    numbers -= Counter(number for name, number in stated if paths.get(name) == number)
    means = _mean_runs(states, names)
    _require_means(np.array(list(numbers)), means)
    _refuse_exchanged_means(stated, means)


def _stated_numbers(printed, names):
    """(state or path, number), where no other state is named in between, as in `W to S: 33`."""
    name = rf"\b[{re.escape(names)}]{{1,4}}\b"
    for line in printed.splitlines():
        start = 0
        for match in re.finditer(f"({name}){STATED_NUMBER}", line):
            if not re.search(name, line[start : match.start()]):
                yield match[1], float(match[2])
            start = match.end()


def _require_commonest_count(numbers, paths, length):
    """Its share of the matches, or of the sequence, will do too."""
    for path, count in paths.most_common(1):
        share = count / paths.total()
        forms = ((count, 0.01), (share, 0.006), (100 * share, 0.6), (count / length, 6e-6))
        assert any((abs(numbers - value) < slack).any() for value, slack in forms), (
            f"in the file that it wrote, the path {path} lies behind TCGA {count} times, "
            f"but what it printed does not say so."
        )


def _require_paths_named(printed, names, paths):
    """Two paths take eight names of states, whether as strings, tuples or the edges of a grid."""
    capitals = re.findall(f"[{re.escape(names)}](?![a-z]{{2}})", printed)
    others = re.findall(rf"\b(?:[{re.escape(names.lower())}]+\b|(?i:weak|strong))", printed)
    assert len(paths) < 2 or len(capitals) + len("".join(others)) >= 8, (
        f"in the file that it wrote, {len(paths)} different paths lie behind TCGA, "
        f"but what it printed does not name them."
    )


def _refuse_shuffled_counts(stated, paths):
    """Only a table of the very counts, and no other numbers, is held to its names."""
    table = [(name, number) for name, number in stated if len(name) == 4 and number]
    if sorted(number for _, number in table) == sorted(paths.values()):
        for path, number in table:
            assert number == paths[path], (
                f"in the file that it wrote, the count of {path} is {paths[path]}, "
                f"but it printed {number:g}, which is another path's."
            )


def _mean_runs(states, names):
    codes, means = np.frombuffer(states.encode("utf-32-le"), "<u4"), {}
    for state in names:
        inside = codes == ord(state)
        runs = inside[0] + np.count_nonzero(inside[1:] > inside[:-1])
        means[state] = np.count_nonzero(inside) / runs
    return means


def _gives(numbers, mean):
    """One of them is the mean, to a decimal place or as a whole number."""
    whole = (numbers == np.round(numbers)) & (mean - 1 < numbers) & (numbers < mean + 0.51)
    return (whole | (abs(numbers - mean) < 0.06)).any()


def _require_means(numbers, means):
    for state, mean in means.items():
        assert _gives(numbers, mean), (
            f"in the file that it wrote, the mean run of {state} has length {mean:.2f}, "
            f"but what it printed does not say so."
        )


def _refuse_exchanged_means(stated, means):
    if len(means) == 2:
        beside = [np.array([number for name, number in stated if name == s]) for s in means]
        right = map(_gives, beside, means.values())
        exchanged = map(_gives, beside, reversed(means.values()))
        assert any(right) or not all(exchanged), (
            f"it printed each mean run length beside the other state's name. In the file that "
            f"it wrote, {' and '.join(f'{s} has {mean:.2f}' for s, mean in means.items())}."
        )
