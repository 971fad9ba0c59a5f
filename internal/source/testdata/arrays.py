"""Write the same four examples of three inputs in the shapes people save."""

from typing import Any

import numpy as np
import pandas as pd
import scipy.io

X = np.arange(12.0).reshape(4, 3)
y = np.array([0, 1, 1, 0])
names = np.array(["0", "1", "1", "0"])
variables: dict[str, Any] = {
    "X": X,
    "y": y,
    "column": y.reshape(4, 1),
    "onehot": np.eye(2)[y],
    "lying": np.eye(2)[y].T,
    "names": names,
    "turned": X.T,
    "line": X[:, :1].T,
    "short": y[:2],
    "complex": X * 1j,
}
np.savez("shapes.npz", **variables)
scipy.io.savemat("shapes.mat", variables | {"cells": names.astype(object)})
scipy.io.savemat("struct.mat", {"s": {"x": X, "Y": y}})
scipy.io.savemat("unusable.mat", {"z": X * 1j, "c": np.array([1, "a"], object)})
np.save("frame.npy", pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "c": X[:, 2]}).to_numpy())
np.save("labels.npy", y)
np.save("joined.npy", np.column_stack([X, y]))
