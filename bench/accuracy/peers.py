"""Runs one peer at its defaults on one table: a job as JSON in, its raw answers as JSON out."""

import gzip
import json
import sys
import time
import warnings
from collections.abc import Iterator
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd

ALL_FOLDS = 5

Job = dict[str, Any]
Split = tuple[Any, Any, Any, Any]  # inputs and targets to train on, then to test on


def read_idx(path: str) -> Any:
    """Returns a gzipped IDX file of bytes, with a row for each item."""
    with gzip.open(path) as file:
        raw = file.read()
    rows = int.from_bytes(raw[4:8], "big")
    return np.frombuffer(raw, np.uint8, offset=4 + 4 * raw[3]).reshape(rows, -1)


def splits(job: Job) -> Iterator[Split]:
    """Yields the folds, or the one given split, with pixels from 0 to 1."""
    if job["test"]:
        x, test_x = (read_idx(job[key]).astype(np.float32) / 255 for key in ("file", "test"))
        yield x, read_idx(job["labels"]).ravel(), test_x, read_idx(job["test_labels"]).ravel()
        return
    table = pd.read_csv(
        job["file"],
        sep=job["separator"] or ",",
        header=0 if job["header"] else None,
        na_values=job["missing"],
        skipinitialspace=True,
    )
    y = table.pop(table.columns[job["target"] - 1]).to_numpy()
    table = table.drop(columns=job["drop"] or [])
    table.columns = [f"x{i}" for i in range(table.shape[1])]  # LightGBM refuses some names
    table = table.astype(dict.fromkeys(table.select_dtypes(exclude="number"), "category"))
    for fold in range(job["folds"]):
        tested = np.arange(len(y)) % ALL_FOLDS == fold
        yield table[~tested], y[~tested], table[tested], y[tested]


def lightgbm_model(job: Job) -> Any:
    """Returns LightGBM, which takes categories and missing cells as they are."""
    import lightgbm

    kind = lightgbm.LGBMClassifier if job["task"] == "classify" else lightgbm.LGBMRegressor
    return kind(random_state=job["seed"], verbose=-1)


def catboost_model(job: Job) -> Any:
    """Returns CatBoost, which is given the categories as text."""
    import catboost
    from sklearn import pipeline, preprocessing

    def categories(x: Any) -> list[str]:
        return [] if job["test"] else list(x.select_dtypes("category"))

    def spelled(x: Any) -> Any:
        return x.assign(**{c: x[c].map(str).astype(object).fillna("") for c in categories(x)})

    kind = catboost.CatBoostClassifier if job["task"] == "classify" else catboost.CatBoostRegressor
    columns = categories(next(splits(job))[0])
    model = kind(
        random_seed=job["seed"], verbose=0, allow_writing_files=False, cat_features=columns
    )
    return pipeline.make_pipeline(
        preprocessing.FunctionTransformer(spelled if columns else None), model
    )


def sklearn_model(job: Job) -> Any:
    """Returns scikit-learn's MLP, with imputation, scaling and one-hot columns in front."""
    from sklearn import compose, exceptions, impute, neural_network, pipeline, preprocessing

    warnings.simplefilter("ignore", exceptions.ConvergenceWarning)
    if job["task"] == "classify":
        network = neural_network.MLPClassifier(random_state=job["seed"])
    else:
        network = compose.TransformedTargetRegressor(
            neural_network.MLPRegressor(random_state=job["seed"]),
            transformer=preprocessing.StandardScaler(),
        )
    if job["test"]:
        return network
    numbers = pipeline.make_pipeline(
        impute.SimpleImputer(strategy="median"), preprocessing.StandardScaler()
    )
    categories = preprocessing.OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    columns = compose.make_column_transformer(
        (numbers, compose.make_column_selector(dtype_include="number")),
        (categories, compose.make_column_selector(dtype_exclude="number")),
    )
    return pipeline.make_pipeline(columns, network)


def main() -> None:
    """Answers the job on standard input."""
    job = json.load(sys.stdin)
    package, make = {
        "catboost": ("catboost", catboost_model),
        "lightgbm": ("lightgbm", lightgbm_model),
        "sklearn": ("scikit-learn", sklearn_model),
    }[job["learner"]]
    fits = []
    for x, y, test_x, truth in splits(job):
        model = make(job)
        start = time.process_time()
        model.fit(x, y)
        if job["task"] == "classify":
            index = {label: i for i, label in enumerate(model.classes_)}
            answers = [index[label] for label in truth]
            predicted = model.predict_proba(test_x)
        else:
            answers, predicted = truth.tolist(), model.predict(test_x)
        seconds = time.process_time() - start
        fits.append({"truth": answers, "predicted": predicted.ravel().tolist(), "seconds": seconds})
    json.dump({"version": f"{package} {version(package)}", "fits": fits}, sys.stdout)


if __name__ == "__main__":
    main()
