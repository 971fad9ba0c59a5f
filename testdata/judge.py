"""Record what scikit-learn and SciPy make of two fixed models, in judge.json beside this script.

The first model gives the input a, and the second the input b: as the logit of a rare class, or
as a value. Inputs are multiples of 1/16, so float32 holds them, and many scores tie.
"""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from scipy import special, stats
from sklearn import metrics

ROWS = 1000
rng = np.random.default_rng(0)
Metric = Callable[[Any, Any], float]


def sixteenths(x: Any) -> Any:
    return np.round(16 * x) / 16


def compared(metric: Metric, y: Any, a: Any, b: Any) -> dict[str, Any]:
    def difference(y: Any, a: Any, b: Any) -> float:
        return metric(y, b) - metric(y, a)

    spread = stats.bootstrap(
        (y, a, b), difference, paired=True, n_resamples=1000, method="basic", rng=rng
    )
    return {"scores": [metric(y, a), metric(y, b)], "standardError": spread.standard_error}


def cuts(y: Any, p: Any) -> dict[str, Any]:
    """True and false positives at the best of scikit-learn's thresholds, for each goal."""
    precision, recall, thresholds = metrics.precision_recall_curve(y, p)
    precision, recall = precision[:-1], recall[:-1]
    matrices = [metrics.confusion_matrix(y, p >= t) for t in thresholds]
    merits = {
        "cost": [-(m[0, 1] + 20 * m[1, 0]) for m in matrices],
        "f1": [metrics.f1_score(y, p >= t) for t in thresholds],
        "recall": np.where(recall >= 0.8, precision, -1),
        "precision": np.where(precision >= 0.25, recall, -1),
    }
    highest = {goal: matrices[-1 - np.argmax(merit[::-1])] for goal, merit in merits.items()}
    return {goal: [m[1, 1], m[0, 1]] for goal, m in highest.items()}


def classes() -> dict[str, Any]:
    signal = rng.normal(size=ROWS)
    y = (rng.random(ROWS) < special.expit(1.2 * signal - 3)).astype(int)
    a = sixteenths(signal + 0.3 * rng.normal(size=ROWS) - 3)
    b = sixteenths(signal + 1.5 * rng.normal(size=ROWS) - 3)
    named: dict[str, Metric] = {
        "roc_auc": metrics.roc_auc_score,
        "average_precision": metrics.average_precision_score,
        "balanced_accuracy": lambda y, z: metrics.balanced_accuracy_score(y, z > 0),
        "log_loss": lambda y, z: metrics.log_loss(y, special.expit(z)),
        "accuracy": lambda y, z: metrics.accuracy_score(y, z > 0),
    }
    # The AUC at which a one-sided Mann-Whitney test gives 0.05, from its p for a random order.
    order = rng.permutation(ROWS)
    test = stats.mannwhitneyu(order[y == 1], order[y == 0], False, "greater", method="asymptotic")
    excess = metrics.roc_auc_score(y, order) - 0.5
    right = [1.0 * ((z > 0) == y) for z in (b, a)]
    return {
        "rows": np.column_stack([a, b, y]).ravel(),
        "metrics": {name: compared(metric, y, a, b) for name, metric in named.items()},
        "paired": {"accuracy": stats.ttest_rel(*right).confidence_interval()},
        "lucky": 0.5 + excess * stats.norm.isf(0.05) / stats.norm.isf(test.pvalue),
        "cuts": cuts(y, special.expit(a)),
    }


def values() -> dict[str, Any]:
    y = sixteenths(3 * rng.normal(size=ROWS // 5))
    a, b = (sixteenths(y + scale * rng.normal(size=len(y))) for scale in (1, 1.5))
    named: dict[str, Metric] = {
        "rmse": metrics.root_mean_squared_error,
        "mae": metrics.mean_absolute_error,
        "r2": metrics.r2_score,
        "quantile_loss": metrics.mean_pinball_loss,
    }
    return {
        "rows": np.column_stack([a, b, y]).ravel(),
        "metrics": {name: compared(metric, y, a, b) for name, metric in named.items()},
        "paired": {"mae": stats.ttest_rel(abs(y - b), abs(y - a)).confidence_interval()},
        "constant": metrics.mean_pinball_loss(y, np.full(len(y), np.median(y))),
    }


if __name__ == "__main__":
    cases = {"classes": classes(), "values": values()}
    text = json.dumps(cases, default=lambda a: a.tolist(), separators=(",", ":"))
    Path(__file__).with_suffix(".json").write_text(text + "\n")
