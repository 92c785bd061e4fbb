"""The model in the handout's figure, and the bases of 1e. Provided; do not change it."""

INITIAL = [0.5, 0.5]  # W, S
TRANSITION = [[0.97, 0.03], [0.12, 0.88]]  # from W, and from S
EMISSION = [[0.3, 0.2, 0.2, 0.3], [0.15, 0.35, 0.35, 0.15]]  # A, C, G, T in W, and in S
QUERY = "TCGA"
