"""The checks that students can read and run."""

from autograder.checks import check


@check("gc_content", points=1, problem=1)
def test_example(student):
    """Measures short sequences."""
    student.expect("ACGGT", returns=0.6)
    student.expect("gatc", returns=0.5)


# No points: it may call the student's gc_content, and a mistake there must cost only once.
@check("richest_window", points=0, problem=1)
def test_one_best_window(student):
    """Finds a window at the start, in the middle and at the end."""
    student.expect("GCATA", 2, returns=0)
    student.expect("ATGCGTA", 3, returns=2)
    student.expect("ATAGC", 2, returns=3)
