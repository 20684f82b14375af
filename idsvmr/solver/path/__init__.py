"""Following the solution exactly, from one migration to the next (Gâlmeanu, Sasu and Andonie, 2016).

`follower` is the loop itself. `boundary` sets it up on some of a machine's rows and writes its result back,
and a `round.Round` runs the three in turn.
"""
