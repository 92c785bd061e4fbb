"""What staff decide, and the totals that follow from it."""
