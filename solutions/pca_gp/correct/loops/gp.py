"""A beginner's way: lists, loops and a matrix inverse."""

import math

import matplotlib.pyplot as plt
import numpy as np


def words(length):
    if length == 0:
        return [""]
    return [start + base for start in words(length - 1) for base in "ACGT"]


def kmer_counts(dna, sizes):
    table = []
    for sequence in dna:
        row = []
        for size in sizes:
            for word in words(size):
                row.append(sum(sequence.startswith(word, i) for i in range(len(sequence))))
        table.append(row)
    return table


def gram_matrix(first, second):
    return [[sum(a[c] * b[c] for c in range(len(a))) for b in second] for a in first]


def rbf_kernel(first, second, width):
    table = []
    for a in first:
        table.append([])
        for b in second:
            distance = 0
            for c in range(len(a)):
                distance += (a[c] - b[c]) ** 2
            table[-1].append(math.exp(-distance / 2 / width / width))
    return table


def gp_predict(train, test, values, variance):
    average = sum(values) / len(values)
    for i in range(len(values)):
        train[i][i] += variance
        values[i] -= average
    inverse = np.linalg.inv(train)
    answers = []
    for row in test:
        total = average
        for i in range(len(values)):
            for j in range(len(values)):
                total += row[i] * inverse[i][j] * values[j]
        answers.append(total)
    return answers


def plot_predictions(truth, guesses):
    figure = plt.figure()
    plt.plot(truth, guesses, "ro")
    plt.xlabel("true value")
    plt.ylabel("my prediction of the true value")
    plt.title("Problem 2c")
    return figure
