"""What the window shows, as plain Python: nothing here imports Qt.

A `scene` is a starting model and the `edits` made to it. Each entry of its `history` is one edit, which the
solver's trace divides into steps. `playback` moves along the steps, and every position on them is one of the
`frames`. `projections` turn a frame into lines and points, and `presentation` has the notation for each kind
of machine.
"""

from idsvmr.replay.columns import Axis, Columns
from idsvmr.replay.edits import Edit, retune
from idsvmr.replay.examples import EXAMPLES, batch_like, welcome
from idsvmr.replay.frames import CANDIDATE, Overlay, SceneFrame, Sets
from idsvmr.replay.history import HistoryEntry, StepInfo
from idsvmr.replay.pages import Lesson
from idsvmr.replay.playback import EDIT_SECONDS, SPEEDS, UNDO_SECONDS, Moment, Playback, moment_at
from idsvmr.replay.projections import Curve, Extent, Regions, Shading, Shapes, Surface, projection_for
from idsvmr.replay.scene import Scene
from idsvmr.replay.text import readout, row_details, sentence
