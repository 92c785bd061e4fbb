def total(values):
    return len(values) > 0


mean = largest = total
