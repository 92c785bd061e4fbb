"""Rebuild data/decoding/ from the genome of phage lambda in Debian's bowtie2-examples 2.5.0-3.

apt-get download bowtie2-examples && dpkg-deb -x bowtie2-examples_*.deb unpacked
python data/build_decoding.py unpacked/usr/share/doc/bowtie2/examples/reference/lambda_virus.fa.gz

The bases and their lines stay as they are. The header is cut down to the accession and the title.
"""

import argparse
import gzip
from pathlib import Path

ACCESSION = "NC_001416.1"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("genome", type=Path, help="lambda_virus.fa.gz")
    parser.add_argument("--out", type=Path, default=Path(__file__).with_name("decoding"))
    arguments = parser.parse_args()
    try:
        text = gzip.decompress(arguments.genome.read_bytes()).decode("ascii")
    except (OSError, EOFError, ValueError) as error:
        parser.error(f"cannot read {arguments.genome}: {error}")
    _, found, record = text.partition(f"{ACCESSION}|")
    if not found:
        parser.error(f"{arguments.genome} does not hold {ACCESSION}.")
    arguments.out.mkdir(parents=True, exist_ok=True)
    (arguments.out / "lambda.fasta").write_bytes(f">{ACCESSION}{record.rstrip()}\n".encode())


if __name__ == "__main__":
    main()
