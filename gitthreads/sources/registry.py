"""Which sources a reader asks."""

from gitthreads.index.source import Source
from gitthreads.sources import landed_rules, paused, threads

# Looking at these starts no process, so a hook can do it before every prompt.
IN_WORK_TREE: tuple[Source, ...] = (threads, paused)
ALL: tuple[Source, ...] = (*IN_WORK_TREE, landed_rules)
