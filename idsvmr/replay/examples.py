"""Generated scenes to start from."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from idsvmr.model import Batch, fitted
from idsvmr.replay.columns import Axis, Columns
from idsvmr.replay.edits import add
from idsvmr.replay.scene import Scene
from idsvmr.settings import Settings

LINE = Columns((Axis("x"),), Axis("y"))
PLANE = Columns((Axis("x₁", high=2.0), Axis("x₂")), Axis("y"))  # 2 by 1, to fill a wide window
CLASSES = PLANE._replace(target=Axis("class"), labels=(0, 1, 2, 3), label_names=("A", "B", "C", "D"))
OUTLIER = add([0.7], 0.8)

regression = partial(Settings, "regression", C=1.0, epsilon=0.06, gamma=20.0, coef0=1.0)
classification = partial(Settings, "classification", C=10.0, gamma=4.0, coef0=1.0)


def sine(random: Generator, count: int, noise: float = 0.06) -> Batch:
    x = (random.permutation(count) + random.uniform(0.15, 0.85, count)) / count
    return Batch(x[:, None], 0.5 + 0.28 * np.sin(2 * np.pi * x) + random.normal(0, noise, count))


def gapped_sine() -> Batch:
    """`OUTLIER` lies above the gap, where it bends the curve far and causes every kind of migration."""
    X, y, _ = sine(np.random.default_rng(24), 24, 0.05)
    kept = np.abs(X[:, 0] - OUTLIER.X[0][0]) > 0.11
    return Batch(X[kept], y[kept])


def hills(random: Generator, count: int) -> Batch:
    X = random.uniform(0, (2, 1), (count, 2))
    return Batch(X, 0.5 + 0.4 * np.sin(3 * X[:, 0]) * np.cos(3.5 * X[:, 1]) + random.normal(0, 0.04, count))


def clusters(random: Generator, count: int, centres: Any, labels: Any, spread: float) -> Batch:
    which = np.arange(count) % len(centres)
    X = np.array(centres)[which] + random.normal(0, spread, (count, 2))
    return Batch(X.clip(0, (2, 1)), np.array(labels)[which])


def blobs(random: Generator, count: int) -> Batch:
    return clusters(random, count, [(0.5, 0.32), (1.5, 0.32), (1.0, 0.72)], [0, 1, 2], 0.16)


def xor(random: Generator, count: int) -> Batch:
    return clusters(random, count, [(0.6, 0.23), (0.6, 0.77), (1.4, 0.77), (1.4, 0.23)], [0, 1, 0, 1], 0.11)


def moons(random: Generator, count: int, noise: float = 0.075) -> Batch:
    y, angle = np.arange(count) % 2, random.uniform(0, np.pi, count)
    X = np.column_stack((0.54 * np.cos(angle) - 0.27, 0.5 * np.sin(angle) - 0.13)) * (1 - 2 * y)[:, None]
    return Batch(np.array([1.0, 0.5]) + X + random.normal(0, noise, (count, 2)), y)


class Example(NamedTuple):
    title: str
    columns: Columns
    settings: Settings
    draw: Callable[[Generator, int], Batch] | None = None
    size: int = 0

    def scene(self) -> Scene:
        rows = self.draw(np.random.default_rng(1), self.size) if self.draw else None
        return Scene(self.title, self.columns, fitted(self.settings, rows))


EXAMPLES = {
    "sine": Example("Sine", LINE, regression(), sine, 24),
    "hills": Example("Hills", PLANE, regression(gamma=3.0), hills, 70),
    "blobs": Example("Blobs", CLASSES, classification(gamma=2.0), blobs, 60),
    "xor": Example("XOR", CLASSES, classification(), xor, 60),
    "moons": Example("Moons", CLASSES, classification(), moons, 70),
    "blank-regression": Example("Blank regression", LINE, regression()),
    "blank-classification": Example("Blank classification", CLASSES, classification()),
}


def welcome() -> Scene:
    """What the window opens on: an example with one edit to play."""
    scene = Scene("Sine", LINE, fitted(regression(gamma=40.0), gapped_sine()))
    scene.perform(OUTLIER)
    return scene


def batch_like(scene: Scene, count: int, random: Generator) -> Batch:
    """New rows scattered about those that the scene holds."""
    state, columns = scene.state, scene.columns
    chosen = random.integers(len(state.ids), size=count)
    spread = 0.03 * np.array([axis.span for axis in columns.inputs])
    X, y = random.normal(state.X[chosen], spread), state.y[chosen]
    return Batch(X, y if columns.labels else random.normal(y, 0.02 * columns.target.span))
