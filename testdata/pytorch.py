"""Record ten epochs of PyTorch, in float64, for pytorch_test.go.

Run in this folder: python pytorch.py > pytorch.json
"""

import json
from itertools import pairwise
from typing import Any

import torch
from torch.nn import functional

Tensor = Any
Config = dict[str, Any]  # an mlp.Config as JSON

ROWS, EPOCHS, WIDTHS = 13, 10, (3, 5, 4, 3)
ACTIVATIONS = {
    "identity": lambda z: z,
    "sigmoid": torch.sigmoid,
    "tanh": torch.tanh,
    "relu": functional.relu,
    "leaky-relu": functional.leaky_relu,
    "elu": functional.elu,
    "selu": functional.selu,
    "gelu": functional.gelu,
    "silu": functional.silu,
    "mish": functional.mish,
}
OPTIMIZERS: dict[str, Config] = {
    "sgd": {"optimizer": "sgd", "rate": 0.05},
    "momentum": {"optimizer": "sgd", "rate": 0.02, "momentum": 0.8},
    "nesterov": {"optimizer": "nesterov", "rate": 0.02, "momentum": 0.9},
    "adam": {"optimizer": "adam", "rate": 0.02},
    "adamw": {"optimizer": "adamw", "rate": 0.02, "weight_decay": 0.3},
}
# Each loss with the targets that it is tried on.
LOSSES = [
    ("softmax", "classes"),
    ("sigmoid", "classes"),
    ("sigmoid", "binary"),
    ("sigmoid", "labels"),
    ("squared", "classes"),
    ("squared", "values"),
    ("huber", "values"),
    ("poisson", "counts"),
]


def draw(*shape: int, scale: float = 1) -> Tensor:
    """Return normal values in 64ths, which are short to write and exact in float32."""
    return (torch.randn(shape) * scale * 64).round() / 64


torch.manual_seed(0)
torch.set_default_dtype(torch.float64)
INPUTS, ROW_WEIGHTS = draw(ROWS, WIDTHS[0]), draw(ROWS).abs()
LAYERS = [(draw(n, m, scale=0.5), draw(m, scale=0.5)) for n, m in pairwise(WIDTHS)]
TARGETS = {
    "classes": torch.tensor([0, 1, 2, 0, 0, 1, 0, 2, 0, 1, 0, 0, 1]).double()[:, None],
    "binary": (draw(ROWS, 1) > 0).double(),
    "labels": (draw(ROWS, 3) > 0).double(),
    "values": draw(ROWS, 2, scale=2),
    "counts": draw(ROWS, 2, scale=2).abs().round(),
}


def row_losses(c: Config, z: Tensor, t: Tensor) -> Tensor:
    smoothing = c.get("label_smoothing", 0)
    match c["loss"]:
        case "softmax":
            return functional.cross_entropy(z, t, label_smoothing=smoothing, reduction="none")
        case "sigmoid":
            t = t * (1 - smoothing) + smoothing / 2
            each = functional.binary_cross_entropy_with_logits(z, t, reduction="none")
        case "squared":
            each = functional.mse_loss(z, t, reduction="none")
        case "huber":
            each = functional.huber_loss(z, t, reduction="none", delta=c.get("huber_delta", 1))
        case _:
            each = functional.poisson_nll_loss(z, t, reduction="none")
    return each.sum(1)


def row_weights(c: Config, *, weighted: bool) -> Tensor:
    weights = ROW_WEIGHTS.clone() if weighted else torch.ones(ROWS)
    classes = TARGETS["classes"].long().ravel()
    if c.get("balance_classes"):
        weights *= (ROWS / (3 * classes.bincount().double()))[classes]
    for name, weight in c.get("class_weights", {}).items():
        weights[classes == int(name)] *= weight
    return weights if c.get("sum_loss") else weights / weights.mean()


def optimizer(c: Config, weights: list[Tensor], biases: list[Tensor]) -> Any:
    groups = [{"params": weights, "weight_decay": c.get("weight_decay", 0)}]
    groups.append({"params": biases, "weight_decay": 0})
    if c["optimizer"] in ("sgd", "nesterov"):
        nesterov = c["optimizer"] == "nesterov"
        return torch.optim.SGD(groups, c["rate"], c.get("momentum", 0), nesterov=nesterov)
    kind = torch.optim.AdamW if c["optimizer"] == "adamw" else torch.optim.Adam
    return kind(groups, c["rate"], (c.get("momentum", 0.9), c.get("beta2", 0.999)))


