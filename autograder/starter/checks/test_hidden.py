"""The checks that only staff have."""

from autograder.checks import as_number, check


def random_dna(rng, length):
    return "".join(rng.choice(list("ACGTacgt"), length))


@check("gc_content", points=2, problem=1)
def test_random(student, rng):
    """Measures other sequences, in either case."""
    student.agrees([(random_dna(rng, length),) for length in (7, 30, 200)])


@check("richest_window", points=4, problem=1)
def test_any_best_window(student, rng, reference):
    """Finds a richest window in other sequences."""

    def fault(value, sequence, width):
        windows = [sequence[i : i + width] for i in range(len(sequence) - width + 1)]
        shares = [reference.gc_content(window) for window in windows]
        best = [start for start, share in enumerate(shares) if share == max(shares)]
        return None if as_number(value) in best else f"a richest window starts at {best[0]}."

    cases = [(random_dna(rng, 60), width) for width in (3, 8, 20, 60)]
    student.satisfies([*cases, ("AATAGC", 2), ("TAATAGC", 2)], fault)
