"""Every source."""

from gitthreads.index.source import Source
from gitthreads.sources import landed_rules
from gitthreads.sources.documents import Documents
from gitthreads.sources.documents.places import INSTRUCTIONS
from gitthreads.sources.history import History
from gitthreads.sources.work_tree import IN_WORK_TREE

documents, instructions, history = Documents("documents"), Documents(INSTRUCTIONS), History()
# What a repository knows without gitthreads.
FOUND: tuple[Source, ...] = (history, documents, instructions)
ALL: tuple[Source, ...] = (*IN_WORK_TREE, landed_rules, *FOUND)
