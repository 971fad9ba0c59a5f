"""Record in explain.json what shap and scikit-learn say of two small networks."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import shap
from sklearn.inspection import partial_dependence
from sklearn.neural_network import MLPClassifier, MLPRegressor

rng = np.random.default_rng(0)
ROWS, EXPLAINED = 400, 20

# Two columns go together, one is skewed, one is a flag, and three act only together.
x = rng.normal(size=(ROWS, 6))
x[:, 1] = 0.8 * x[:, 0] + 0.6 * x[:, 1]
x[:, 2] = np.exp(0.6 * x[:, 2])
x[:, 3] = x[:, 3] > 0.5
x = x.round(2)
y = x[:, 0] * x[:, 1] + 2 * np.log(x[:, 2]) + 2 * x[:, 3] * x[:, 4] * np.tanh(x[:, 5]) + x[:, 4]


def case(network: Any, task: str, output: Any) -> dict[str, Any]:
    """The exact Shapley values of an output, with all the training rows as the background."""
    network.coefs_ = [w.round(3) for w in network.coefs_]
    network.intercepts_ = [b.round(3) for b in network.intercepts_]
    masker = shap.maskers.Independent(x, max_samples=ROWS)
    exact = shap.explainers.Exact(output, masker)(x[:EXPLAINED])
    flag = partial_dependence(network, x, [3], method="brute")
    return {
        "Task": task,
        "Layers": [
            {"Weights": w.tolist(), "Biases": b.tolist(), "Activation": activation}
            for w, b, activation in zip(
                network.coefs_, network.intercepts_, ("tanh", "tanh", "identity"), strict=True
            )
        ],
        "Base": float(exact.base_values[0]),
        "Deviation": float(output(x).std()),
        "Shapley": exact.values.round(5).tolist(),
        "FlagDependence": flag["average"].tolist(),
    }


settings: dict[str, Any] = {
    "activation": "tanh",
    "learning_rate_init": 0.01,
    "max_iter": 300,
    "random_state": 0,
}
values = MLPRegressor(hidden_layer_sizes=(12, 8), **settings).fit(x, y)
classes = MLPClassifier(hidden_layer_sizes=(12, 8), **settings).fit(
    x, np.digitize(y + rng.normal(size=ROWS), [0, 2])
)


def log_odds_of_last(rows: Any) -> Any:
    p = classes.predict_proba(rows)
    return np.log(p[:, 2] / p[:, :2].sum(axis=1))


cases = [case(values, "regress", values.predict), case(classes, "classify", log_odds_of_last)]
record = json.dumps({"Rows": x.ravel().tolist(), "Cases": cases}, separators=(",", ":"))
Path(__file__).with_suffix(".json").write_text(record + "\n")
