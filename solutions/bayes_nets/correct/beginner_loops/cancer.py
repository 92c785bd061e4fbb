import matplotlib.pyplot as plt


def train_naive_bayes(rows, labels, mode, a, g, k):
    # Nothing is stored: every probability is counted again when it is needed.
    def likelihood(c, d, value):
        same = 0
        seen = 0
        for n in range(len(rows)):
            if labels[n] == c and rows[n][d] != -1:
                seen += 1
                if rows[n][d] == value:
                    same += 1
        if mode == "mle":
            return same / seen
        return (same + a / k) / (seen + a)

    prior = []
    for c in range(2):
        if mode == "mle":
            prior.append(list(labels).count(c) / len(labels))
        else:
            prior.append((list(labels).count(c) + g[c]) / (len(labels) + g[0] + g[1]))

    def classify(new_rows):
        answers = []
        for row in new_rows:
            score = list(prior)
            for c in range(2):
                for d in range(len(row)):
                    if row[d] != -1:
                        score[c] *= likelihood(c, d, row[d])
            if sum(score) == 0:
                answers.append(prior)
            else:
                answers.append([score[0] / sum(score), score[1] / sum(score)])
        return answers

    return classify


def bin_features(rows):
    for row in rows:
        for d in range(9):
            if row[d] > 5:
                row[d] = 2
            elif row[d] > 0:
                row[d] = 1
    return rows.tolist(), 2


def cross_validate(rows, labels, alphas, folds, g, k):
    results = []
    for a in alphas:
        total = 0
        for fold in range(max(folds) + 1):
            train = [n for n in range(len(rows)) if folds[n] != fold]
            test = [n for n in range(len(rows)) if folds[n] == fold]
            classify = train_naive_bayes(
                [list(rows[n]) for n in train], [labels[n] for n in train], "bayes", a, list(g), k
            )
            for n in test:
                guess = 1 if classify([list(rows[n])])[0][1] > 0.5 else 0
                if guess != labels[n]:
                    total += 1 / len(test)
        results.append(total / (max(folds) + 1))
    return results


def plot_cross_validation(alphas, errors):
    plt.bar([str(a) for a in alphas], [100 * error for error in errors])
    plt.xlabel("alpha")
    plt.ylabel("% wrong")
    plt.title("My cross-validation")
    plt.show()
    return plt.gcf()
