import numpy as np
import pytest

from idsvmr.replay import Axis
from idsvmr.replay.ticks import ticks_of

AXES = [
    Axis("tail", offset=-40, scale=192, is_tamed=True),
    Axis("light", offset=1e6, scale=0.75, is_tamed=True, factor=0.05),
    Axis("tiny", offset=-3e-9, scale=6e-9, is_tamed=True),
    Axis("days", offset=19_000, scale=900, is_tamed=True, is_date=True),
    Axis("seconds", offset=19_000.5, scale=0.001, is_date=True),
]


@pytest.mark.parametrize("axis", AXES, ids=lambda axis: axis.name)
@pytest.mark.parametrize("ends", [(0, 1), (-0.1, 2.8), (-3, 3), (0.6, 0.601), (2, 2.2), (-900, 900)])
def test_at_any_zoom_each_tick_is_where_its_text_says_and_has_room(axis, ends):
    start, end = (axis.placed(axis.factor * each) for each in ends)
    places, texts = zip(*ticks_of(axis, start, end, 10), strict=True)
    assert len(places) >= (3 if ends[1] < 900 else 1)
    assert (np.diff(places) >= (end - start) / 10.001).all()
    in_full = [text + "0000-01-01"[len(text) :] if axis.is_date else text for text in texts]
    assert [axis.placed(axis.typed(text)) for text in in_full] == pytest.approx(
        places, rel=0, abs=(end - start) / 1e4
    )


def test_an_ordinary_column_has_equal_steps_and_an_untamed_one_the_plots_own_ticks():
    axis = Axis("height", offset=140, scale=60, is_tamed=True)
    ticks = ticks_of(axis, axis.place_of(148), axis.place_of(193), 8)
    assert [text for _, text in ticks] == ["150", "160", "170", "180", "190"]
    assert ticks_of(axis._replace(is_tamed=False), 148, 193, 8) is None
