"""What the window shows, as plain Python: nothing here imports Qt.

A `scene` is a starting model and the `edits` made to it. Each entry of its `history` is one edit, which the
solver's trace divides into steps. `playback` moves along the steps, and every position on them is one of the
`frames`. `projections` turn a frame into lines and points, and `presentation` has the notation for each kind
of machine.
"""
