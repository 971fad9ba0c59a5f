"""PyTorch on a GPU, in TF32: fused Adam, with a whole epoch captured as one CUDA graph."""

from collections.abc import Callable

import torch
from job import RATE, Job, Work
from torch.nn import functional

DEVICE = "cuda"


def about() -> str:
    return f"{torch.__version__} on {torch.cuda.get_device_name()}"


def capture(work: Callable[[], None]) -> Callable[[], None]:
    """Return a replay of the work. It is first done once, for all that it allocates."""
    side = torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        work()
    torch.cuda.current_stream().wait_stream(side)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        work()
    replay: Callable[[], None] = graph.replay
    return replay


def forms(job: Job) -> dict[str, Work]:
    if not job.is_plain():
        return {}
    torch.set_float32_matmul_precision("high")  # TF32
    torch.manual_seed(0)
    activation = getattr(torch, job.activation + "_")  # in place
    x = torch.tensor(job.inputs(), device=DEVICE)
    y = torch.tensor(job.labels(), device=DEVICE).long()
    first = [torch.tensor(a, device=DEVICE) for w, b in job.params() for a in (w.T.copy(), b)]
    params = [p.clone().requires_grad_() for p in first]
    optimizer = torch.optim.Adam(params, lr=RATE, fused=True, capturable=True)
    order, mean = torch.arange(job.rows, device=DEVICE), torch.zeros((), device=DEVICE)

    def epoch() -> None:
        losses = []
        for h, labels in zip(x[order].split(job.batch), y[order].split(job.batch), strict=True):
            sums = functional.linear(h, *params[:2])
            for i in range(2, len(params), 2):
                sums = functional.linear(activation(sums), *params[i : i + 2])
            loss = functional.cross_entropy(sums, labels)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            losses.append(loss.detach())
        mean.copy_(torch.stack(losses).mean())

    replay = capture(epoch)
    with torch.no_grad():  # undo the epoch before the capture, in the tensors that the graph uses
        for p, start in zip(params, first, strict=True):
            p.copy_(start)
            for state in optimizer.state[p].values():
                state.zero_()

    def work(epochs: int, _alive: object = epoch) -> float:  # a graph does not hold its tensors
        for _ in range(epochs):
            torch.randperm(job.rows, out=order)
            replay()
        return float(mean)  # waits for the result

    return {"fused Adam, an epoch as a CUDA graph": work}
