"""Traces: every step that the solver takes, told in the first paper's language.

`recorder` watches the solver and writes down `events`, each with a `segment` of the path. A `Trace` derives
`frames`, rates and competing step lengths from those when asked.
"""

from idsvmr.analysis.tracing.events import Event
from idsvmr.analysis.tracing.frames import Frame
from idsvmr.analysis.tracing.ratios import Competitor
from idsvmr.analysis.tracing.trace import Rates, Trace

__all__ = ["Competitor", "Event", "Frame", "Rates", "Trace"]
