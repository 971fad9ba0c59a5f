"""Record PyTorch's sparse EmbeddingBag in a network, in float64, for sparse_test.go.

Run in this folder: python embeddingbag.py > embeddingbag.json
"""

import json
import math
from itertools import accumulate
from typing import Any

import torch
from torch.nn import functional

Tensor = Any

DENSE, SPARSE, HIDDEN, CLASSES = 2, 7, 3, 3
RATE, BETAS, EPSILON = 0.05, (0.9, 0.99), 1e-3
# Input 6 is never listed. One row lists an input twice, and one lists none.
INDICES = [[0, 3], [1], [4, 0, 4], [], [5, 2, 0], [3]]
LABELS = [0, 2, 1, 1, 0, 2]
BATCHES = [[0, 1], [2, 3], [3], [4, 5, 0], [1, 2], [5], [0, 2, 4]]


def draw(*shape: int) -> Tensor:
    """Return normal values in 64ths, which are short to write and exact in float32."""
    return (torch.randn(shape) * 48).round() / 64


torch.manual_seed(0)
torch.set_default_dtype(torch.float64)
INPUTS, VALUES = draw(len(INDICES), DENSE), [draw(len(row)) for row in INDICES]
# In the order of the engine's flat parameters.
SHAPES = [(DENSE, HIDDEN), (SPARSE, HIDDEN), (HIDDEN,), (HIDDEN, CLASSES), (CLASSES,)]
START = [draw(*shape) for shape in SHAPES]


def flat(tensors: list[Tensor]) -> list[float]:
    return [float(f"{x:.9g}") for t in tensors for x in t.ravel().tolist()]


def record(*, adam: bool) -> dict[str, Any]:
    w1, table, b1, w2, b2 = (p.clone().requires_grad_() for p in START)
    bag = torch.nn.EmbeddingBag.from_pretrained(table, freeze=False, mode="sum", sparse=True)
    rest = [w1, b1, w2, b2]
    optimizers = [torch.optim.SGD([bag.weight], RATE), torch.optim.SGD(rest, RATE)]
    if adam:
        optimizers = [
            torch.optim.SparseAdam([bag.weight], RATE, BETAS),
            torch.optim.Adam(rest, RATE, BETAS, EPSILON),
        ]
    losses = []
    for number, rows in enumerate(BATCHES, 1):
        # SparseAdam adds epsilon to the root of v before correcting its bias, and Adam after.
        optimizers[0].param_groups[0]["eps"] = EPSILON * math.sqrt(1 - BETAS[1] ** number)
        indices = torch.tensor([i for row in rows for i in INDICES[row]], dtype=torch.long)
        offsets = torch.tensor([0, *accumulate(len(INDICES[row]) for row in rows[:-1])])
        sums = bag(indices, offsets, torch.cat([VALUES[row] for row in rows]))
        logits = torch.tanh(sums + INPUTS[rows] @ w1 + b1) @ w2 + b2
        loss = functional.cross_entropy(logits, torch.tensor(LABELS)[rows])
        loss.backward()
        for optimizer in optimizers:
            optimizer.step()
            optimizer.zero_grad()
        losses.append(loss.detach() * len(rows))
    optimizer_fields = {"beta1": BETAS[0], "beta2": BETAS[1], "epsilon": EPSILON} if adam else {}
    return {
        "optimizer": {"adam": adam, **optimizer_fields},
        "losses": flat(losses),
        "params": flat([w1, bag.weight, b1, w2, b2]),
    }


def main() -> None:
    sparse = {
        "starts": [0, *accumulate(map(len, INDICES))],
        "indices": [i for row in INDICES for i in row],
        "values": flat(VALUES),
    }
    layers = [
        {"inputs": DENSE + SPARSE, "outputs": HIDDEN, "bias": True, "activation": "tanh"},
        {"inputs": HIDDEN, "outputs": CLASSES, "bias": True, "activation": "identity"},
    ]
    fields = {
        "torch": torch.__version__,
        "network": {"layers": layers, "sparseInputs": SPARSE},
        "rows": {"inputs": flat([INPUTS]), "sparse": sparse, "labels": LABELS},
        "start": flat(START),
        "rate": RATE,
        "batches": BATCHES,
        "cases": [record(adam=False), record(adam=True)],
    }
    lines = ",\n".join(f'"{name}": {json.dumps(value)}' for name, value in fields.items())
    print(f"{{\n{lines}\n}}")


if __name__ == "__main__":
    main()
