"""Prints the seconds that GSTools takes for a field, or that SciPy and PyAMG take for a head drop across one."""

import json
import sys
import time
from collections.abc import Callable
from typing import Any

import gstools
import numpy as np
import pyamg
from scipy import sparse
from scipy.sparse.linalg import splu

job: dict[str, Any] = json.load(sys.stdin)


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def field() -> float:
    """The faster of its Cython and Rust kernels."""
    gstools.config.NUM_THREADS = job["threads"]
    maker = gstools.SRF(gstools.Gaussian(dim=2, var=1, len_scale=np.pi**0.5 / 2), mode_no=1000, seed=1)
    line, scattered = np.linspace(0, 20, job["count"]), np.random.default_rng(0).uniform(0, 20, (2, job["count"]))

    def with_kernel(is_rust: bool) -> float:
        gstools.config.USE_GSTOOLS_CORE = is_rust
        return timed(lambda: np.exp(maker.structured([line, line]) if job["grid"] else maker(scattered)))[0]

    return min(with_kernel(False), with_kernel(True))


def assemble(k: np.ndarray) -> tuple[sparse.csr_array, np.ndarray]:
    """Cell-centred finite volumes on a square or a cube, with h = 1 and h = 0 on the faces across the last index."""
    diagonal, right, bands, offsets = np.zeros_like(k), np.zeros_like(k), [], []
    for axis in range(k.ndim):
        link = 2 / (1 / k + 1 / np.roll(k, -1, axis))
        np.moveaxis(link, axis, 0)[-1] = 0
        diagonal += link + np.roll(link, 1, axis)
        offset = k.strides[axis] // k.itemsize
        bands += [-link.ravel()[:-offset]] * 2
        offsets += [offset, -offset]
    diagonal[..., [0, -1]] += 2 * k[..., [0, -1]]
    right[..., 0] = 2 * k[..., 0]
    return sparse.diags_array([diagonal.ravel(), *bands], offsets=[0, *offsets], format="csr"), right.ravel()


def volumes() -> dict[str, Any]:
    k = np.fromfile(job["file"]).reshape(job["cells"])
    assembly, (matrix, right) = timed(lambda: assemble(k))
    solvers = {
        "PyAMG, Ruge–Stüben": lambda: pyamg.ruge_stuben_solver(matrix).solve(right, tol=1e-10, accel="cg"),
        "PyAMG, aggregation": lambda: pyamg.smoothed_aggregation_solver(matrix).solve(right, tol=1e-10, accel="cg"),
    }
    # In three dimensions its factors would not fit in memory.
    if k.ndim == 2:
        options = {"permc_spec": "MMD_AT_PLUS_A", "diag_pivot_thresh": 0, "options": {"SymmetricMode": True}}
        solvers["SciPy, SuperLU"] = lambda: splu(matrix.tocsc(), **options).solve(right)
    seconds, head, name = min(((*timed(solver), name) for name, solver in solvers.items()), key=lambda own: own[0])
    return {"name": name, "seconds": assembly + seconds, "mean": head.mean()}


print(json.dumps(volumes() if "cells" in job else field()))
