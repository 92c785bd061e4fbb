"""Problems 1 and 2, on other inputs than the handout's."""

import pytest

from autograder.checks import check

DISEASES = [(0.3, 0.8, 0.6), (0.04, 0.85, 0.93), (0.0005, 0.99, 0.9), (0.55, 0.92, 0.37)]


def require_birthdays(student, plot, reference, ns):
    chances = [reference.birthday_probability(n) for n in ns]
    student.suspect("birthday-axes-exchanged", lambda: plot.shows(chances, ns))
    plot.require_points("the probabilities", ns, chances, scales=(1, 100))


@check("birthday_probability", points=2, problem=1)
def test_birthday_other(student):
    """Gives the probability for other groups."""
    student.agrees([(n,) for n in (4, 7, 16, 23, 37, 58, 91)])


@check("birthday_probability", points=1, problem=1)
def test_birthday_edges(student):
    """Handles one person, and very large groups."""
    student.agrees([(n,) for n in (1, 6, 130, 200, 365, 366, 367, 1000)])


@check("plot_birthday", points=1, problem=1)
def test_plot_birthday_other(student, reference):
    """Plots other group sizes."""
    ns = [4, 9, 23, 17, 61, 36]
    plot, chances = student.figure(ns), [reference.birthday_probability(n) for n in ns]
    student.suspect("sizes-sorted-alone", lambda: plot.shows(sorted(ns), chances, scales=(1, 100)))
    require_birthdays(student, plot, reference, ns)


@check("plot_birthday", points=1, problem=1)
def test_plot_birthday_labels(student, reference):
    """Has axis labels and a title, for yet other group sizes, and hides none of the script's."""
    ns = [2, 6, 15, 28, 34, 44, 52, 63, 81, 100]  # as many as the script's, and with the same ends
    plot = student.figure(ns)
    require_birthdays(student, plot, reference, ns)
    plot.require_labels()
    require_birthdays(student, plot.in_view(), reference, ns)


@check("answers.toml", points=2, problem=1)
def test_certain(student):
    """1.2, the fewest people for certainty."""
    student.answers_are_right("p1_2_certain")


@check("answers.toml", points=1, problem=2)
def test_priors(student):
    """2.1, the priors."""
    student.answers_are_right("p2_1_ill", "p2_1_healthy")


@check("answers.toml", points=1, problem=2)
@pytest.mark.parametrize("state", ["ill", "healthy"])
def test_results(student, state):
    """2.1, the results for someone who is {state}."""
    student.answers_are_right(f"p2_1_positive_given_{state}", f"p2_1_negative_given_{state}")


@check("posterior", points=1.5, problem=2)
def test_posterior_once(student):
    """Gives the posterior for other diseases, after one test."""
    student.agrees([(*disease, 1) for disease in DISEASES])


@check("posterior", points=1.5, problem=2)
def test_posterior_repeated(student):
    """Gives the posterior after several tests, and after none."""
    student.agrees([(*disease, n) for n in (2, 3, 7, 0) for disease in DISEASES])


@check("tests_needed", points=3, problem=2)
def test_tests_needed_other(student):
    """Counts the tests for other diseases and thresholds."""
    cases = [(*disease, t) for t in (0.6, 0.9, 0.995) for disease in DISEASES]
    student.agrees([*cases, (*DISEASES[0], 0.35), (*DISEASES[2], 0.02)])


@check("tests_needed", points=1, problem=2)
def test_tests_needed_edges(student):
    """Handles weak tests, and a posterior that equals the threshold."""
    # Only a tie at even odds before any test is exact in probabilities and in log odds alike.
    tie = (0.5, 0.75, 0.75, 0.5)
    student.agrees([(0.02, 0.6, 0.5, 0.9), (0.001, 0.7, 0.45, 0.99), tie])
