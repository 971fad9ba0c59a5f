"""JAX on a GPU, in TF32. XLA replays the body of the scan as a CUDA graph."""

import os

import jax
from job import Job, Work
from with_jax import trainer

# The card is shared with the other sides. JAX reads this when it first uses a device.
os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
jax.config.update("jax_platforms", "cuda")  # an error without one, not the CPU
jax.config.update("jax_default_matmul_precision", "tensorfloat32")


def about() -> str:
    return f"{jax.__version__} on {jax.devices()[0].device_kind}"


def forms(job: Job) -> dict[str, Work]:
    return {
        f"rows gathered each {'epoch' if first else 'step'}, unrolled {unroll}×": trainer(
            job, gather_first=first, unroll=unroll
        )
        for first in (False, True)
        for unroll in (1, 8)
    }
