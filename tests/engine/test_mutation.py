from autograder.course.assignment import Assignment
from autograder.verification.mutation import make_mutants, mutate_assignment


def test_only_marked_blocks_are_mutated(toy):
    mutants = list(make_mutants(toy))
    assert {mutant.function for mutant in mutants} == {"mean", "scaler"}
    assert "return total(values) // len(values)" in {mutant.change for mutant in mutants}


def test_a_survivor_needs_a_reason_and_counts_unless_it_is_equivalent(toy_copy):
    source = toy_copy.source("toy")
    code = (source / "sums.py").read_text().replace("max(values)", "max(values, default=0)")
    (source / "sums.py").write_text(code)
    (source / "survivors.toml").write_text(
        '[[survivor]]\nfunction = "largest"\nchanges = ["return max(values, default= 1)"]\n'
        'equivalent = true\nreason = "No list is empty."'
    )
    *survivors, tally = mutate_assignment(Assignment(toy_copy, "toy"))
    assert {(each.kind, each.name, each.outcome, *each.gaps) for each in survivors} == {
        ("largest", "return max(values, default= 1)", "equivalent"),
        ("largest", "return max(values, default= -1)", "", "survived"),
    }
    assert (tally.outcome, tally.gaps) == ("1 equivalent", ["fewer than 98% are killed"])
