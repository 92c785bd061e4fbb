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
    # BEGIN SOLUTION
    pi = float(t.mean())
    theta = np.array([X[t == c].mean(axis=0) for c in (0, 1)])
    return pi, theta
    # END SOLUTION


def spam_probability(pi: float, theta: Floats, X: Integers) -> Floats:
    """P(spam | email) for each row of X, as an (N,) array. X may have thousands of columns.

    pi and every entry of theta lie strictly between 0 and 1. There may be just one word, or just
    one email. A long email may be doubtful or overwhelmingly clear, or its first half may point one
    way and its second half the other. Results are compared to six significant figures, but one
    below 1e-9 may come back as 0.
    """
    # BEGIN SOLUTION
    log_joint = []
    for c, prior in enumerate((1 - pi, pi)):
        factors = np.where(X == 1, theta[c], 1 - theta[c])
        log_joint.append(np.log(prior) + np.log(factors).sum(axis=1))
    # Dividing while still in logs keeps the only exponential between 0 and 1.
    posterior: Floats = np.exp(log_joint[1] - np.logaddexp(*log_joint))
    return posterior
    # END SOLUTION


def log_odds_weights(pi: float, theta: Floats) -> tuple[float, Floats]:
    """(w0, w), a number and a (D,) array, such that the log odds of spam are w0 + w @ x.

    pi and every entry of theta lie strictly between 0 and 1. There may be one word, or thousands.
    """
    # BEGIN SOLUTION
    not_spam, spam = np.asarray(theta)
    if_present = np.log(spam / not_spam)
    if_absent = np.log((1 - spam) / (1 - not_spam))
    # w0 is the log odds of an email with no words; each word swaps one term for the other.
    w0 = np.log(pi / (1 - pi)) + if_absent.sum()
    return float(w0), if_present - if_absent
    # END SOLUTION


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
