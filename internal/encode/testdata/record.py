"""Record scikit-learn's scalings of a small random table in scalers.json."""

import json
from pathlib import Path

import numpy as np
from sklearn import preprocessing

rows = np.random.default_rng(0).lognormal(size=(10, 3)).round(2)
standard = preprocessing.StandardScaler().fit_transform(rows)
robust = preprocessing.RobustScaler().fit_transform(rows)
cubic = preprocessing.PolynomialFeatures(3, include_bias=False)
recorded = {
    "none": rows,
    "standard": standard,
    "minmax": preprocessing.MinMaxScaler().fit_transform(rows),
    "shared": preprocessing.MinMaxScaler().fit_transform(rows.reshape(-1, 1)),
    "robust": robust / np.sqrt(1 + (robust / 3) ** 2),
    "cubic": cubic.fit_transform(standard),
}
flat = {name: values.round(7).ravel().tolist() for name, values in recorded.items()}
Path(__file__).with_name("scalers.json").write_text(json.dumps(flat) + "\n")
