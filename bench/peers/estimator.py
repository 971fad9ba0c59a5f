"""Time fit of the package in python/ beside scikit-learn's, with the same arguments.

Run it with an interpreter that has both. The times include passing the data and the model.
"""

import time
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from sklearn import neural_network

import mlp

# As in ../workload.go: layers, rows, batch.
WORKLOADS = {
    "mnist": ([784, 256, 128, 10], 25_600, 128),
    "table": ([54, 256, 256, 256, 7], 25_600, 256),
}
EPOCHS, ROUNDS = 10, 3


def seconds(work: Callable[[], Any]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def main() -> None:
    warnings.simplefilter("ignore")
    random = np.random.default_rng(0)
    for name, (layers, rows, batch) in WORKLOADS.items():
        x = random.standard_normal((rows, layers[0]), dtype=np.float32)
        y = (x @ random.standard_normal((layers[0], layers[-1]))).argmax(axis=1)
        settings = {
            "verbose": False,
            "batch_size": batch,
            "max_iter": EPOCHS,
            "tol": 0,
            "n_iter_no_change": EPOCHS,
        }
        sides = [side.MLPClassifier(layers[1:-1], **settings) for side in (neural_network, mlp)]
        rounds = [[seconds(partial(side.fit, x, y)) for side in sides] for _ in range(ROUNDS)]
        theirs, ours = np.min(rounds, axis=0)
        scores = " and ".join(f"{side.score(x, y):.3f}" for side in sides)
        print(f"{name}: {theirs:.2f} s against our {ours:.2f} s, {theirs / ours:.2f}×")
        print(f"  training accuracy {scores}")
    small = mlp.MLPClassifier((2,), max_iter=1)
    fit = min(seconds(partial(small.fit, x[:20], y[:20])) for _ in range(20))
    predict = min(seconds(partial(small.predict, x[:1])) for _ in range(20))
    print(f"the fixed cost is {1000 * fit:.0f} ms for fit, and {1000 * predict:.0f} ms for predict")


if __name__ == "__main__":
    main()
