"""Results kept from student to student, within a bound on memory."""

from collections import OrderedDict
from typing import Generic, TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")
ENTRY_BYTES = 300  # what Python takes to hold even an empty one


class Memo(Generic[Key, Value]):
    """When it is full, the entries that were used longest ago go."""

    def __init__(self, max_bytes: int) -> None:
        self.room = max_bytes
        self.entries: OrderedDict[Key, tuple[Value, int]] = OrderedDict()

    def get(self, key: Key) -> Value | None:
        if (entry := self.entries.get(key)) is None:
            return None
        self.entries.move_to_end(key)
        return entry[0]

    def keep(self, key: Key, value: Value, size: int) -> Value:
        """For a key that `get` did not find."""
        self.entries[key] = value, size + ENTRY_BYTES
        self.room -= size + ENTRY_BYTES
        while self.room < 0:
            self.room += self.entries.popitem(last=False)[1][1]
        return value
