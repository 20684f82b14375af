"""Generated tables with the names and shapes of the papers' public sets."""

import numpy as np
import pandas as pd

from idsvmr.papers.datasets import SOURCES

_CLASSES = {"Glass": ["build wind float", "vehic wind float", "headlamps"], "Iris": ["a", "b", "c"]}


def lookalike(name):
    source, rng = SOURCES[name], np.random.default_rng(0)
    X = 50 * rng.random(source.shape)
    y = X[:, 1] + X[:, 3] + rng.normal(0, 3, len(X))
    if source.labelled:
        y = pd.qcut(y, len(labels := _CLASSES.get(name, ["no", "yes"])), labels=labels)
    return pd.DataFrame(X).add_prefix("x").assign(target=y)


def write_lookalikes(folder, *names):
    folder.mkdir(exist_ok=True)
    for name in names:
        lookalike(name).to_csv(folder / f"{SOURCES[name].stem}.csv", index=False)
    return folder
