"""One zip for Gradescope and `otter run`. It carries its own copy of the engine and the course."""
