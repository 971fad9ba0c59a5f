"""A workload and its arrays, as ../peer.go hands them over."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

Array = Any
# Does so many epochs and returns the last one's loss, or so many predictions.
Work = Callable[[int], float | None]

# Adam's settings, which are every side's defaults.
RATE, BETA1, BETA2, EPSILON = 1e-3, 0.9, 0.999, 1e-8


@dataclass
class Job:
    layers: list[int]
    activation: str
    rows: int
    batch: int
    members: int
    dropout: float
    learn_scale: bool
    valid_rows: int
    folder: str
    task: str
    epochs: int
    bf16: bool
    threads: int

    def is_plain(self) -> bool:
        return self.members == 1 and not (self.dropout or self.learn_scale or self.valid_rows)

    def read(self, name: str, dtype: str = "float32") -> Array:
        return np.fromfile(Path(self.folder, name), dtype)

    def inputs(self) -> Array:
        return self.read("inputs").reshape(self.rows, self.layers[0])

    def labels(self) -> Array:
        return self.read("labels", "int32")

    def params(self, member: int = 0) -> list[tuple[Array, Array]]:
        """Return each layer's weights, inputs by outputs, and biases."""
        rest, layers = self.read("params").reshape(self.members, -1)[member], []
        for n, m in pairwise(self.layers):
            weights, biases, rest = np.split(rest, [n * m, n * m + m])
            layers.append((weights.reshape(n, m).copy(), biases.copy()))
        return layers
