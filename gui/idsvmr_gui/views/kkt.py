"""The KKT plane: θ against h, where the conditions are one staircase that every settled row lies on."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from idsvmr.base import Floats, Ints
from idsvmr.replay import Extent
from idsvmr_gui.view_state import ViewState
from idsvmr_gui.views.painting import draw_tag
from idsvmr_gui.views.plot import SHARE_TICKS, Plot

_WHOLE = [[(k, str(k)) for k in range(-20, 21)]]  # ticks that always include the margin, at 1


class KktPlane(Plot):
    """θ is drawn as a share of the row's own bound, so that every weight and pair shares the staircase."""

    def __init__(self, view: ViewState) -> None:
        super().__init__(view, "KKT plane")
        self.setMinimumSize(180, 150)
        self.box.setMouseEnabled(y=False)
        self.reset_zoom()

    def reset_zoom(self) -> None:
        frame, span = self.view.frame, self.view.scene.columns.target.span
        shown, worst = frame.presentation, np.abs(frame.stacked("h")).max(initial=0.02 * span)
        # Reach the worst error and several times ε, within a third or so of the targets' range if ε allows.
        reach = max(min(max(worst, 6 * frame.epsilon), 0.36 * span), 2 * frame.epsilon)
        self._widest_epsilon = reach / 1.5
        self.set_axes(shown.margin_title, shown.coefficient_name, shown.kkt_margins and _WHOLE, SHARE_TICKS)
        self.set_extent(Extent(*(shown.kkt_margins or (-reach, reach)), *shown.kkt_shares))

    def refresh(self) -> None:
        if self.view.frame.epsilon > self._widest_epsilon:  # the staircase would leave the plot
            self.reset_zoom()
        super().refresh()

    def rows(self) -> tuple[Ints, Floats, Floats]:
        """A row beyond the plot's sides is drawn at the side, so that none is lost from view."""
        frame = self.view.frame
        across = frame.presentation.margin(frame.stacked("y"), frame.stacked("h"))
        left, right = self.extent[:2]
        inset = (right - left) * min(0.8 * self._style.em / max(self.area.width(), 1), 0.5)
        return frame.stacked("rows"), across.clip(left + inset, right - inset), frame.shares()

    def paint_contents(self, painter: QPainter, area: QRectF) -> None:
        frame, theme, (left, right, _, _) = self.view.frame, self._style.theme, self.extent
        corners = frame.presentation.staircase(frame.epsilon)
        stairs = [(left, corners[0][1]), *corners, (right, corners[-1][1])]
        self.draw_lines(painter, self._style.pen(theme.faint, 1.6), [np.array(stairs, float)])
        draw_tag(painter, self._style, "KKT plane", area.topRight(), area, theme.faint)
        self.draw_machines(painter, area)
