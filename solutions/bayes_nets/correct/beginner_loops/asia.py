def chance(value, p):
    if value == 1:
        return p
    return 1 - p


def joint(v):
    if v["e"] != max(v["t"], v["l"]):
        return 0
    p = chance(v["a"], 0.01) * 0.5
    p = p * chance(v["t"], 0.05 if v["a"] else 0.01)
    p = p * chance(v["l"], 0.1 if v["s"] else 0.01)
    p = p * chance(v["b"], 0.6 if v["s"] else 0.3)
    p = p * chance(v["x"], 0.98 if v["e"] else 0.05)
    return p * chance(v["d"], [[0.1, 0.8], [0.7, 0.9]][v["e"]][v["b"]])


def query(name, known):
    top = 0
    bottom = 0
    for number in range(256):
        patient = {}
        for place in range(8):
            patient["abdelstx"[place]] = number // 2**place % 2
        fits = True
        for key in known:
            if patient[key] != known[key]:
                fits = False
        if fits:
            bottom += joint(patient)
            if patient[name] == 1:
                top += joint(patient)
    print("top and bottom:", top, bottom)
    return top / bottom
