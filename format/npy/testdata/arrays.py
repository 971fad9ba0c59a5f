"""Write arrays.npz: one small array in each of NumPy's types and layouts."""

from typing import Any

import numpy as np

cube = np.arange(12).reshape(2, 3, 2)
arrays: dict[str, Any] = {}
for code in ["i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8"]:
    for name, order in {"little": "<", "big": ">"}.items():
        arrays[f"cube_{code}_{name}_C"] = cube.astype(order + code)
        arrays[f"cube_{code}_{name}_F"] = np.asfortranarray(cube.astype(order + code))
arrays |= {
    "halves": np.array([-1.5, 65504, 2.0**-24, np.inf, np.nan], "f2"),
    "negative": np.array([-128, -1], "i1"),
    "flags": np.array([True, False]),
    "scalar": np.float32(2.5),
    "empty": np.zeros((0, 3)),
    "labels": np.asfortranarray([["cat", ""], ["Żubr", "🐧"]]),
    "big_labels": np.array(["a", "bc"], ">U2"),
    "bytes": np.array([b"a", b"bc"]),
    "objects": np.array([1, "a"], object),
    "record": np.zeros(2, [("a", "f4"), ("b", "i4", (3,))]),
    "complex": np.array([1j]),
    "dates": np.array(["2024-01-31"], "M8[D]"),
}
np.savez_compressed("arrays.npz", **arrays)
with open("version3.npy", "wb") as file:
    np.lib.format.write_array(file, np.array([[1.0, 2.0]]), version=(3, 0))
