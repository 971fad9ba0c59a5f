"""Compare 90% intervals with CatBoost's quantile models, on the regressions of a suite.

    python intervals.py MLP SUITE

MLP is the command, and SUITE the folder that -suite reads. Every fifth row is tested.
"""

import io
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from catboost import CatBoostRegressor

LEVEL = 0.9


def ours(command: str, train: Any, test: Any) -> list[Any]:
    def run(*arguments: str, rows: Any) -> bytes:
        table: bytes = rows.to_csv(index=False).encode()
        call = [command, *arguments]
        return subprocess.run(call, input=table, capture_output=True, check=True).stdout

    with tempfile.TemporaryDirectory() as folder:
        run("train", "-", "--task=regress", f"--output={folder}/m", rows=train)
        answers = run("predict", f"{folder}/m", "-", f"--interval={LEVEL}", rows=test)
    bounds = pd.read_csv(io.BytesIO(answers))
    return [bounds.lower.to_numpy(), bounds.upper.to_numpy()]


def catboost(train: Any, test: Any) -> list[Any]:
    texts = list(train.select_dtypes(exclude="number"))
    train, test = (rows.astype(dict.fromkeys(texts, object)) for rows in (train, test))
    train, test = (rows.fillna(dict.fromkeys(texts, "")) for rows in (train, test))
    bounds = []
    for alpha in (1 - LEVEL) / 2, (1 + LEVEL) / 2:
        model = CatBoostRegressor(
            loss_function=f"Quantile:alpha={alpha:.3f}", verbose=0, allow_writing_files=False
        )
        model.fit(train.iloc[:, :-1], train.iloc[:, -1], cat_features=texts)
        bounds.append(model.predict(test.iloc[:, :-1]))
    return bounds


def measure(y: Any, lower: Any, upper: Any) -> tuple[float, float]:
    """Return the coverage, and the interval score of Gneiting and Raftery."""
    miss = np.maximum(lower - y, 0) + np.maximum(y - upper, 0)
    return float(np.mean(miss == 0)), float(np.mean(upper - lower + 2 / (1 - LEVEL) * miss))


def main() -> None:
    command, suite = sys.argv[1], Path(sys.argv[2])
    print("| Table | Coverage | CatBoost's | Interval score over CatBoost's |\n|---|---|---|---|")
    for name in pd.read_csv(suite / "index.tsv", sep="\t").query("task == 'regress'").name:
        rows = pd.read_csv(suite / f"{name}.csv.gz")
        tested = rows.index % 5 == 0
        train, test = rows[~tested], rows[tested]
        y = test.iloc[:, -1].to_numpy()
        we, they = measure(y, *ours(command, train, test)), measure(y, *catboost(train, test))
        print(f"| {name} | {we[0]:.3f} | {they[0]:.3f} | {we[1] / they[1]:.2f} |", flush=True)


if __name__ == "__main__":
    main()
