from autograder.checks import check


@check("total", points=1, problem=1)
def test_total(student):
    """Adds three."""
    student.expect([1, 2, 4], returns=7)


@check("mean", points=0, problem=1)
def test_mean(student):
    """Averages two."""
    student.expect([1, 2], returns=1.5)


@check("largest", points=1, problem=1)
def test_largest(student):
    """Picks one of three."""
    student.expect([1, 5, 2], returns=5)


@check("scaler", points=0, problem=2)
def test_scaler(student):
    """Doubles."""
    double = student.call(2)
    assert callable(double), "that is no function."
    student.suspect("adds", lambda: double(4) == 6)
    assert double(4) == 8, "that is not 8."


@check("bases.txt", points=1, problem=2)
def test_bases(student):
    """Has both lines."""
    assert student.text().split() == ["ACGT", "TTGA"], "bases.txt holds something else."
