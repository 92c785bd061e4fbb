"""What pyproject.toml asks for, with all that it brings, as it is installed here."""

import re
import tomllib
from importlib.metadata import distribution

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
EXTRAS = PROJECT["optional-dependencies"]
PINS = [Requirement(line) for line in (ROOT / "constraints.txt").read_text().splitlines()]
KNOWN_LICENCE = r"MIT|BSD|Apache|ISC|PSF|Python Software|MPL|Mozilla|Zope|LGPL"
GPL = r"(?<!L)GPL|(?<!Lesser )General Public"
# Its COPYING.rst gives the GPL to one file, an Emacs mode, which its wheel does not hold.
ONLY_LABELLED_GPL = {"docutils"}
DISCONTINUED = {"pi-heif"}  # though their metadata do not say so


def brought_by(lines, extra=""):
    """Each package by its name, and each extra that is asked of it."""
    for need in map(Requirement, lines):
        if need.marker is None or need.marker.evaluate({"extra": extra}):
            yield from ((canonicalize_name(need.name), each) for each in ("", *need.extras))


def all_needed():
    """But for the extra `heic`."""
    lines = [*PROJECT["dependencies"], *(n for e in EXTRAS.keys() - {"heic"} for n in EXTRAS[e])]
    found, waiting = set(), set(brought_by(lines))
    while waiting := waiting - found:
        found.add(need := waiting.pop())
        name, extra = need
        requires = EXTRAS.get(extra) if name == PROJECT["name"] else distribution(name).requires
        waiting |= set(brought_by(requires or [], extra))
    return {name for name, _ in found} - {PROJECT["name"]}


def licence_of(name):
    about = distribution(name).metadata
    labels = [each for each in about.get_all("Classifier", []) if each.startswith("License")]
    # The old field may go on with the licences of the compiler's runtime.
    first_line = about.get("License", "").strip().partition("\n")[0]
    return "; ".join([about.get("License-Expression", ""), first_line, *labels])


@pytest.fixture(scope="module")
def needed():
    return all_needed()


def test_nothing_is_under_the_gpl_or_an_unknown_licence(needed):
    licences = {name: licence_of(name) for name in needed}
    assert {name for name in needed if re.search(GPL, licences[name])} <= ONLY_LABELLED_GPL
    assert not {name for name in needed if not re.search(KNOWN_LICENCE, licences[name])}
    assert "pillow-heif" not in needed


def test_nothing_is_discontinued(needed):
    labels = {name: distribution(name).metadata.get_all("Classifier", []) for name in needed}
    assert not {name for name in needed if "Development Status :: 7 - Inactive" in labels[name]}
    assert not needed & DISCONTINUED


def test_all_is_pinned(needed):
    pinned = {canonicalize_name(pin.name) for pin in PINS}
    assert {*needed, *(name for name, _ in brought_by(EXTRAS["heic"]))} <= pinned
