"""PyTorch: fused Adam on data that is already in tensors, with no DataLoader."""

import re
from pathlib import Path

import torch
from job import RATE, Job, Work
from torch.nn import functional


def about() -> str:
    blas = re.findall(r"BLAS_INFO=(\w+)", torch.__config__.show())
    maps = Path("/proc/self/maps")
    # MKL loads one library of kernels, named for the instruction set that it chose.
    loaded = re.findall(r"libmkl_(avx\w*|mc3|def)\.", maps.read_text() if maps.exists() else "")
    return (
        f"{torch.__version__}; BLAS: {' '.join(blas + loaded[:1])}; "
        f"its own kernels: {torch.backends.cpu.get_cpu_capability()}"
    )


def forms(job: Job) -> dict[str, Work]:
    torch.set_flush_denormal(True)
    torch.set_num_threads(job.threads)
    torch.manual_seed(0)
    activation = getattr(torch, job.activation + "_")  # in place
    x, y = torch.tensor(job.inputs()), torch.tensor(job.labels()).long()
    layers = [
        (torch.tensor(w.T.copy(), requires_grad=True), torch.tensor(b, requires_grad=True))
        for w, b in job.params()
    ]
    optimizer = torch.optim.Adam([p for layer in layers for p in layer], lr=RATE, fused=True)

    def work(epochs: int) -> float:
        for _ in range(epochs):
            total = 0.0
            for rows in torch.randperm(job.rows).split(job.batch):
                h = x.index_select(0, rows)
                for layer in layers[:-1]:
                    h = activation(functional.linear(h, *layer))
                sums = functional.linear(h, *layers[-1])
                loss = functional.cross_entropy(sums, y.index_select(0, rows))
                optimizer.zero_grad()
                loss.backward()
                optimizer.step()
                total += loss.item()
        return total * job.batch / job.rows

    return {"fused Adam": work}
