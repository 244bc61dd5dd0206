"""Prints the milliseconds of one Adam step on Poisson's equation in a square, by DeepXDE or by JAX."""

import contextlib
import json
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

job: dict[str, Any] = json.load(sys.stdin)
widths = [2, *job["layers"], 1]


def best_of(run: Callable[[int], object], steps: int) -> float:
    """The least time of three, after a run that compiles and warms up."""

    def once() -> float:
        start = time.perf_counter()
        run(steps)
        return 1000 * (time.perf_counter() - start) / steps

    run(10)
    return min(once() for _ in range(3))


def deepxde() -> float:
    import deepxde as dde
    import torch

    square = dde.geometry.Rectangle([-1, -1], [1, 1])
    data = dde.data.PDE(
        square,
        lambda x, u: dde.grad.hessian(u, x, i=0, j=0) + dde.grad.hessian(u, x, i=1, j=1) - 1,
        dde.icbc.DirichletBC(square, lambda _: 0, lambda _, is_on: is_on),
        num_domain=job["interior"] - job["boundary"],  # It also evaluates the equation on the boundary.
        num_boundary=job["boundary"],
    )
    model = dde.Model(data, dde.nn.FNN(widths, "tanh", "Glorot normal"))
    model.compile("adam", lr=1e-3, verbose=0)

    def with_threads(threads: int) -> float:
        torch.set_num_threads(threads)
        return best_of(lambda steps: model.train(iterations=steps, display_every=10**6, verbose=0), job["steps"])

    return min(with_threads(1), with_threads(job["threads"]))


def jax() -> float:
    """The faster of nested forward derivatives and a Laplacian carried by hand, with all steps in one compiled loop."""
    import jax
    import jax.numpy as jnp

    random = np.random.default_rng(0)
    start = [(jnp.array(random.normal(0, a**-0.5, (a, b))), jnp.zeros(b)) for a, b in zip(widths, widths[1:])]
    inside, edge = (jnp.array(random.uniform(-1, 1, (job[kind], 2))) for kind in ["interior", "boundary"])

    def value(layers: Any, x: jax.Array) -> jax.Array:
        for matrix, bias in layers[:-1]:
            x = jnp.tanh(x @ matrix + bias)
        return x @ layers[-1][0] + layers[-1][1]

    def nested(layers: Any) -> jax.Array:
        def slope(f: Any, unit: jax.Array) -> Any:
            return lambda x: jax.jvp(f, (x,), (jnp.broadcast_to(unit, x.shape),))[1]

        return sum(slope(slope(lambda x: value(layers, x), unit), unit)(inside) for unit in jnp.eye(2))

    def carried(layers: Any) -> jax.Array:
        a, (by_x, by_y), laplacian = inside, jnp.eye(2)[:, None], jnp.zeros((1, 2))
        for matrix, bias in layers[:-1]:
            a, by_x, by_y, laplacian = jnp.tanh(a @ matrix + bias), by_x @ matrix, by_y @ matrix, laplacian @ matrix
            slope = 1 - a * a
            by_x, by_y, laplacian = slope * by_x, slope * by_y, slope * (laplacian - 2 * a * (by_x**2 + by_y**2))
        return laplacian @ layers[-1][0]

    def with_form(laplacian: Any) -> float:
        gradient = jax.grad(lambda own: jnp.mean((laplacian(own) - 1) ** 2) + jnp.mean(value(own, edge) ** 2))

        def step(_: int, state: Any) -> Any:
            layers, means, squares = state
            slopes = gradient(layers)
            means = jax.tree.map(lambda m, g: 0.9 * m + 0.1 * g, means, slopes)
            squares = jax.tree.map(lambda v, g: 0.999 * v + 0.001 * g * g, squares, slopes)
            return jax.tree.map(lambda w, m, v: w - 1e-3 * m / (v**0.5 + 1e-8), layers, means, squares), means, squares

        zeros = jax.tree.map(jnp.zeros_like, start)
        train = jax.jit(lambda steps, state: jax.lax.fori_loop(0, steps, step, state))
        return best_of(lambda steps: jax.block_until_ready(train(steps, (start, zeros, zeros))), job["steps"])

    return min(with_form(nested), with_form(carried))


with contextlib.redirect_stdout(sys.stderr):
    milliseconds = {"deepxde": deepxde, "jax": jax}[job["peer"]]()
print(milliseconds)
