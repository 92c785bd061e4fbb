"""The numbers and words of this problem set. Provided; do not change it."""

# The rare disease of problem 1, and its test.
ONE_IN = 40_000  # the prevalence: one person in so many
SENSITIVITY = 0.997
SPECIFICITY = 0.997

# Problem 3, whose model is in HMM.parameters.txt.
QUERY = "TCGA"
PATH = "WWSS"
OTHER_PATH = "WSSW"
