"""The checks of `gitthreads doctor`, for faults that would go unnoticed. Not public API."""
