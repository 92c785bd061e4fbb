from given import TABLES


def chance(value, p):
    if value == 1:
        return p
    return 1 - p


def joint(v):
    if v["e"] != max(v["t"], v["l"]):
        return 0
    p = chance(v["a"], TABLES["a"][()]) * chance(v["s"], TABLES["s"][()])
    p = p * chance(v["t"], TABLES["t"][(v["a"],)])
    p = p * chance(v["l"], TABLES["l"][(v["s"],)])
    p = p * chance(v["b"], TABLES["b"][(v["s"],)])
    p = p * chance(v["x"], TABLES["x"][(v["e"],)])
    return p * chance(v["d"], TABLES["d"][v["e"], v["b"]])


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
