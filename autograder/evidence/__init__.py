"""What the checks saw, and what follows from it. Scores and feedback both rest on this alone."""
