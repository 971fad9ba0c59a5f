"""Prints, as JSON, what exported .mat and .npz files predict for the rows in FILE.rows."""

import json
import sys

import numpy as np
from scipy.io import loadmat
from scipy.special import expit, softmax

FUNCTIONS = {
    "relu": lambda z: np.maximum(z, 0),
    "tanh": np.tanh,
    "sigmoid": expit,
    "softmax": lambda z: softmax(z, axis=1),
    "squared": lambda z: z,
    "poisson": np.exp,
}

for path in sys.argv[1:]:
    file = loadmat(path) if path.endswith(".mat") else np.load(path)
    facts = json.loads(file["mlp"].astype("uint8").tobytes())
    x = np.loadtxt(path + ".rows", ndmin=2)
    layers = sum(name.startswith(("W", "Theta")) for name in file)
    for n in range(1, layers + 1):
        if "Theta1" in file:
            x = np.insert(x, 0, 1, axis=1) @ file[f"Theta{n}"].T
        else:
            x = x @ file[f"W{n}"] + file.get(f"b{n}", 0)
        x = FUNCTIONS[facts["activation" if n < layers else "loss"]](x)
    print(json.dumps(x.ravel().tolist()))
