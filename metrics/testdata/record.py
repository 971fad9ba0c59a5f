"""Record scikit-learn's answers in sklearn.json, beside this script."""

import json
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from sklearn import metrics
from sklearn.calibration import calibration_curve

Case = dict[str, Any]
rng = np.random.default_rng(0)
DIGITS = (0, 3, 17)  # 17 shows the last bit of every average
BINS = 10


def labels_case(name: str, truth: Any, predicted: Any, names: list[str]) -> Case:
    shown = [names[i] for i in np.union1d(truth, predicted)]
    return {
        "name": name,
        "truth": truth,
        "predicted": predicted,
        "names": names,
        "reports": reports(truth, predicted, shown),
        "confusion": metrics.confusion_matrix(truth, predicted),
        "accuracy": metrics.accuracy_score(truth, predicted),
        "balanced": metrics.balanced_accuracy_score(truth, predicted),
    }


def reports(truth: Any, predicted: Any, names: list[str]) -> dict[int, str]:
    return {
        d: metrics.classification_report(truth, predicted, target_names=names, digits=d)
        for d in DIGITS
    }


def labels() -> Iterator[Case]:
    abc = ["a", "b", "c", "d"]
    yield labels_case("one row", [0], [0], abc)
    yield labels_case("one class", [1, 1, 1], [1, 1, 1], abc)
    yield labels_case("all wrong", [0, 1, 1], [1, 0, 2], abc)
    yield labels_case("never predicted", [0, 1, 3, 3], [0, 0, 3, 3], abc)
    yield labels_case("only predicted", [0, 0, 1, 1], [0, 2, 1, 1], abc)
    wide = ["Adélie Penguin (Pygoscelis adeliae)", "猫", ""]
    yield labels_case("wide names", [0, 1, 2, 2], [0, 1, 2, 1], wide)
    for classes, rows in ((2, 16), (7, 40), (8, 64), (27, 150)):
        truth = rng.integers(classes, size=rows)
        predicted = np.where(rng.random(rows) < 0.6, truth, rng.permutation(truth))
        names = [str(i) for i in range(classes)]
        yield labels_case(f"{classes} classes", truth, predicted, names)


def multilabel() -> Iterator[Case]:
    some = rng.random((5, 3)) < 0.5
    cases = {
        "random": (rng.random((300, 3)) < 0.5, rng.random((300, 3)) < 0.5),
        "sparse": (rng.random((6, 9)) < 0.2, rng.random((6, 9)) < 0.2),
        "all right": (some, some),
        "all wrong": (some, ~some),
        "nothing true": (some & False, some),
        "nothing at all": (some & False, some & False),
    }
    for name, (truth, predicted) in cases.items():
        names = [f"tag {i}" for i in range(truth.shape[1])]
        yield {
            "name": name,
            "truth": truth.ravel().astype(int),
            "predicted": predicted.ravel().astype(int),
            "names": names,
            "reports": reports(truth, predicted, names),
            "accuracy": metrics.accuracy_score(truth, predicted),
        }


def calibration(hit: Any, p: Any) -> Case:
    observed, predicted = calibration_curve(hit, p, n_bins=BINS, pos_label=True)
    bins = np.searchsorted(np.linspace(0, 1, BINS + 1)[1:-1], p)
    rows = np.unique(bins, return_counts=True)[1]
    error = np.average(np.abs(observed - predicted), weights=rows)
    return {"observed": observed, "stated": predicted, "calibrationError": error}


def probabilities_case(name: str, truth: Any, p: Any) -> Case:
    truth, p = np.array(truth), np.array(p, dtype=float)
    columns = 1 if p.ndim == 1 else p.shape[1]
    classes = list(range(max(columns, 2)))
    case = {
        "name": name,
        "truth": truth,
        "probabilities": p.ravel(),
        "columns": columns,
        "logLoss": metrics.log_loss(truth, p, labels=classes),
        "logLoss32": metrics.log_loss(truth, p.astype(np.float32), labels=classes),
        "topK": [metrics.top_k_accuracy_score(truth, p, k=k, labels=classes) for k in (1, 2, 3)],
    }
    if columns > 1:
        onehot = np.eye(columns)[truth]
        auc = metrics.roc_auc_score(truth, p, multi_class="ovr", labels=classes)
        return case | {
            "auc": auc,
            "averagePrecision": metrics.average_precision_score(onehot, p),
            "crossEntropy": metrics.log_loss(onehot.ravel(), p.ravel()),
            **calibration(p.argmax(axis=1) == truth, p.max(axis=1)),
        }
    return case | {
        "auc": metrics.roc_auc_score(truth, p),
        "averagePrecision": metrics.average_precision_score(truth, p),
        "crossEntropy": case["logLoss"],
        "roc": metrics.roc_curve(truth, p),
        "precisionRecall": metrics.precision_recall_curve(truth, p),
        **calibration(truth == 1, p),
    }


def probabilities() -> Iterator[Case]:
    yield probabilities_case("one row", [1], [0.7])
    yield probabilities_case("only positives", [1, 1, 1], [0.2, 0.5, 0.9])
    yield probabilities_case("only negatives", [0, 0, 0], [0.2, 0.5, 0.9])
    yield probabilities_case("all tied", [0, 1, 0, 0], [0.5] * 4)
    yield probabilities_case("certain", [0, 1, 0, 1], [0, 0, 1, 1])
    for name, places in (("distinct", 4), ("ties on bin edges", 1)):
        p = rng.random(60).round(places)
        yield probabilities_case(name, (rng.random(60) < p).astype(int), p)
    tied = rng.multinomial(8, [0.25] * 4, size=40) / 8
    yield probabilities_case("four classes, ties", rng.integers(4, size=40), tied)
    yield probabilities_case("a class absent", rng.integers(3, size=40), tied)


def regression() -> Iterator[Case]:
    y = rng.normal(size=(20, 3)).round(3) * [1, 10, 100]
    near = y + rng.normal(size=y.shape).round(3)
    constant = np.column_stack([y[:, 0], np.full(20, 2.0)])
    cases = {
        "one target": (y[:, :1], near[:, :1]),
        "three targets": (y, near),
        "far from zero": (y + 1e9, near + 1e9),
        "worse than the mean": (y, -y),
        "constant, exact": (constant, constant),
        "constant, missed": (constant, constant + 0.5),
        "one row": (y[:1], near[:1]),
    }
    for name, (truth, predicted) in cases.items():
        yield {
            "name": name,
            "truth": truth.ravel(),
            "predicted": predicted.ravel(),
            "columns": truth.shape[1],
            "rmse": metrics.root_mean_squared_error(truth, predicted),
            "mae": metrics.mean_absolute_error(truth, predicted),
            "r2": metrics.r2_score(truth, predicted),
            "norm": np.linalg.norm(truth - predicted),
        }


def encode(case: Case) -> str:
    """One line of JSON, which has no NaN or infinity: those become strings."""
    text = json.dumps(case, default=lambda a: a.tolist(), separators=(",", ":"))
    return text.replace("NaN", '"NaN"').replace("Infinity", '"Inf"')


def main() -> None:
    warnings.simplefilter("ignore")  # the corner cases all warn
    groups = [
        f'"{group.__name__}":[\n' + ",\n".join(map(encode, group())) + "\n]"
        for group in (labels, multilabel, probabilities, regression)
    ]
    path = Path(__file__).with_name("sklearn.json")
    path.write_text("{" + ",\n".join(groups) + "}\n")


if __name__ == "__main__":
    main()
