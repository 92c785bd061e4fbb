"""A beginner's way: lists, loops, the random module, and numpy.linalg.eig."""

import math
import random

import matplotlib.pyplot as plt
import numpy as np


def random_table(rows, columns):
    return [[random.gauss(0, 1) for _ in range(columns)] for _ in range(rows)]


def simulate(genes, samples, hidden, variance):
    z = random_table(hidden, samples)
    weights = random_table(genes, hidden)
    data = []
    for i in range(genes):
        row = []
        for j in range(samples):
            total = random.normalvariate(0, math.sqrt(variance))
            for f in range(hidden):
                total += weights[i][f] * z[f][j]
            row.append(total)
        data.append(row)
    return [data, weights, z]


def covariance(data):
    means = [sum(row) / len(row) for row in data]
    table = []
    for i in range(len(data)):
        table.append([])
        for j in range(len(data)):
            total = 0
            for s in range(len(data[0])):
                total += (data[i][s] - means[i]) * (data[j][s] - means[j])
            table[i].append(total / (len(data[0]) - 1))
    return table


def spectrum(matrix):
    values = sorted(np.linalg.eig(matrix)[0], reverse=True)
    print("eigenvalues:", values)
    return [value / sum(values) for value in values]


def plot_spectra(results):
    for noise in sorted(results):
        plt.scatter(range(len(results[noise])), results[noise])
    plt.legend(["noise " + str(noise) for noise in sorted(results)])
    plt.xlabel("index")
    plt.ylabel("eigenvalue")
    plt.title("Eigenvalues")
    plt.show()
    return plt.gcf()


def reconstruct(matrix, k):
    values, vectors = np.linalg.eig(matrix)
    size = len(matrix)
    answer = [[0] * size for _ in range(size)]
    for best in sorted(range(size), key=lambda index: -values[index].real)[:k]:
        for i in range(size):
            for j in range(size):
                answer[i][j] += values[best] * vectors[i][best] * vectors[j][best]
    return answer


def rmse(first, second):
    squares = []
    for i in range(len(first)):
        for j in range(len(first[0])):
            squares.append((first[i][j] - second[i][j]) ** 2)
    return math.sqrt(sum(squares) / len(squares))
