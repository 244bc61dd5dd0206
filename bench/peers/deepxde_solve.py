"""Trains DeepXDE on a job from cases.js, by Adam and then L-BFGS, and prints [seconds, error] along the way."""

import contextlib
import json
import sys
import time
from typing import Any

import numpy as np
import torch

with contextlib.redirect_stdout(sys.stderr):
    import deepxde as dde

ADAM_SHARE = 0.05
job: dict[str, Any] = json.load(sys.stdin)
axes, unknowns = job["axes"], job["unknowns"]
low, high = np.array(job["box"], dtype=float).T
answers = np.array(job["answers"]).T
inside = np.array(job["equations"][0]["points"])


def column(values: list[float], rows: int) -> torch.Tensor:
    """DeepXDE puts the conditions' points first, and ignores the equations there."""
    return torch.tensor([1.0] * (rows - len(values)) + values)[:, None]


class Names(dict[str, Any]):
    """Gives a formula its unknowns, their derivatives and its coefficients."""

    def __init__(self, x: torch.Tensor, u: torch.Tensor, columns: dict[str, torch.Tensor]) -> None:
        super().__init__(sin=torch.sin, **columns)
        self.x, self.u = x, u

    def __missing__(self, name: str) -> torch.Tensor:
        unknown, _, suffix = name.partition("_")
        i, by = unknowns.index(unknown), [axes.index(axis) for axis in suffix]
        if len(by) == 2:
            return dde.grad.hessian(self.u, self.x, component=i, i=by[0], j=by[1])
        return dde.grad.jacobian(self.u, self.x, i=i, j=by[0]) if by else self.u[:, i : i + 1]


def condition(term: dict[str, Any]) -> dde.icbc.PointSetOperatorBC:
    code = compile(term["formula"], "condition", "eval")
    return dde.icbc.PointSetOperatorBC(
        np.array(term["points"]), np.array(term["target"])[:, None], lambda x, u, _: eval(code, {}, Names(x, u, {}))
    )


class Recorder(dde.callbacks.Callback):
    """Measures the error twice a second, off the clock."""

    def __init__(self) -> None:
        super().__init__()
        self.curve: list[list[float]] = []
        self.start, self.limit = time.perf_counter(), 0.0

    def seconds(self) -> float:
        return time.perf_counter() - self.start

    def on_epoch_end(self) -> None:
        if not self.curve:
            self.start = time.perf_counter()  # The first step loads libraries.
        now = self.seconds()
        if not self.curve or now > self.curve[-1][0] + 0.5:
            misses = np.linalg.norm(self.model.predict(np.array(job["tests"])) - answers, axis=0)
            self.curve.append([now, float(np.nan_to_num(max(misses / np.linalg.norm(answers, axis=0)), nan=1e9))])
            self.start += self.seconds() - now
        self.model.stop_training = now > self.limit


def build(precision: str) -> dde.Model:
    dde.config.set_default_float(precision)
    rows = len(inside) + sum(len(term["points"]) for term in job["conditions"])
    columns = {name: column(values, rows) for name, values in job["coefficients"].items()}
    equations = [(compile(e["formula"], "equation", "eval"), column(e["target"], rows)) for e in job["equations"]]

    def residuals(x: torch.Tensor, u: torch.Tensor) -> list[torch.Tensor]:
        return [eval(code, {}, Names(x, u, columns)) - target for code, target in equations]

    conditions = [condition(term) for term in job["conditions"]]
    data = dde.data.PDE(dde.geometry.Hypercube(low, high), residuals, conditions, anchors=inside)
    scales = [(low + high) / 2, (high - low) / 2, answers.mean(0), answers.std(0)]
    middle, half, mean, spread = (torch.tensor(own.tolist()) for own in scales)
    net.to(torch.get_default_dtype())
    net.apply_feature_transform(lambda x: 2 * (x - middle) / half)
    net.apply_output_transform(lambda _, u: mean + spread * u)
    return dde.Model(data, net)


with contextlib.redirect_stdout(sys.stderr):
    torch.set_num_threads(job["threads"])
    dde.config.set_random_seed(0)
    net = dde.nn.FNN([len(axes), 32, 32, 32, len(unknowns)], "tanh", "Glorot normal")
    # PyTorch's L-BFGS drops curvature pairs under a fixed 1e-10, so a small loss would stall it.
    weights = [1e6 / term["size"] ** 2 for term in job["equations"]]
    weights += [1e6 * job["penalty"] / term["size"] ** 2 for term in job["conditions"]]
    model, recorder = build("float32"), Recorder()

    recorder.limit = ADAM_SHARE * job["seconds"]
    model.compile("adam", lr=2e-3, loss_weights=weights, verbose=0)
    model.train(iterations=10**7, display_every=10**7, callbacks=[recorder], verbose=0)
    recorder.limit = job["seconds"]
    dde.optimizers.set_LBFGS_options(maxiter=10**7, gtol=0)
    dde.optimizers.LBFGS_options.update(iter_per_step=50, fun_per_step=75)
    # Single precision is faster. Once L-BFGS can go no further in it, it goes on in double.
    while recorder.seconds() < job["seconds"]:
        model.compile("L-BFGS", loss_weights=weights, verbose=0)
        model.train(callbacks=[recorder], verbose=0)
        model = build("float64")

print(json.dumps(recorder.curve))
