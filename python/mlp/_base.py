"""What the classifier and the regressor share."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    check_is_fitted,
    validate_data,
)

from ._command import Run, new_run
from ._files import Array, Column, is_frame, number_column, read_table, write_inputs, write_table
from ._flags import train_flags

Targets = tuple[str, list[Column]]


class BaseMLP(BaseEstimator):  # type: ignore[misc]
    def __init__(
        self,
        hidden_layer_sizes: Sequence[int] | int | None = None,
        activation: str | None = None,
        *,
        solver: str | None = None,
        alpha: float | None = None,
        batch_size: int | str | None = None,
        learning_rate: str | None = None,
        learning_rate_init: float | None = None,
        max_iter: int | None = None,
        shuffle: bool | None = None,
        random_state: Any = None,
        tol: float | None = None,
        verbose: bool | None = None,
        warm_start: bool = False,
        momentum: float | None = None,
        nesterovs_momentum: bool | None = None,
        early_stopping: bool | None = None,
        validation_fraction: float | None = None,
        beta_1: float | None = None,
        beta_2: float | None = None,
        n_iter_no_change: int | None = None,
        preset: str | None = None,
        effort: float | None = None,
        options: dict[str, Any] | None = None,
    ) -> None:
        self.hidden_layer_sizes = hidden_layer_sizes
        self.activation = activation
        self.solver = solver
        self.alpha = alpha
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.learning_rate_init = learning_rate_init
        self.max_iter = max_iter
        self.shuffle = shuffle
        self.random_state = random_state
        self.tol = tol
        self.verbose = verbose
        self.warm_start = warm_start
        self.momentum = momentum
        self.nesterovs_momentum = nesterovs_momentum
        self.early_stopping = early_stopping
        self.validation_fraction = validation_fraction
        self.beta_1 = beta_1
        self.beta_2 = beta_2
        self.n_iter_no_change = n_iter_no_change
        self.preset = preset
        self.effort = effort
        self.options = options

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        tags.target_tags.multi_output = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def _encode_targets(self, y: Array, names: list[str], is_warm: bool) -> Targets:
        """Return the task and the columns of targets. A warm start keeps its classes."""
        raise NotImplementedError

    def _adopt(self, about: dict[str, Any]) -> None:
        """Take the targets from what mlp inspect says of a model, or refuse it."""
        raise NotImplementedError

    def _decode(self, cells: Array) -> Array:
        """Return the predictions that the first columns of the command's output hold."""
        raise NotImplementedError

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Train on an array, a sparse matrix or a pandas frame."""
        start = self.__dict__.pop("model_", None)  # a failed fit leaves no model of other data
        start = start if self.warm_start else None
        if y is None:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None"
            )
        X = self._checked(X, reset=start is None)
        names: list[Any] = list(map(str, y.columns)) if is_frame(y) else [getattr(y, "name", None)]
        y = check_array(y, ensure_2d=False, dtype=None, input_name="y")
        check_consistent_length(X, y)
        if not all(isinstance(name, str) for name in names):
            names = ["y"] if y.ndim == 1 else [f"y{i}" for i in range(y.shape[1])]
        task, columns = self._encode_targets(y, names, is_warm=start is not None)
        flags = ["--target=" + name.replace(",", "\\,") for name in names]
        if sample_weight is not None:
            weight = "_" + max(names, key=len)  # which no target is called
            columns.append(number_column(weight, checked_weights(sample_weight, len(y))))
            flags.append(f"--weight={weight}")
        loss_ratio = 2 if task == "regress" else 1  # scikit-learn halves a squared error
        flags += train_flags(self.get_params(), len(y), loss_ratio)
        with new_run(self.verbose) as run:
            write_inputs(run, X, None)
            write_table(run, "y", columns)
            if start:
                (run.folder / "start").write_bytes(start)
                flags.append("--init=start")
            run.call("train", "X", "--labels=y", f"--task={task}", "--output=model", *flags)
            self._take(run)
        return self

    def _checked(self, X: Any, reset: bool) -> Any:
        if is_frame(X) and all(isinstance(name, str) for name in X.columns):
            if not reset and getattr(self, "_reads_only_some", False):
                return X  # the command finds its columns among any others
            if reset or hasattr(self, "feature_names_in_"):
                return validate_data(self, X, reset=reset, skip_check_array=True)
        elif is_frame(X) and not all(dtype.kind in "biuf" for dtype in X.dtypes):
            return validate_data(self, X, reset=reset, skip_check_array=True)
        types = [np.float64, np.float32, np.uint8]
        return validate_data(
            self, X, reset=reset, dtype=types, accept_sparse="csr", ensure_all_finite="allow-nan"
        )

    def _take(self, run: Run) -> dict[str, Any]:
        about: dict[str, Any] = json.loads(run.call("inspect", "model", "--json").read_bytes())
        self.model_ = (run.folder / "model").read_bytes()
        self.loss_curve_ = about.get("history", {}).get("loss") or []
        self.n_iter_ = len(self.loss_curve_)
        self.loss_ = about.get("history", {}).get("objective")
        return about

    def _answer(self, command: str, X: Any, *flags: str) -> tuple[list[str], Array]:
        check_is_fitted(self)
        X = self._checked(X, reset=False)
        with new_run(self.verbose) as run:
            (run.folder / "model").write_bytes(self.model_)
            write_inputs(run, X, list(getattr(self, "feature_names_in_", [])))
            return read_table(run.call(command, "model", "X", "--raw", *flags))

    def predict(self, X: Any) -> Array:
        return self._decode(self._answer("predict", X)[1])

    def explain(self, X: Any, of: Any = None) -> Any:
        """Return a frame of prediction, output, base, and a Shapley value why_COL for each column.

        base plus the why_ columns is output: a value, or the log-odds of the positive or else the
        predicted class. of names another class, label or target.
        """
        header, cells = self._answer(
            "explain", X, *([] if of is None else [f"--of={self._name_of(of)}"])
        )
        first = header.index("output")
        frame = new_frame(X, header[:first], cells[:, :first])
        if (predictions := self._decode(cells)).ndim == 1:
            frame["prediction"] = predictions
        elif header[0] != "prediction":  # one for each target
            frame[header[: predictions.shape[1]]] = predictions
        return frame.assign(
            **dict(zip(header[first:], cells[:, first:].astype(float).T, strict=True))
        )

    def _name_of(self, output: Any) -> str:
        return str(output)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write an ordinary model file, as the command and the Go library read it."""
        check_is_fitted(self)
        Path(path).write_bytes(self.model_)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a model file, whatever wrote it."""
        self = cls()
        with new_run() as run:
            (run.folder / "model").write_bytes(Path(path).read_bytes())
            about = self._take(run)
        if about["kind"] != "model":
            raise ValueError(f"{path} is not an mlp model")
        self._adopt(about)
        if about["named"] and "sparse" not in about:
            self.feature_names_in_ = np.array([c["name"] for c in about["columns"]], dtype=object)
            self._reads_only_some = True
            self.n_features_in_ = len(self.feature_names_in_)
        else:
            self.n_features_in_ = (
                about["sparse"]["width"] if "sparse" in about else about["set_columns"]
            )
        return self


def checked_weights(sample_weight: Any, rows: int) -> Array:
    weights = np.asarray(sample_weight, dtype=float)
    if weights.shape not in ((), (rows,)):
        raise ValueError(f"sample_weight has the shape {weights.shape}, but there are {rows} rows")
    if not weights.any():
        raise ValueError("sample_weight is zero for every row")
    return np.broadcast_to(weights, rows)


def new_frame(X: Any, names: list[str], cells: Array) -> Any:
    """Return a frame with the index of X, if that has one."""
    import pandas  # only frames need it

    return pandas.DataFrame(cells, columns=names, index=X.index if is_frame(X) else None)
