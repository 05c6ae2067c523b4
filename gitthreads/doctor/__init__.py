"""Finding the ways in which gitthreads can silently not be working. Not public API."""
