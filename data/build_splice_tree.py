"""Rebuild the donor sites of splice_tree: the students' four files, and the hidden checks' two.

apt-get download r-cran-mlbench augustus-doc
dpkg -x r-cran-mlbench_*.deb unpacked && dpkg -x augustus-doc_*.deb unpacked
pip install rdata
python data/build_splice_tree.py unpacked
"""

import argparse
import re
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PRIMATES = "usr/lib/R/site-library/mlbench/data/DNA.rda"
FLY = "usr/share/doc/augustus/tutorial/results/genes.gb"
# mlbench codes each base as three indicators, and centres each window of 60 on its junction.
BASE_OF = {"100": "A", "010": "C", "001": "G", "000": "T"}
JUNCTION = 30
COMPLEMENT = str.maketrans("ACGT", "TGCA")
FLY_DONORS, FLY_DECOYS = 200, 600


def sites(dna: str) -> dict[int, str]:
    """The 10-mer round each GT, by the index of its G."""
    found = {at: dna[at - 4 : at + 6] for at in range(4, len(dna) - 5) if dna[at : at + 2] == "GT"}
    return {at: site for at, site in found.items() if set(site) <= set("ACGT")}


def primate_files(rda: Path) -> dict[str, list[str]]:
    """Every third window is for validation, so that overlapping 10-mers stay together."""
    table = import_module("rdata").read_rda(rda, default_encoding="ascii")["DNA"]
    files: dict[str, list[str]] = {}
    for number, (*bits, kind) in enumerate(table.itertuples(index=False), 1):
        found = sites("".join(BASE_OF[code] for code in re.findall("...", "".join(bits))))
        part = "training" if number % 3 else "validation"
        if kind == "ei" and JUNCTION in found:
            files.setdefault(f"{part}_positives.txt", []).append(found[JUNCTION])
        elif kind == "n":
            files.setdefault(f"{part}_negatives.txt", []).extend(found.values())
    return files


def fly_genes(genbank: Path) -> Iterator[tuple[str, list[tuple[int, int]]]]:
    """Each gene's coding strand, and its exons as slices of that."""
    for record in genbank.read_text("ascii").split("//\n")[:-1]:
        head, _, body = record.partition("ORIGIN")
        dna = re.sub("[^A-Z]", "", body.upper())
        place = head.partition(" CDS ")[2].partition("/")[0]
        bounds = re.findall(r"(\d+)\.\.(\d+)", "".join(place.split()))
        exons = [(int(first) - 1, int(last)) for first, last in bounds]
        if "complement" in place:
            dna = dna[::-1].translate(COMPLEMENT)
            exons = [(len(dna) - end, len(dna) - start) for start, end in reversed(exons)]
        yield dna, exons


def fly_files(genbank: Path) -> dict[str, list[str]]:
    donors, decoys = [], []
    for dna, exons in fly_genes(genbank):
        intron_starts = {end for _, end in exons[:-1]}
        for at, site in sites(dna).items():
            if at in intron_starts:
                donors.append(site)
            elif exons[0][0] <= at < exons[-1][1]:
                decoys.append(site)
    print(f"The fly genes have {len(donors):,} donors and {len(decoys):,} decoys.")
    return {
        "fly_donors.txt": evenly(donors, FLY_DONORS),
        "fly_decoys.txt": evenly(decoys, FLY_DECOYS),
    }


def evenly(items: list[str], count: int) -> list[str]:
    return items[:: len(items) // count][:count]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("unpacked", type=Path, help="the folder that holds both packages' files")
    unpacked = parser.parse_args().unpacked
    for source in (PRIMATES, FLY):
        if not (unpacked / source).is_file():
            parser.error(f"there is no {unpacked / source}. See --help.")
    for folder, files in (
        (ROOT / "data/splice_tree", primate_files(unpacked / PRIMATES)),
        (ROOT / "solutions/splice_tree/checks", fly_files(unpacked / FLY)),
    ):
        folder.mkdir(parents=True, exist_ok=True)
        for name, lines in files.items():
            (folder / name).write_bytes("".join(f"{line}\n" for line in lines).encode())
            print(f"{folder / name}: {len(lines):,} 10-mers")


if __name__ == "__main__":
    main()
