def total(values):
    # BEGIN SOLUTION
    return sum(values)
    # END SOLUTION


def mean(values):
    # BEGIN SOLUTION
    return total(values) / len(values)
    # END SOLUTION


def largest(values):
    # BEGIN SOLUTION
    return max(values)
    # END SOLUTION
