"""Thin Typer commands, by subject. Each imports what it needs, so that none waits for another's libraries."""

import os

# NumPy and SciPy each have BLAS threads, which by default spin for so long after a call that they starve the other's.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
