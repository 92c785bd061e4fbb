"""Problems 1 and 2: shared birthdays, and what a positive test means.

`python probability.py` prints the results and saves birthday.png.
"""

import matplotlib.pyplot as plt
from matplotlib.figure import Figure

DAYS = 365
GROUP_SIZES = [2, 3, 5, 10, 20, 30, 40, 50, 75, 100]
PREVALENCE, SENSITIVITY, SPECIFICITY = 0.011, 0.94, 0.98


def birthday_probability(n: int) -> float:
    """The probability that at least two of n people share a birthday.

    >>> round(birthday_probability(3), 6)
    0.008204
    """
    p = 1
    for i in range(n):
        p = p * (365 - i) / 365
    return 1 - p


def plot_birthday(ns: list[int]) -> Figure:
    """A figure of the probability against each group size in ns, with axis labels and a title."""
    ys = []
    for n in ns:
        ys.append(birthday_probability(n))
    fig = plt.figure()
    plt.plot(ns, ys, "o-")
    plt.xlabel("people")
    plt.ylabel("probability")
    plt.title("Birthdays")
    return fig


def posterior(prevalence: float, sensitivity: float, specificity: float, positives: int) -> float:
    """The probability of being ill after that many independent tests, all of them positive.

    >>> round(posterior(0.2, 0.9, 0.7, 1), 6)
    0.428571
    """
    p = prevalence
    for i in range(positives):
        p = p * sensitivity / (p * sensitivity + (1 - p) * (1 - specificity))
    return p


def tests_needed(
    prevalence: float, sensitivity: float, specificity: float, threshold: float
) -> int:
    """The fewest positive tests that take the posterior strictly above the threshold.

    >>> tests_needed(0.2, 0.9, 0.7, 0.8)
    3
    """
    n = 0
    while posterior(prevalence, sensitivity, specificity, n) <= threshold:
        n += 1
    return n


if __name__ == "__main__":
    print("1.1 The probability of a shared birthday")
    for size in GROUP_SIZES:
        print(f"  {size:3} people: {birthday_probability(size):.7f}")
    plot_birthday(GROUP_SIZES).savefig("birthday.png")
    print("  Saved birthday.png")

    disease = PREVALENCE, SENSITIVITY, SPECIFICITY
    print(f"2.2 The posterior after one positive test: {posterior(*disease, 1):.6f}")
    needed = tests_needed(*disease, 0.5)
    print(f"2.3 Positive tests needed to pass 0.5: {needed}")
    print(f"    The posterior after them: {posterior(*disease, needed):.6f}")
