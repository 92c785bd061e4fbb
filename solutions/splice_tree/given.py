"""The numbers of this problem set. Provided; do not change it."""

# Problem 1, which is on paper. The data, and your code, have 10-mers whatever these are.
WIDTH = 10  # the bases in an example, GT among them
DEPTH = 5
