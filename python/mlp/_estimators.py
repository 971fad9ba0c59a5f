"""The classifier and the regressor."""

import ast
import contextlib
import re
import unicodedata
from typing import Any

import numpy as np
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d

from ._base import BaseMLP, Targets, new_frame
from ._files import Array, number_column, text_column


class MLPClassifier(ClassifierMixin, BaseMLP):  # type: ignore[misc]
    """A multilayer perceptron for classes, or for a matrix of labels.

    With no arguments it trains mlp's default recipe, which needs no scaling or encoding before it.
    With any of scikit-learn's, but for random_state, verbose and warm_start, it trains
    scikit-learn's network, and the others have their usual defaults.

    preset="auto" puts those arguments on top of the default recipe instead. effort multiplies
    that recipe's work. options are further flags of mlp train, as in {"class-weight": "balanced"}.
    """

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        tags.target_tags.multi_output = False
        return tags

    def _encode_targets(self, y: Array, names: list[str], is_warm: bool) -> Targets:
        check_classification_targets(y)
        self._label_type = y.dtype if y.ndim == 2 and y.shape[1] > 1 else None
        if self._label_type is not None:
            self.classes_, self._names = np.arange(len(names)), names
            return "multilabel", [number_column(*pair) for pair in zip(names, y.T * 1, strict=True)]
        y = column_or_1d(y, warn=True)
        if not is_warm:
            self.classes_ = np.unique(y)
            self._names = class_names(self.classes_.tolist())
        elif len(new := np.setdiff1d(y, self.classes_)):
            raise ValueError(f"y has the new classes {new.tolist()}; fit with warm_start=False")
        codes = np.searchsorted(self.classes_, y)
        return "classify", [text_column(names[0], (self._names[code] for code in codes))]

    def _adopt(self, about: dict[str, Any]) -> None:
        if about["task"] == "regress":
            raise ValueError("the model is a regression; load it with MLPRegressor.load")
        self._label_type, self._names = None, about["classes"]
        if about["task"] == "multilabel":
            self._label_type, self.classes_ = np.dtype(int), np.arange(len(self._names))
        else:
            self.classes_, order = np.unique(class_values(self._names), return_index=True)
            self._names = [self._names[i] for i in order]

    def _decode(self, cells: Array) -> Array:
        if self._label_type is not None:
            found = [[f";{name};" in f";{cell};" for name in self._names] for cell in cells[:, 0]]
            return np.array(found, dtype=self._label_type)
        codes = {name: code for code, name in enumerate(self._names)}
        return self.classes_[[codes[name] for name in cells[:, 0]]]

    def _name_of(self, output: Any) -> str:
        return str(dict(zip(self.classes_.tolist(), self._names, strict=True)).get(output, output))

    def predict_proba(self, X: Any) -> Array:
        header, cells = self._answer("predict", X, "--proba")
        place = {name: at for at, name in enumerate(header)}
        return cells[:, [place[f"p_{name}"] for name in self._names]].astype(float)

    def predict_log_proba(self, X: Any) -> Array:
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X))


class MLPRegressor(RegressorMixin, BaseMLP):  # type: ignore[misc]
    """A multilayer perceptron for one number or several. Its arguments are MLPClassifier's."""

    def _encode_targets(self, y: Array, names: list[str], is_warm: bool) -> Targets:
        self.n_outputs_ = len(names)
        values = y.astype(float).reshape(len(y), -1)
        return "regress", [number_column(*pair) for pair in zip(names, values.T, strict=True)]

    def _adopt(self, about: dict[str, Any]) -> None:
        if about["task"] != "regress":
            raise ValueError("the model is a classifier; load it with MLPClassifier.load")
        self.n_outputs_ = about["widths"][-1]

    def _decode(self, cells: Array) -> Array:
        values = cells[:, : self.n_outputs_].astype(float)
        return values[:, 0] if self.n_outputs_ == 1 else values

    def predict_interval(self, X: Any, level: float = 0.9) -> Any:
        """Return a frame of prediction, lower and upper. That share of true values lies between."""
        header, cells = self._answer("predict", X, f"--interval={level}")
        return new_frame(X, header, cells.astype(float))


def class_names(classes: list[Any]) -> list[str]:
    """Name the classes as they print, or in quotes if they would not come back from a file so."""
    names = [str(int(c) if isinstance(c, float) else c) for c in classes]
    if all(isinstance(c, int | float) for c in classes):
        return names
    is_plain = all(map(stays_as_it_is, names)) and class_values(names).tolist() == names
    return names if is_plain else [ascii(name) for name in names]


def stays_as_it_is(name: str) -> bool:
    is_tidy = name.isprintable() and name == unicodedata.normalize("NFC", name.strip())
    return is_tidy and not re.fullmatch(r"|-?\d*\.0+", name)


def class_values(names: list[str]) -> Array:
    """Return a model file's classes as integers, bools or unquoted, if they are all spelled so."""
    with contextlib.suppress(ValueError, SyntaxError):
        if all(name[:1] in "'\"" and ascii(ast.literal_eval(name)) == name for name in names):
            return np.array([ast.literal_eval(name) for name in names])
    if all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", name) for name in names):
        return np.array(names).astype(np.int64)
    return np.array(names) == "True" if set(names) == {"False", "True"} else np.array(names)
