"""Learning management systems: uploads and the roster in, grades out."""
