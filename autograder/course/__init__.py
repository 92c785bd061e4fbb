"""What an assignment consists of, read from its folder."""
