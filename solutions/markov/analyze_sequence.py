"""Problem 3f to 3i: make an artificial genome, and measure it.

`python grade.py run analyze_sequence.py` writes nucleotide_sequence.txt, which you hand in.
"""

from generate_HMM_sequence import generate_HMM_sequence
from given import QUERY

HMM_FILE = "HMM.parameters.txt"
SEQUENCE_LENGTH = 100_000


def compute_state_frequencies(
    state_sequence: list[str], observed_sequence: list[str], subsequence: list[str]
) -> dict[str, int]:
    """Count the state paths behind every match of subsequence, overlapping matches included.

    All three are lists of single characters. The first two are equally long, and the third is not
    empty. The states need not be W and S. Paths are strings, and one that is never seen may be
    absent, or 0.

    >>> compute_state_frequencies(list("WWSW"), list("AAAC"), list("AA"))
    {'WW': 1, 'WS': 1}
    """
    # BEGIN SOLUTION
    # A list never equals a tuple or a string, which a caller might pass.
    observed_sequence, subsequence = list(observed_sequence), list(subsequence)
    width = len(subsequence)
    counts: dict[str, int] = {}
    for start in range(len(observed_sequence) - width + 1):
        if observed_sequence[start : start + width] == subsequence:
            path = "".join(state_sequence[start : start + width])
            counts[path] = counts.get(path, 0) + 1
    return counts
    # END SOLUTION


def compute_average_length(state_sequence: list[str]) -> dict[str, float]:
    """The mean length of a run, for each state that occurs.

    The list has one or more states, which need not be W and S. Do not round the means.

    >>> compute_average_length(list("WWWSW"))
    {'W': 2.0, 'S': 1.0}
    """
    # BEGIN SOLUTION
    # A state's runs together cover all its positions, so their mean length is positions / runs.
    runs: dict[str, int] = {}
    previous = None
    for state in state_sequence:
        if state != previous:
            runs[state] = runs.get(state, 0) + 1
        previous = state
    return {state: state_sequence.count(state) / runs[state] for state in runs}
    # END SOLUTION


def run_analyze_sequence(gen_seq_file: str) -> None:
    """Draw SEQUENCE_LENGTH positions from HMM_FILE, save them in gen_seq_file, and report on them.

    The file replaces any old one, and has two lines: the states, then the symbols. The report has
    a line such as `SWWS 40` for the count of each state path behind QUERY, and a line such as
    `W 5.27` for the mean run length of each state.

    A path that never occurs may be left out, or given as 0. The signs : = , ; | ' " ( ) [ ] { }
    count as spaces, and lines in any other form are ignored. If a name has several lines, one of
    its last five has to be right. Of very long output, the checks see the first and the last 100
    kB.
    """
    # BEGIN SOLUTION
    states, symbols = generate_HMM_sequence(HMM_FILE, SEQUENCE_LENGTH)
    with open(gen_seq_file, "w", encoding="utf-8") as file:
        file.write("".join(states) + "\n" + "".join(symbols) + "\n")

    counts = compute_state_frequencies(states, symbols, list(QUERY))
    print(f"State paths behind {QUERY}")
    for path in sorted(counts, key=counts.__getitem__, reverse=True):
        print(f"  {path} {counts[path]:5}")

    print("Mean run lengths")
    for state, length in compute_average_length(states).items():
        print(f"  {state} {length:8.2f}")
    # END SOLUTION


if __name__ == "__main__":
    run_analyze_sequence("nucleotide_sequence.txt")
