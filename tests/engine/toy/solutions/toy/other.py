from pathlib import Path

from sums import total


def scaler(factor):
    # BEGIN SOLUTION
    return lambda value: factor * value
    # END SOLUTION


if __name__ == "__main__":
    Path("bases.txt").write_text("ACGT\nTTGA\n")
    print(total(map(int, Path("numbers.txt").read_text().split())))
