"""The numbers of this problem set. Provided; do not change it."""

# The simulation of problem 1.
FACTORS = 3
NOISE_LEVELS = (0.2, 2, 10)

# The Gaussian process of problem 2.
LENGTH_SCALE = 5.0
NOISE = 0.1
