"""What a matplotlib figure shows, as plain data. This runs in the child."""
