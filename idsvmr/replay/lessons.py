"""Nine short lessons. Each is a scene whose history is already solved, and a caption for each stretch of it.

The tests check every caption's claims against the model on its page.
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from numpy.random import default_rng

from idsvmr.base import counted
from idsvmr.model import Batch
from idsvmr.replay import examples
from idsvmr.replay.edits import Edit, add, forget, retune
from idsvmr.replay.examples import CLASSES, LINE, classification, regression
from idsvmr.replay.pages import Lesson


def lesson_named(name: str) -> Lesson:
    title, write = LESSONS[name]
    lesson = write()
    lesson.name, lesson.scene.title, lesson.scene.done = name, title, 0
    return lesson


def _margin() -> Lesson:
    rows = examples.clusters(default_rng(3), 24, [(0.5, 0.36), (1.5, 0.64)], [0, 1], 0.14)
    lesson = Lesson.on(CLASSES, classification(kernel="linear", C=25.0), rows)
    lesson.page(
        "Of all the lines that part the two classes, this one has the widest margin. "
        "The diamonds touch its edges: they are the support vectors."
    )
    lesson.page(
        "A new point beyond the margin is no surprise. It joins O with α = 0, and nothing moves.",
        add([0.2, 0.15], 0),
    )
    lesson.page(
        "A point inside the margin pushes back. Its α grows until the margin has narrowed to clear it.",
        add([0.9, 0.72], 0),
    )
    state = lesson.scene.state
    lesson.page(
        "Now forget every point of O. The line stays where it was: the support vectors alone hold it up.",
        forget(*state.ids[state.sets == "O"]),
        seconds=1.0,
    )
    return lesson


def _kernel() -> Lesson:
    lesson = Lesson.on(CLASSES, classification(kernel="linear"), examples.xor(default_rng(1), 48))
    lesson.page(
        "No straight line parts these classes. With a linear kernel most points fall short of the margin, "
        "and so are in E."
    )
    lesson.page(
        "The RBF kernel lets the boundary bend, and every point is now on the right side. "
        "No path leads from one kernel to another, so this is a cut.",
        retune(kernel="rbf"),
    )
    lesson.page(
        "γ says how local the kernel is. When it is large each point reaches only its neighbours, "
        "and most must be support vectors.",
        retune(gamma=120.0),
    )
    lesson.page(
        "With a smaller γ each point reaches further, and a few support vectors are enough.",
        retune(gamma=5.0),
    )
    return lesson


def _first_points() -> Lesson:
    lesson = Lesson.on(LINE, regression(C=1.5, epsilon=0.08, gamma=10.0), _points((0.2, 0.45)))
    lesson.page(
        "One point gives a flat line through it. An error smaller than ε costs nothing: that is the tube."
    )
    lesson.page(
        "A second point at nearly the same height fits in a flat tube too. There is still no support vector.",
        add([0.8], 0.55),
    )
    lesson.page(
        "No flat tube holds the third. The curve bends just enough, and the points on the edges form S.",
        add([0.5], 0.85),
    )
    lesson.page(
        "Each later point is learned the same way, starting from the model that is already there.",
        add([0.05], 0.2),
        add([0.38], 0.68),
        add([0.95], 0.2),
        add([0.66], 0.88),
        seconds=8.0,
    )
    return lesson


def _outlier() -> Lesson:
    lesson = Lesson.on(LINE, regression(C=0.5), examples.sine(default_rng(4), 24, 0.04))
    lesson.page(
        "Points inside the tube leave the curve alone. The others pull on it with a force θ, "
        "which can never exceed C."
    )
    outlier = lesson.scene.state.next_id
    lesson.page(
        "An outlier pulls harder and harder, and its neighbours resist. "
        "At θ = C it can pull no more, and stays outside as an error.",
        add([0.72], 0.5),
    )
    lesson.page(
        "Move it much further out. Its θ is still C, so the curve does not move at all. "
        "A least-squares fit would follow it.",
        Edit(amend=(outlier, 0.95)),
        pointing_at=outlier,
    )
    return lesson


def _unlearning() -> Lesson:
    lesson = Lesson.on(LINE, regression(gamma=40.0), examples.gapped_sine())
    lesson.mark("the curve at the start")
    lesson.page("Remember this curve. The dots will mark where it was.")
    new = lesson.scene.state.next_id
    lesson.page(
        "Learn one more point. As its θ grows from 0 it pulls the curve, and other points migrate.",
        examples.OUTLIER,
    )
    lesson.page(
        "Forget it. The same migrations run backwards, and the curve is exactly the earlier one.",
        forget(new),
    )
    return lesson


def _moving_c() -> Lesson:
    lesson = Lesson.on(LINE, regression(C=0.02, gamma=30.0), examples.sine(default_rng(2), 16, 0.1))
    lesson.shows_c_path = True
    lesson.page("C caps every θ. With a small C the curve is nearly flat, and most points are errors.")
    lesson.page(
        "As C rises the errors pull harder. One by one they reach the tube and leave E.",
        retune(C=0.3),
        seconds=8.0,
    )
    lesson.page(
        "With a large C the curve chases the noise. Each migration on the way is a breakpoint of the C path, "
        "and the solver goes from one to the next.",
        retune(C=30.0),
        seconds=8.0,
    )
    return lesson


def _empty_support_set() -> Lesson:
    rows = _points((0.1, 0.2), (0.3, 0.82), (0.5, 0.48), (0.7, 0.22), (0.9, 0.78))
    lesson = Lesson.on(LINE, regression(C=0.5, epsilon=0.09, gamma=25.0), rows)
    lesson.page("The θ of all points must sum to 0. Only S can keep that balance: every other θ is fixed.")
    lesson.page(
        "Lower C, and one by one they reach a limit too. S is now empty: no point touches the tube's edge.",
        retune(C=0.08),
    )
    lesson.mark("the curve while S was empty")
    lesson.page(
        "A new point's θ cannot grow while no other can balance it. "
        "So first w₀ shifts the whole curve, until a point touches the edge and joins S.",
        add([0.02], 0.7),
    )
    return lesson


def _drift() -> Lesson:
    random, window = default_rng(7), 16
    lesson = Lesson.on(LINE, regression(window=window, gamma=12.0), examples.sine(random, window, 0.03))
    X, y, _ = examples.sine(random, window, 0.03)
    arrivals = [add(x, 1 - target) for x, target in zip(X, y, strict=True)]
    lesson.page(f"This model holds only its newest {window} points. Each arrival makes it forget the oldest.")
    lesson.mark("the old wave")
    lesson.page(
        "Now the world changes: new points follow the opposite wave. "
        "Old and new disagree, and errors pile up in E.",
        *arrivals[: window // 2],
        seconds=9.0,
    )
    lesson.page(
        "The last old point leaves the window. The old wave has no say left, and nothing was retrained.",
        *arrivals[window // 2 :],
        seconds=9.0,
    )
    return lesson


def _boundary() -> Lesson:
    random = default_rng(6)
    lesson = Lesson.on(CLASSES, classification(), examples.moons(random, 20))
    lesson.page("This boundary was learned from 20 points. A batch of 400 more is about to arrive.")
    X, y, _ = examples.moons(random, 400)
    entry = lesson.scene.perform(add(X, y, rounds=True))
    rounds = [(step, info) for step in range(len(entry)) if (info := entry.describe(step)).kind == "round"]
    for number, (step, info) in enumerate(rounds, 1):
        trained, left = len(info.boundary), counted(len(info.violators), "violator")
        if number == 1:
            caption = (
                f"Round 1 trains on a boundary set of only {trained} points, and then tests all 420. "
                f"It finds {left} of the KKT conditions."
            )
        elif info.violators:
            caption = (
                "The violators join the boundary set, and points that did not matter leave it. "
                f"Round {number} trains on {trained}, and finds {left}."
            )
        else:
            caption = (
                f"Round {number} trains on {trained} points and finds no violator. "
                "So this is exactly the model of all 420."
            )
        lesson.page(caption, seconds=4.0, end=step + 1 if info.violators else None)
    return lesson


def _points(*points: tuple[float, float]) -> Batch:
    x, y = np.array(points).T
    return Batch(x[:, None], y)


LESSONS: dict[str, tuple[str, Callable[[], Lesson]]] = {
    "margin": ("The margin", _margin),
    "kernel": ("The kernel", _kernel),
    "first-points": ("The first points", _first_points),
    "outlier": ("An outlier", _outlier),
    "unlearning": ("Unlearning", _unlearning),
    "moving-c": ("Moving C", _moving_c),
    "empty-support-set": ("An empty S", _empty_support_set),
    "drift": ("Drift", _drift),
    "boundary": ("The boundary set", _boundary),
}
NEXT_LESSON = dict(pairwise(LESSONS))
