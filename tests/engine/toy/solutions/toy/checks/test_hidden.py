import pytest

from autograder.checks import Call, check

SECRET = 987654


@pytest.fixture
def cases(rng):
    return [([SECRET, SECRET + n, *rng.integers(1, 99, n).tolist()[1:]],) for n in range(1, 21)]


@check("total", points=2, problem=1)
def test_total_hidden(student, cases):
    """Adds others."""
    student.agrees(cases)


@check("mean", points=2, problem=1)
def test_mean_hidden(student, cases):
    """Averages others."""
    student.agrees(cases)


@check("largest", points=2, problem=1)
def test_largest_hidden(student, cases):
    """Picks among others."""
    student.agrees([*cases[:-1], ([SECRET, 3],)])


@check("scaler", points=1, problem=2)
def test_scaler_hidden(student):
    """Scales by others."""
    student.agrees([Call((a,), then=(b,)) for a, b in ((3, 5), (0.5, 7), (-2, 3), (4, 9), (6, 2))])


@check("answers.toml", points=1, problem=2)
def test_third(student):
    """One in three."""
    student.answers_are_right("third")
