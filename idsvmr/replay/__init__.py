"""What the window shows, as plain Python: nothing here imports Qt.

A `scene` is a start and a history of `edits`. The solver's trace turns each edit into a clip of beats
(`clips`), `playback` moves along the beats, and every position on them is one of the `frames`. A projection
(`projections`) turns a frame into lines and points.
"""
