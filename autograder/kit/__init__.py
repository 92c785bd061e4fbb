"""The commands that run inside a kit, on a student's own machine."""
