"""What each kernel is (`definitions`), and where its values come from (`source`).

`dense` is the source for rows in an array, on the compiled `loops`. `columns` caches a source's values for
the solver, and `expansion` predicts from them.
"""