def record(name: str, targets: str, c: Config, *, weighted: bool = False) -> Config:
    c = {"loss": "softmax", "activation": "tanh", **c}
    t = TARGETS[targets]
    if targets == "classes":
        t = functional.one_hot(t.long().ravel()).double()
    weights, biases = [w.clone() for w, _ in LAYERS], [b.clone() for _, b in LAYERS]
    weights[-1], biases[-1] = weights[-1][:, : t.shape[1]].clone(), biases[-1][: t.shape[1]].clone()
    for p in weights + biases:
        p.requires_grad_()
    descent, share = optimizer(c, weights, biases), row_weights(c, weighted=weighted)
    scale = ROWS if c.get("sum_loss") else 1

    def total(rows: Tensor) -> Tensor:
        h = INPUTS[rows]
        for w, b in zip(weights[:-1], biases, strict=False):
            h = ACTIVATIONS[c["activation"]](h @ w + b)
        return (share[rows] * row_losses(c, h @ weights[-1] + biases[-1], t[rows])).sum()

    def penalty() -> Tensor:
        return c.get("l2", 0) / (2 * ROWS) * sum(w.square().sum() for w in weights)

    losses = []
    for _ in range(EPOCHS):
        loss = penalty().item()
        for rows in torch.arange(ROWS).split(c.get("batch", ROWS)):
            value = total(rows)
            descent.zero_grad()
            (scale * (value / len(rows) + penalty())).backward()
            descent.step()
            loss += value.item() / ROWS
        losses.append(scale * loss)
    losses.append(scale * (total(torch.arange(ROWS)) / ROWS + penalty()).item())
    case = {"name": name, "targets": targets, "outputs": t.shape[1], "weighted": weighted}
    return case | {"config": c, "losses": [float(f"{loss:.9g}") for loss in losses]}


def main() -> None:
    adam, sgd = OPTIMIZERS["adam"], OPTIMIZERS["sgd"]
    cases = [
        record(f"{loss} on {targets} by {name}", targets, {"loss": loss} | settings)
        for loss, targets in LOSSES
        for name, settings in OPTIMIZERS.items()
    ]
    cases += [record(f, "classes", sgd | {"activation": f}) for f in ACTIVATIONS]
    cases += [
        record("L2 by SGD", "classes", sgd | {"l2": 3}),
        record("L2 by Adam", "classes", adam | {"l2": 3}),
        record("L2 on a sum", "classes", sgd | {"l2": 3, "sum_loss": True, "rate": 0.01}),
        record("smoothed softmax", "classes", sgd | {"label_smoothing": 0.2}),
        record("smoothed sigmoid", "binary", sgd | {"loss": "sigmoid", "label_smoothing": 0.2}),
        record("narrow Huber", "values", sgd | {"loss": "huber", "huber_delta": 0.25}),
        record("other betas", "classes", adam | {"momentum": 0.5, "beta2": 0.9}),
        record("uneven batches", "classes", adam | {"batch": 5, "l2": 1}),
        record("balanced classes", "classes", sgd | {"balance_classes": True}),
        record("class weights", "classes", sgd | {"class_weights": {"0": 0.5, "2": 4}}),
        record("row weights", "values", sgd | {"loss": "squared"}, weighted=True),
        record("weighted sum", "classes", adam | {"sum_loss": True}, weighted=True),
        record("all weights", "classes", sgd | {"balance_classes": True}, weighted=True),
    ]
    shared = {
        "torch": torch.__version__,
        "inputs": INPUTS.ravel().tolist(),
        "weights": ROW_WEIGHTS.tolist(),
        "layers": [{"weights": w.tolist(), "biases": b.tolist()} for w, b in LAYERS],
        "targets": {name: t.ravel().tolist() for name, t in TARGETS.items()},
    }
    lines = ",\n".join(json.dumps(case) for case in cases)
    print(f'{json.dumps(shared)[:-1]}, "cases": [\n{lines}\n]}}')


if __name__ == "__main__":
    main()
