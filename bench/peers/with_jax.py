"""JAX: a whole epoch under one jit, as a lax.scan over donated buffers.

The order of the rows is drawn by NumPy, inside the timed epoch: jax.random.permutation
sorts, which on a CPU takes far longer.
"""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from job import BETA1, BETA2, EPSILON, RATE, Array, Job, Work

Tree = Any


def about() -> str:
    return f"{jax.__version__}; no BLAS: XLA's own kernels for this processor"


def forms(job: Job) -> dict[str, Work]:
    return {
        "rows gathered each step": trainer(job, gather_first=False),
        "rows gathered each epoch": trainer(job, gather_first=True),
    }


def adam(state: Tree, gradient: Tree) -> Tree:
    params, mean, square, step = state
    step += 1
    rate, unbias = RATE / (1 - BETA1**step), 1 / (1 - BETA2**step)
    mean = jax.tree.map(lambda m, g: BETA1 * m + (1 - BETA1) * g, mean, gradient)
    square = jax.tree.map(lambda v, g: BETA2 * v + (1 - BETA2) * g * g, square, gradient)
    params = jax.tree.map(
        lambda p, m, v: p - rate * m / (jnp.sqrt(v * unbias) + EPSILON), params, mean, square
    )
    return params, mean, square, step


def trainer(job: Job, *, gather_first: bool, unroll: int = 1) -> Work:
    activation = getattr(jax.nn, job.activation)

    def loss(params: Tree, x: Array, y: Array) -> Array:
        for weights, biases in params[:-1]:
            x = activation(x @ weights + biases)
        logs = jax.nn.log_softmax(x @ params[-1][0] + params[-1][1])
        return -jnp.sum(logs * jax.nn.one_hot(y, job.layers[-1])) / job.batch

    def epoch(state: Tree, x: Array, y: Array, order: Array) -> Tree:
        def gather(rows: Array) -> Tree:
            return tuple(a.at[rows].get(mode="promise_in_bounds") for a in (x, y))

        def step(state: Tree, batch: Tree) -> Tree:
            batch = batch if gather_first else gather(batch)
            value, gradient = jax.value_and_grad(loss)(state[0], *batch)
            return adam(state, gradient), value

        batches = gather(order) if gather_first else order
        state, losses = jax.lax.scan(step, state, batches, unroll=unroll)
        return state, losses.mean()

    compiled = jax.jit(epoch, donate_argnums=0)
    x, y, params = jax.tree.map(jnp.array, (job.inputs(), job.labels(), job.params()))
    state = params, *(jax.tree.map(jnp.zeros_like, params) for _ in range(2)), jnp.float32(0)
    random = np.random.default_rng(0)

    def work(epochs: int) -> float:
        nonlocal state
        for _ in range(epochs):
            order = random.permutation(job.rows).astype("int32").reshape(-1, job.batch)
            state, mean = compiled(state, x, y, order)
        return float(mean)  # waits for the result

    return work
