"""Problem 3f to 3i: make an artificial genome, and measure it.

`python analyze_sequence.py` writes nucleotide_sequence.txt, which you hand in.
"""

from generate_HMM_sequence import generate_HMM_sequence
from given import QUERY

HMM_FILE = "HMM.parameters.txt"
SEQUENCE_LENGTH = 100_000


def compute_state_frequencies(
    state_sequence: list[str], observed_sequence: list[str], subsequence: list[str]
) -> dict[str, int]:
    """Count the state paths behind every match of subsequence, overlapping matches included.

    >>> compute_state_frequencies(list("WWSW"), list("AAAC"), list("AA"))
    {'WW': 1, 'WS': 1}
    """
    counts = {}
    n = len(subsequence)
    for i in range(len(observed_sequence) - n + 1):
        if observed_sequence[i : i + n] == subsequence:
            path = "".join(state_sequence[i : i + n])
            if path not in counts:
                counts[path] = 0
            counts[path] += 1
    return counts


def compute_average_length(state_sequence: list[str]) -> dict[str, float]:
    """The mean length of a run, for each state that occurs.

    >>> compute_average_length(list("WWWSW"))
    {'W': 2.0, 'S': 1.0}
    """
    runs = {}
    length = 0
    for i in range(len(state_sequence)):
        s = state_sequence[i]
        length += 1
        if i == len(state_sequence) - 1 or state_sequence[i + 1] != s:
            if s not in runs:
                runs[s] = []
            runs[s].append(length)
            length = 0
    result = {}
    for s in runs:
        result[s] = sum(runs[s]) / len(runs[s])
    return result


def run_analyze_sequence(gen_seq_file: str) -> None:
    """Draw SEQUENCE_LENGTH positions from HMM_FILE, save them in gen_seq_file, and report on them.

    The file has two lines: the states, then the symbols. The report gives the count of each
    state path behind QUERY, and the mean run length of each state.
    """
    states, symbols = generate_HMM_sequence(HMM_FILE, SEQUENCE_LENGTH)
    f = open(gen_seq_file, "w")
    f.write("".join(states) + "\n")
    f.write("".join(symbols) + "\n")
    f.close()
    counts = compute_state_frequencies(states, symbols, list(QUERY))
    for path in counts:
        print(path, counts[path])
    means = compute_average_length(states)
    for s in means:
        print(s, ":", means[s])


if __name__ == "__main__":
    run_analyze_sequence("nucleotide_sequence.txt")
