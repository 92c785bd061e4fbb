"""Finding work that is alike. No mark depends on it."""
