"""The canvas, the C path, the step's caption and the lanes: for the window and for an exported animation."""

from idsvmr_gui.view_state import ViewState
from idsvmr_gui.views.c_path import CPathPlot
from idsvmr_gui.views.canvas import Canvas
from idsvmr_gui.views.captions import StepCaption
from idsvmr_gui.views.lanes import Lanes
from idsvmr_gui.views.widgets import WidgetColumn, splitter


class PlotPanel(WidgetColumn):
    def __init__(self, view: ViewState) -> None:
        self.canvas, self.c_path, self.lanes = Canvas(view), CPathPlot(view), Lanes(view)
        self.plots = splitter(self.canvas, self.c_path)
        super().__init__(self.plots, StepCaption(view), self.lanes, stretching=self.plots)
        self.c_path.hide()

    def show_c_path(self, shown: bool) -> None:
        self.c_path.setVisible(shown)
        self.plots.setSizes([6000, 4000])  # only their ratio counts
