"""Traces: every step that the solver takes, told in the first paper's language.

A `recorder` gives the solver an `observer` for each machine, which writes down `events`, each with a
`segment` of the path. A `Trace` derives `frames`, rates and competing step lengths (`ratios`) when asked.
"""

from idsvmr.analysis.tracing.events import Event
from idsvmr.analysis.tracing.frames import Frame
from idsvmr.analysis.tracing.ratios import Competitor
from idsvmr.analysis.tracing.recorder import traced
from idsvmr.analysis.tracing.trace import Rates, Trace
