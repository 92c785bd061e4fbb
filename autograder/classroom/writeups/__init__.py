"""Finding written answers in what a student handed in."""
