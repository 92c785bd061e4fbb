"""What a legend's entry stands for, where it says so plainly and says nothing else."""

import re

FEW_ROWS = 75
ABOUT_CURVES = {
    *("trained", "training", "train", "on", "with", "using", "the", "only", "n", "=", "size"),
    *("rows", "set", "data", "dataset", "examples", "samples", "test", "accuracy", "accuracies"),
}
ALL = {"all", "full", "whole", "entire", "complete", "everything"}
FEW = {"few", "small", "subset", str(FEW_ROWS)}
ABOUT_CLASSES = {"class", "label", "y", "=", "8-mers", "site", "sites", "peptides"}
CUT = r"(cut|cleaved|cleavage|cleavable)"
# A 0 after a name may deny it, as in "uncut = 0", but a 1 never does.
CLASSES = (
    rf"0|(0 (- )?)?((not? ?|non ?|un){CUT}|negatives?|intact)",
    rf"(1 )?({CUT}|positives?)( 1)?",
)


def _words(name, ignored):
    """Without a count or a score in brackets, unless that may be a label or the few rows."""
    name = re.sub(r"(?<=\d),(?=\d{3})|(?<=\d)\.0\b(?![\d%])", "", name.lower())
    name = re.sub(rf"\((?![01]\)|[^()]*(?<![\d.]){FEW_ROWS}(?![\d.%]))[^()]*\d[^()]*\)", " ", name)
    words = re.findall(r"8-mers|[^\W\d_]+|\d+(?:\.\d+)?|-(?![a-z])|[^\w\s():,$-]", name)
    return [word for word in words if word not in ignored]


def names_all_rows(name):
    words = {w for w in _words(name, ABOUT_CURVES) if not (w.isdecimal() and int(w[:9]) > FEW_ROWS)}
    return bool(words) and words <= ALL


def names_few_rows(name):
    words = set(_words(name, ABOUT_CURVES)) - {"first"}
    return bool(words) and words <= FEW


def names_class(name, label):
    """A bare 1 does not count, as the classes may have been numbered 1 and 2."""
    return bool(re.fullmatch(CLASSES[label], " ".join(_words(name, ABOUT_CLASSES))))
