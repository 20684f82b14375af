"""Exact leave-one-out: each row of a solved machine is removed in turn, and predicted by what is left.

Every removal starts from the same solution, so the linear algebra of that solution is done once, in a
`tableau`. `pivoting` follows one removal's path on it, and `checking` tests the result against all rows.
`batches` does both for many rows at once. Start at `unlearning`, which repeats that until no row is left.
"""
