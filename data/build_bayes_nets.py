"""Rebuild data/bayes_nets/ from the Wisconsin tumours in Debian's r-cran-mlbench 2.1-3.

    apt-get download r-cran-mlbench && dpkg-deb -x r-cran-mlbench_*.deb mlbench
    pip install rdata
    python data/build_bayes_nets.py mlbench/usr/lib/R/site-library/mlbench/data/BreastCancer.rda

Every third row is a test row, which gives 466 and 233 in the original order.
"""

import argparse
from pathlib import Path

import rdata  # type: ignore[import-not-found, unused-ignore]

FEATURES = {
    "Cl.thickness": "ClumpThickness",
    "Cell.size": "CellSize",
    "Cell.shape": "CellShape",
    "Marg.adhesion": "MarginalAdhesion",
    "Epith.c.size": "EpithelialSize",
    "Bare.nuclei": "BareNuclei",
    "Bl.cromatin": "BlandChromatin",
    "Normal.nucleoli": "NormalNucleoli",
    "Mitoses": "Mitoses",
}


def read_rows(rda: Path) -> list[str]:
    table = rdata.read_rda(rda, default_encoding="ascii")["BreastCancer"]
    table["Class"] = (table["Class"] == "malignant").astype(int)
    cells = table[["Id", "Class", *FEATURES]].astype(object).fillna(-1)
    return [",".join(map(str, row)) for row in cells.itertuples(index=False)]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("rda", type=Path, help="BreastCancer.rda")
    parser.add_argument("--out", type=Path, default=Path(__file__).parent / "bayes_nets")
    arguments = parser.parse_args()
    rows = read_rows(arguments.rda)
    header = ",".join(["ID", "Malignant", *FEATURES.values()])
    train = [row for number, row in enumerate(rows, start=1) if number % 3]
    arguments.out.mkdir(parents=True, exist_ok=True)
    for name, part in (("cancer_train.csv", train), ("cancer_test.csv", rows[2::3])):
        (arguments.out / name).write_bytes("\n".join([header, *part, ""]).encode())


if __name__ == "__main__":
    main()
