import math

import matplotlib.pyplot as plt
import numpy as np

LETTERS = "gpavlimcfywhkrqnedst"


def fit(X, y, alpha):
    sizes = [0, 0]
    theta = [[0] * len(X[0]), [0] * len(X[0])]
    for i in range(len(X)):
        sizes[y[i]] += 1
        for j in range(len(X[i])):
            theta[y[i]][j] += X[i][j]
    for c in range(2):
        for j in range(len(X[0])):
            theta[c][j] = (theta[c][j] + alpha) / (sizes[c] + 2 * alpha)
    return [[sizes[0] / len(y), sizes[1] / len(y)], theta]


def log_scores(prior, theta, X):
    scores = []
    for row in X:
        pair = []
        for c in range(2):
            product = prior[c]
            for j in range(len(row)):
                product *= theta[c][j] if row[j] == 1 else 1 - theta[c][j]
            pair.append(math.log(product) if product > 0 else float("-inf"))
        scores.append(pair)
    return scores


def predict(scores):
    return [0 if pair[0] >= pair[1] else 1 for pair in scores]


def accuracy(predicted, y):
    right = 0
    for i in range(len(y)):
        if predicted[i] == y[i]:
            right += 1
    return right / len(y)


def encode(peptide):
    vector = []
    for residue in peptide.lower():
        for letter in LETTERS:
            vector.append(1 if letter == residue else 0)
    return vector


def encode_windows(sequence):
    rows = []
    while len(sequence) >= 8:
        rows.append(encode(sequence[:8]))
        sequence = sequence[1:]
    return rows


def cleavage_sites(labels):
    sites = []
    for i in range(len(labels)):
        if labels[i]:
            sites.append([i + 3, i + 4])
    return sites


def extreme_windows(scores):
    labels = predict(scores)
    best = worst = None
    for i in range(len(scores)):
        if labels[i] == 1 and (best is None or scores[i][1] >= scores[best][1]):
            best = i
        if labels[i] == 0 and (worst is None or scores[i][0] <= scores[worst][0]):
            worst = i
    return [best, worst]


def smoothing_curve(X, y, X_test, y_test, alphas):
    curve = []
    for alpha in alphas:
        prior, theta = fit(X, y, alpha=alpha)
        curve.append(accuracy(predict(log_scores(prior, theta, X_test)), y_test))
    return curve


def plot_smoothing(alphas, everything, few):
    plt.figure()
    plt.bar([a - 0.1 for a in alphas], everything, width=0.2)
    plt.bar([a + 0.1 for a in alphas], few, width=0.2)
    plt.legend(["all", "75"])
    plt.xlabel("alpha")
    plt.ylabel("accuracy")
    plt.title("3.4")
    return plt.gcf()


def mutual_information(X, y):
    answer = []
    n = len(y)
    for j in range(len(X[0])):
        table = [[0, 0], [0, 0]]
        for i in range(n):
            table[X[i][j]][y[i]] += 1
        total = 0
        for a in range(2):
            for b in range(2):
                if table[a][b] > 0:
                    margins = sum(table[a]) * (table[0][b] + table[1][b])
                    total += table[a][b] / n * math.log(n * table[a][b] / margins, 2)
        answer.append(total)
    return answer


def selection_curve(X, y, X_test, y_test, ranking):
    curve = []
    for k in range(1, len(ranking) + 1):
        train = [[row[j] for j in ranking[:k]] for row in X]
        test = [[row[j] for j in ranking[:k]] for row in X_test]
        curve.append(smoothing_curve(train, y, test, y_test, [0])[0])
    return curve


def pca(X, k):
    X = X.astype(float)
    for j in range(X.shape[1]):
        X[:, j] -= sum(X[:, j]) / len(X)
    values, vectors = np.linalg.eig(np.cov(X.T))
    order = sorted(range(len(values)), key=lambda i: -values[i].real)[:k]
    projections = [[np.dot(row, vectors[:, i]) for i in order] for row in X]
    return projections, [values[i] / sum(values) for i in order]


def plot_projection(points, y):
    ax = plt.figure().add_subplot(111, projection="3d")
    seen = []
    for i in range(len(y)):
        name = "CUT" if y[i] == 1 else "NOT_CUT"
        style = "ro" if y[i] == 1 else "bx"
        ax.plot(*points[i], style, label=None if name in seen else name)
        seen.append(name)
    ax.set_xlabel("first")
    ax.set_ylabel("second")
    ax.set_zlabel("third")
    plt.title("3.6")
    plt.legend()
    return plt.gcf()
