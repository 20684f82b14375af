"""Exact leave-one-out: each row is unlearned in turn, and predicted by what is left.

The kernel and each class's C stay as they are, even where they were derived from the rows.

Every row's path starts from the same solution, so the linear algebra of that solution is done once, in a
`tableau`. `pivoting` follows a path on it, and `ends` tests the result against all rows. A `trial` does both
for many rows at once, and `unlearning` repeats it until none is left.
"""
