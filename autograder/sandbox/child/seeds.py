"""Making unseeded generators repeatable, so that the same work gets the same marks."""

import random
from typing import Any

import numpy as np

_SEED = random.Random.seed


def seed_everything(seed: int) -> None:
    entropy = random.Random(f"entropy {seed}")
    random.seed(seed)
    np.random.seed(seed)
    np.random.bit_generator.randbits = entropy.getrandbits  # type: ignore[attr-defined]
    random._urandom = entropy.randbytes  # type: ignore[attr-defined]

    def seed_generator(self: random.Random, a: Any = None, version: int = 2) -> None:
        _SEED(self, entropy.getrandbits(128) if a is None else a, version)

    random.Random.seed = seed_generator  # type: ignore[method-assign]
    random.seed = random._inst.seed
