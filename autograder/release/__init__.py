"""Building the kit that students get, and showing that nothing hidden is in it."""
