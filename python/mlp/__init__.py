"""scikit-learn estimators over the mlp command."""

from ._command import MLPWarning
from ._estimators import MLPClassifier, MLPRegressor

__all__ = ["MLPClassifier", "MLPRegressor", "MLPWarning"]
