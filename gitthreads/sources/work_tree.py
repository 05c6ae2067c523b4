"""The sources that can be looked at without starting a process, as a hook must."""

from gitthreads.index.source import Source
from gitthreads.sources import paused, threads

IN_WORK_TREE: tuple[Source, ...] = (threads, paused)
