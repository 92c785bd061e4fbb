"""What a student handed in: read safely, and matched to the files that were asked for."""
