"""Every source."""

from gitthreads.index.source import Source
from gitthreads.sources import landed_rules
from gitthreads.sources.work_tree import IN_WORK_TREE

ALL: tuple[Source, ...] = (*IN_WORK_TREE, landed_rules)
