"""The numbers of this problem set. Provided; do not change it."""

# The rare disease of problem 2, and its test.
PREVALENCE = 0.011
SENSITIVITY = 0.94
SPECIFICITY = 0.98
