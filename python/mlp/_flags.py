"""From an estimator's parameters to the flags of mlp train."""

import math
import numbers
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

# scikit-learn's defaults, for the parameters that say what network is trained and how.
DEFAULTS: dict[str, Any] = {
    "hidden_layer_sizes": (100,),
    "activation": "relu",
    "solver": "adam",
    "alpha": 1e-4,
    "batch_size": "auto",
    "learning_rate": "constant",
    "learning_rate_init": 1e-3,
    "max_iter": 200,
    "shuffle": True,
    "tol": 0,
    "momentum": 0.9,
    "nesterovs_momentum": True,
    "early_stopping": False,
    "validation_fraction": 0.1,
    "beta_1": 0.9,
    "beta_2": 0.999,
    "n_iter_no_change": 10,
}


def train_flags(params: dict[str, Any], rows: int, loss_ratio: float) -> list[str]:
    """loss_ratio is the command's loss over scikit-learn's, for the same errors."""
    given = {name: params[name] for name in DEFAULTS if params[name] is not None}
    refuse_what_is_lacking(DEFAULTS | given, given)
    preset = params["preset"] or ("plain" if given else "auto")
    settings = DEFAULTS | given if preset == "plain" else given
    flags = {"preset": preset, "effort": params["effort"], "seed": seed(params["random_state"])}
    flags |= network_flags(settings) | solver_flags(settings, rows, loss_ratio)
    flags |= {flag: flag_values(flag, value) for flag, value in (params["options"] or {}).items()}
    return [
        f"--{flag}={str(value).lower() if isinstance(value, bool) else value}"
        for flag, values in flags.items()
        for value in (values if isinstance(values, list) else [values])
        if value is not None
    ]


def flag_values(flag: str, value: Any) -> Any:
    """A sequence repeats its flag, except for the layers' sizes, which are one value."""
    if not isinstance(value, list | tuple | np.ndarray):
        return value
    return hidden_flag(value) if flag == "hidden" else list(value)


def hidden_flag(sizes: Any) -> str:
    return ",".join(map(str, np.ravel(sizes))) or "none"


def refuse_what_is_lacking(settings: dict[str, Any], given: dict[str, Any]) -> None:
    plateau = "mlp does not stop when the training loss levels off; pass early_stopping=True"
    if settings["solver"] not in ("adam", "sgd", "lbfgs"):
        raise ValueError(f"solver is {settings['solver']!r}; the choices are adam, sgd and lbfgs")
    if settings["tol"]:
        raise ValueError(f"tol must be 0 or left out: {plateau}")
    if "n_iter_no_change" in given and not (settings["early_stopping"] or "tol" in given):
        raise ValueError(f"n_iter_no_change would do nothing: {plateau}")
    if settings["solver"] == "sgd" and settings["learning_rate"] != "constant":
        raise ValueError('learning_rate must be "constant"; try options={"schedule": "cosine"}')


def seed(random_state: Any) -> int | None:
    if random_state is None or isinstance(random_state, numbers.Integral):
        return None if random_state is None else int(random_state)
    return int(check_random_state(random_state).randint(2**31))


def network_flags(settings: dict[str, Any]) -> dict[str, Any]:
    flags = {"activation": settings.get("activation"), "epochs": settings.get("max_iter")}
    if flags["activation"] == "logistic":
        flags["activation"] = "sigmoid"
    if "hidden_layer_sizes" in settings:
        flags["hidden"] = hidden_flag(settings["hidden_layer_sizes"])
    return flags


def solver_flags(settings: dict[str, Any], rows: int, loss_ratio: float) -> dict[str, Any]:
    """As in scikit-learn, a setting that the solver does not use is passed over."""
    solver, alpha = settings.get("solver"), settings.get("alpha", 0) * loss_ratio
    if solver == "lbfgs":
        return {"optimizer": solver, "l2": alpha or None}
    usual = DEFAULTS | settings
    flags = {"optimizer": solver, "lr": settings.get("learning_rate_init")}
    if usual["early_stopping"]:
        flags["holdout"] = usual["validation_fraction"]
        flags["patience"] = usual["n_iter_no_change"] + 1  # scikit-learn waits for more than that
        rows -= math.ceil(rows * usual["validation_fraction"])
    batch = 200 if usual["batch_size"] == "auto" else usual["batch_size"]
    flags["batch"] = batch if "batch_size" in settings else None
    # scikit-learn divides its penalty by the rows of a batch, and the command by all rows.
    flags["l2"] = alpha * max(1, rows / max(1, batch)) or None
    flags["in-order"] = not usual["shuffle"] or None
    if solver != "sgd":
        return flags | {"momentum": settings.get("beta_1"), "beta2": settings.get("beta_2")}
    return flags | {
        "optimizer": "nesterov" if usual["nesterovs_momentum"] else "sgd",
        "lr": usual["learning_rate_init"] / loss_ratio,
        "momentum": usual["momentum"],
    }
