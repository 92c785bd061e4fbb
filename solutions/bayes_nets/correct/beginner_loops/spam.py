import math


def fit_mle(emails, labels):
    sizes = [0, 0]
    theta = [[0] * len(emails[0]), [0] * len(emails[0])]
    for n in range(len(emails)):
        sizes[labels[n]] += 1
        for d in range(len(emails[n])):
            theta[labels[n]][d] += emails[n][d]
    for c in range(2):
        for d in range(len(theta[c])):
            theta[c][d] = theta[c][d] / sizes[c]
    return [sizes[1] / len(labels), theta]


def spam_probability(pi, theta, emails):
    answers = []
    for email in emails:
        logs = [math.log10(1 - pi), math.log10(pi)]
        for c in range(2):
            for d in range(len(email)):
                if email[d] == 1:
                    logs[c] += math.log10(theta[c][d])
                else:
                    logs[c] += math.log10(1 - theta[c][d])
        good = 10 ** (logs[0] - max(logs))
        bad = 10 ** (logs[1] - max(logs))
        answers.append(bad / (good + bad))
    return answers


def log_odds_weights(pi, theta):
    w0 = math.log(pi) - math.log(1 - pi)
    w = []
    for d in range(len(theta[0])):
        p, q = theta[1][d], theta[0][d]
        w0 += math.log(1 - p) - math.log(1 - q)
        w.append(math.log(p * (1 - q) / (q * (1 - p))))
    return w0, w
