"""Running run_analyze_sequence. Its file and its report each keep marks if the other is wrong."""

from public_genome import read_sequence_file
from public_printed import require_report

from autograder.checks import File
from autograder.text import decode

OLD_FILE = File("old_sequence.txt", "WWSS\nTCGA\n")


def require_two_analyses(student, name, hmm, query):
    """Run it for a new file, then for an old one. Gives the first sequences."""
    first = read_analysis(student, student.run(name), name, hmm, query)
    with student.slip(keeps=0.5):
        run = student.run(OLD_FILE)
        text = decode(run.files.get(OLD_FILE.name, OLD_FILE.content.encode()))
        assert not text.startswith(OLD_FILE.content), (
            f"{OLD_FILE.name} still has its old lines. The new sequences should replace them."
        )
        second = read_analysis(student, run, OLD_FILE.name, hmm, query)
        assert first[1] != second[1], "two calls wrote the very same symbols."
    return first


def read_analysis(student, run, name, hmm, query):
    if name not in run.files:
        others = f" It wrote {', '.join(run.files)} instead." if run.files else ""
        complaint = f"it wrote no file at the path that it was given.{others}"
        assert len(run.files) == 1, complaint
        with student.slip(keeps=0.5):
            raise AssertionError(complaint)
        (name,) = run.files
    sequences = read_sequence_file(student, decode(run.files[name]), name, hmm)
    with student.slip(keeps=0.5):
        require_report(run.printed, *sequences, query)
    return sequences
