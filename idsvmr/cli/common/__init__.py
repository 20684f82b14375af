"""What the commands share.

So that --help is instant, nothing in `cli` imports numpy at the top of a file. The library is imported inside
functions, or reached as `idsvmr.TableModel` and the like, which load on first use.
"""
