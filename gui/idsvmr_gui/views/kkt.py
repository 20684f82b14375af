"""The KKT plane: θ against h, where the conditions are one staircase that every settled row lies on."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from idsvmr.base.arrays import Floats, Ints
from idsvmr.replay.projections import Extent
from idsvmr_gui.views.look import Look
from idsvmr_gui.views.painting import draw_tag
from idsvmr_gui.views.plot import Plot
from idsvmr_gui.views.spotlight import Spotlight


class KktPlane(Plot):
    """θ is drawn as a share of the row's own bound, so that every weight and pair shares the staircase."""

    def __init__(self, spotlight: Spotlight, look: Look) -> None:
        super().__init__(spotlight, look, "KKT plane")
        self.setMinimumSize(180, 150)
        self.box.setMouseEnabled(y=False)
        spotlight.scene_changed.connect(self._label)
        self._label()

    @property
    def _classifies(self) -> bool:
        return bool(self.spotlight.scene.columns.labels)

    def _label(self) -> None:
        self.getPlotItem().getAxis("left").setTicks([[(0, "0"), (1, "C"), (-1, "−C")]])
        whole = [(k, str(k)) for k in range(-20, 21)]  # so that the margin, at 1, always has one
        self.getPlotItem().getAxis("bottom").setTicks([whole] if self._classifies else None)
        self.set_titles(*(("y · f(x)", "α") if self._classifies else ("h = g(x) − y", "θ")))
        self.go_home()

    def go_home(self) -> None:
        frame, span = self.spotlight.moment.frame, self.spotlight.scene.columns.target.span
        worst = np.abs(frame.stacked("h")).max(initial=0.02 * span)
        reach = max(min(max(worst, 6 * frame.epsilon), 0.36 * span), 2 * frame.epsilon)
        self._widest_epsilon = reach / 1.5
        self.set_extent(
            Extent(-1.4, 3.4, -0.16, 1.35) if self._classifies else Extent(-reach, reach, -1.3, 1.6)
        )

    def refresh(self) -> None:
        if self.spotlight.moment.frame.epsilon > self._widest_epsilon:  # the staircase would leave the plot
            self.go_home()
        super().refresh()

    def rows(self) -> tuple[Ints, Floats, Floats]:
        """A row beyond the plot's sides waits at the side, so that none is lost from view."""
        frame = self.spotlight.moment.frame
        across = frame.stacked("y") * frame.stacked("h") + 1 if self._classifies else frame.stacked("h")
        left, right = self.extent[:2]
        inset = (right - left) * min(0.8 * self.look.em / max(self.area.width(), 1), 0.5)
        return (
            frame.stacked("rows"),
            across.clip(left + inset, right - inset),
            frame.shares(),
        )

    def paint_contents(self, painter: QPainter, area: QRectF) -> None:
        frame, theme, (left, right, _, _) = self.spotlight.moment.frame, self.look.theme, self.extent
        edge = frame.epsilon
        stairs = [(left, 1), (-edge, 1), (-edge, 0), (edge, 0), (edge, -1), (right, -1)]
        if self._classifies:
            stairs = [(left, 1), (1, 1), (1, 0), (right, 0)]
        self.draw_lines(painter, self.look.pen(theme.faint, 1.6), [np.array(stairs, float)])
        corner = QPointF(area.right(), area.top())
        draw_tag(painter, self.look, "KKT plane", corner, area, theme.faint)
        self.draw_machines(painter, area)
