from fractions import Fraction

import matplotlib.pyplot as plt


def birthday_probability(people):
    if people > 365:
        return 1
    ways = 1
    for i in range(people):
        ways = ways * (365 - i)
    return 1 - Fraction(ways, 365**people)


def plot_birthday(sizes):
    heights = []
    for size in sizes:
        heights.append(100 * float(birthday_probability(size)))
    plt.figure()
    plt.bar([str(size) for size in sizes], heights)
    plt.xlabel("people")
    plt.ylabel("chance (%)")
    plt.title("Birthdays")
    plt.show()
    return plt.gcf()


def posterior(p, sens, spec, n):
    for _ in range(n):
        p = p * sens / (p * sens + (1 - p) * (1 - spec))
    return p


def tests_needed(p, sens, spec, threshold):
    n = 1
    while not posterior(p, sens, spec, n) > threshold:
        n += 1
    print("needed", n)
    return n
