"""Checking some functions or files alone, with the verdicts that a whole run gives them."""

from collections.abc import Sequence
from difflib import get_close_matches

import pytest

from autograder.course.manifest import ANSWERS_FILE, Manifest
from autograder.errors import Refused
from autograder.grading import plugin


def targets_named(names: Sequence[str], manifest: Manifest) -> list[str]:
    """A module's name stands for its functions. Letter case, `./` and `()` do not matter."""
    answers = [ANSWERS_FILE] if manifest.answers else []
    meanings = {name: [name] for name in [*manifest.module_of, *manifest.outputs, *answers]}
    meanings |= manifest.modules
    spellings = {name.casefold(): name for name in meanings}
    targets = []
    for name in names:
        typed = name.casefold().removeprefix("./").removeprefix(".\\").removesuffix("()")
        if typed not in spellings:
            near = get_close_matches(typed, [*spellings, "run", "pack"], n=1)
            advice = f"Choose from: {', '.join(meanings)}."
            if near:
                advice = f"Did you mean {spellings.get(near[0], near[0])}?"
            raise Refused(f"There is no function or file {name} to check. {advice}")
        targets += meanings[spellings[typed]]
    return targets


class Selection:
    """A pytest plugin that keeps the checks of `targets`, and those that their verdicts need."""

    def __init__(self, targets: Sequence[str], manifest: Manifest) -> None:
        self.targets, self.manifest = targets, manifest

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        targets, earlier, kept = set(self.targets), set(), []
        for item in reversed(items):  # each stands after all that it needs
            check = item.stash[plugin.CHECK]
            if check.target in targets or check.name in earlier:
                targets.update(self.manifest.parts_of(check.target))
                earlier.add(check.after)
                kept.append(item)
        items[:] = reversed(kept)
