"""Problem 3f to 3i: make an artificial genome, and measure it.

`python analyze_sequence.py` writes nucleotide_sequence.txt, which you hand in.
"""

from generate_HMM_sequence import generate_HMM_sequence

HMM_FILE = "HMM.parameters.txt"
SEQUENCE_LENGTH = 100_000


def compute_state_frequencies(
    state_sequence: list[str], observed_sequence: list[str], subsequence: list[str]
) -> dict[str, int]:
    """Count the state paths behind every match of subsequence, overlapping matches included.

    >>> compute_state_frequencies(list("WWSW"), list("AAAC"), list("AA"))
    {'WW': 1, 'WS': 1}
    """
    raise NotImplementedError  # Replace this line with your code.


def compute_average_length(state_sequence: list[str]) -> dict[str, float]:
    """The mean length of a run, for each state that occurs.

    >>> compute_average_length(list("WWWSW"))
    {'W': 2.0, 'S': 1.0}
    """
    raise NotImplementedError  # Replace this line with your code.


def run_analyze_sequence(gen_seq_file: str) -> None:
    """Draw SEQUENCE_LENGTH positions from HMM_FILE, save them in gen_seq_file, and report on them.

    The file replaces any old one, and has two lines: the states, then the symbols. The report has
    a line such as `WWSS 7` for the count of each state path behind TCGA, and a line such as
    `W 33.61` for the mean run length of each state.
    """
    raise NotImplementedError  # Replace this line with your code.


if __name__ == "__main__":
    run_analyze_sequence("nucleotide_sequence.txt")
