"""The experiments of both papers, as `idsvmr reproduce` runs them."""
