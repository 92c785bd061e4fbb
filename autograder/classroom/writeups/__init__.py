"""Finding written answers in what a student handed in, and making documents safe to show."""
