import numpy as np

total, mean, largest = np.sum, np.mean, np.max
