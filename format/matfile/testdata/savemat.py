"""Write scipy.mat, whose variables Write must reproduce byte for byte."""

import numpy as np
import scipy.io

scipy.io.savemat(
    "scipy.mat",
    {"Theta1": np.arange(12.0).reshape(2, 3, 2), "bias1": np.array([0.5, -1])},
)
