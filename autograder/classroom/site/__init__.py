"""The pages that staff and students read."""
