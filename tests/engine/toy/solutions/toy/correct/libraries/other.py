from functools import partial
from operator import mul


def scaler(by):
    return partial(mul, by)


if __name__ == "__main__":
    with open("bases.txt", "w") as file:
        file.write("ACGT\r\nTTGA")
