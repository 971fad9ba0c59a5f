"""Time PyTorch's sparse EmbeddingBag on the work of BenchmarkSparseStep.

python embeddingbag.py INPUTS WIDTH BATCH adam|sgd THREADS

On Linux, set MALLOC_MMAP_THRESHOLD_ and MALLOC_TRIM_THRESHOLD_ to 1073741824: PyTorch is
faster when its temporaries stay mapped.
"""

import sys
import time

import torch
from torch.nn import functional

ROWS, ENTRIES, CLASSES, EPOCHS = 40_000, 40, 2, 4


def best_step_seconds(inputs: int, width: int, batch: int, optimizer: str) -> float:
    indices, values = torch.randint(inputs, (ROWS, ENTRIES)), torch.randn(ROWS, ENTRIES)
    labels = torch.randint(CLASSES, (ROWS,))
    bag = torch.nn.EmbeddingBag(inputs, width, mode="sum", sparse=True)
    torch.nn.init.normal_(bag.weight, std=0.6 / inputs**0.5)
    bias, last = torch.zeros(width, requires_grad=True), torch.nn.Linear(width, CLASSES)
    rest = [bias, *last.parameters()]
    optimizers = [torch.optim.SGD([bag.weight, *rest], 0.004)]
    if optimizer == "adam":
        optimizers = [torch.optim.SparseAdam([bag.weight]), torch.optim.Adam(rest, fused=True)]
    steps, times = ROWS // batch, []
    for _ in range(EPOCHS):
        batches = torch.randperm(ROWS)[: steps * batch].split(batch)
        start = time.perf_counter()
        for rows in batches:
            hidden = torch.relu(bag(indices[rows], per_sample_weights=values[rows]) + bias)
            functional.cross_entropy(last(hidden), labels[rows]).backward()
            for each in optimizers:
                each.step()
                each.zero_grad()
        times.append((time.perf_counter() - start) / steps)
    return min(times)


def main() -> None:
    inputs, width, batch, optimizer, threads = sys.argv[1:]
    torch.set_num_threads(int(threads))
    seconds = best_step_seconds(int(inputs), int(width), int(batch), optimizer)
    print(f"PyTorch {torch.__version__}: {seconds * 1e6:.0f} µs/step")


if __name__ == "__main__":
    main()
