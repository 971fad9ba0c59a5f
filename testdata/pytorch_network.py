"""Record five steps of PyTorch on given output gradients, in float64, for network_test.go.

Run in this folder: python pytorch_network.py > pytorch_network.json
"""

import json

import torch
from pytorch import ACTIVATIONS, INPUTS, LAYERS, OPTIMIZERS, Config, Tensor, draw, optimizer

GRADIENTS = [draw(len(INPUTS), len(LAYERS[-1][1]), scale=0.25) for _ in range(5)]


def short(values: Tensor) -> list[float]:
    return [float(f"{x:.7g}") for x in values.ravel().tolist()]


def record(c: Config) -> Config:
    weights = [w.clone().requires_grad_() for w, _ in LAYERS]
    biases = [b.clone().requires_grad_() for _, b in LAYERS]
    descent = optimizer(c, weights, biases)

    def outputs_by_layer() -> list[Tensor]:
        values = [INPUTS]
        for w, b in zip(weights[:-1], biases, strict=False):
            values.append(ACTIVATIONS[c["activation"]](values[-1] @ w + b))
        return [*values[1:], values[-1] @ weights[-1] + biases[-1]]

    for step, gradient in enumerate(GRADIENTS):
        for group in descent.param_groups:
            group["lr"] = c["rate"] / (1 + step)
        descent.zero_grad()
        outputs_by_layer()[-1].backward(gradient)
        descent.step()
    return {"config": c, "outputs": [short(values) for values in outputs_by_layer()]}


def main() -> None:
    activations = ("relu", "tanh", "gelu", "relu", "silu")
    cases = [
        record(settings | {"activation": f})
        for settings, f in zip(OPTIMIZERS.values(), activations, strict=True)
    ]
    shared = {
        "torch": torch.__version__,
        "inputs": short(INPUTS),
        "layers": [{"weights": w.tolist(), "biases": b.tolist()} for w, b in LAYERS],
        "gradients": [short(gradient) for gradient in GRADIENTS],
    }
    lines = ",\n".join(json.dumps(case) for case in cases)
    print(f'{json.dumps(shared)[:-1]}, "cases": [\n{lines}\n]}}')


if __name__ == "__main__":
    main()
