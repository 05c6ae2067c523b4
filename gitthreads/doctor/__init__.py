"""Finding the ways in which gitthreads can silently not be working."""

from gitthreads.doctor.examine import Report, examine
from gitthreads.doctor.finding import Finding

__all__ = ["Finding", "Report", "examine"]
