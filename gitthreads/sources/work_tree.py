"""The sources that can be looked at without starting a process, as a hook must."""

from gitthreads.index.source import Source
from gitthreads.sources import paused, threads
from gitthreads.sources.documents import Documents
from gitthreads.sources.history import History
from gitthreads.sources.others import OTHERS

# Those that hold work in progress.
IN_WORK_TREE: tuple[Source, ...] = (threads, paused)
# Documents and history start git once after HEAD has moved.
FOUND_IN_HOOK: tuple[Source, ...] = (
    Documents("documents", in_hook=True),
    History(in_hook=True, newest=2000),
)
AT_A_PROMPT: tuple[Source, ...] = (*IN_WORK_TREE, *OTHERS, *FOUND_IN_HOOK)
AT_A_TOOL: tuple[Source, ...] = (
    *IN_WORK_TREE,
    *OTHERS,
    Documents("documents", at_a_tool=True),
    History(in_hook=True),
)
