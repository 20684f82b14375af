"""Readers: a CSV, TSV, xlsx or ARFF file becomes a `Table`. Start at `reading`."""
