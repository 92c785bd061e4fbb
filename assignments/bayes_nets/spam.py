"""Problem 2: a spam filter.

`python grade.py run spam.py` runs your functions on the handout's nine made-up emails.
"""

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]


def fit_mle(X: Integers, t: Integers) -> tuple[float, Floats]:
    """The maximum likelihood estimates (pi, theta): a number and a (2, D) array.

    X[n, d] is 1 if email n holds word d, and t[n] is 1 if email n is spam.
    pi is P(spam), and theta[c, d] is P(word d | class c).

    X is an (N, D) array of integers, and t has shape (N,). Both classes occur. There may be just
    one word.
    """
    raise NotImplementedError  # Replace this line with your code.


def spam_probability(pi: float, theta: Floats, X: Integers) -> Floats:
    """P(spam | email) for each row of X, as an (N,) array. X may have thousands of columns.

    pi and every entry of theta lie strictly between 0 and 1. There may be just one word, or just
    one email. A long email may be doubtful or overwhelmingly clear, or its first half may point one
    way and its second half the other. Results are compared to six significant figures, but one
    below 1e-9 may come back as 0.
    """
    raise NotImplementedError  # Replace this line with your code.


def log_odds_weights(pi: float, theta: Floats) -> tuple[float, Floats]:
    """(w0, w), a number and a (D,) array, such that the log odds of spam are w0 + w @ x.

    pi and every entry of theta lie strictly between 0 and 1. There may be one word, or thousands.
    """
    raise NotImplementedError  # Replace this line with your code.


def main() -> None:
    words = ["prize", "meeting", "today"]
    spam = [[1, 0, 1], [1, 1, 0], [1, 0, 1], [0, 0, 0]]
    not_spam = [[0, 1, 1], [0, 1, 0], [1, 1, 0], [0, 0, 0], [0, 1, 1]]
    pi, theta = fit_mle(np.array(spam + not_spam), np.array([1] * 4 + [0] * 5))
    theta = np.asarray(theta)
    print(f"pi = {pi:.4f}\ntheta, for the words {', '.join(words)}:\n{np.round(theta, 4)}")

    emails = np.array([[1, 0, 1], [0, 1, 0], [0, 0, 0]])
    for email, probability in zip(emails, spam_probability(pi, theta, emails), strict=True):
        print(f"P(spam | {email}) = {probability:.4f}")

    w0, w = log_odds_weights(pi, theta)
    print(f"w0 = {w0:.4f}, w = {np.round(w, 4)}")


if __name__ == "__main__":
    main()
