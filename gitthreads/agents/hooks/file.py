"""When a file is read or edited: the few notes about it, once in a conversation."""

import os
from functools import cache
from typing import TYPE_CHECKING

from gitthreads.agents.event import Event
from gitthreads.agents.hooks.conversation import Conversation
from gitthreads.citations.lookup import CitedNames, folders_above
from gitthreads.citations.reference import inside
from gitthreads.errors import UsageError
from gitthreads.git.repository import Repository
from gitthreads.index.index import Index
from gitthreads.knowledge.statement import BINDING
from gitthreads.sources.work_tree import AT_A_TOOL

if TYPE_CHECKING:
    from gitthreads.citations.locator import Locator

_GIT_SECONDS = 0.4


def file_context(repository: Repository, event: Event) -> str:
    repository, files = _files(repository, event)
    conversation = Conversation(repository, event)
    files = [path for path in files if f"file:{path}" not in conversation]
    if not files:
        return ""
    index = Index(repository, *AT_A_TOOL)
    names = CitedNames(index)

    @cache
    def locator() -> "Locator":
        # With git's modules it is a seventh of the time of a hook that has nothing to say.
        from gitthreads.citations.locator import Locator
        from gitthreads.git.timed import TimedGit

        return Locator(TimedGit(repository, _GIT_SECONDS))

    if any(map(names.may_be_stale_for, files)):
        names.refresh(lambda name, fingerprints: locator().find(name, fingerprints))
    citing = {path: names.threads_citing(path) for path in files}
    arrived: set[str] = set()
    for path in files:
        for thread, fingerprints in names.lines_moved_to(path).items():
            citing[path].setdefault(thread, BINDING)
            arrived |= fingerprints
    # What is said of a whole folder is given once, not again with each file in it.
    for folder in {folder for path in files for folder in folders_above(path)}:
        if f"file:{folder}" not in conversation:
            citing[folder] = names.threads_citing(folder, BINDING)
    citing = {path: threads for path, threads in citing.items() if threads}
    if not citing:
        return ""
    from gitthreads.agents.hooks.file_notes import notes_on  # as heavy again

    locator().found |= {name: path for name, (path, _) in names.elsewhere.items()}
    text, told = notes_on(locator(), index, citing, files, arrived)
    conversation.remember(*(f"file:{path}" for path in told))
    return text


def _files(repository: Repository, event: Event) -> tuple[Repository, list[str]]:
    """The files, and their worktree, which need not be the one that the agent started in."""
    touched = event.files()
    if not touched:
        return repository, []
    try:
        own = Repository.discover(os.path.dirname(touched[0]))
        repository = own if own.common_dir == repository.common_dir else repository
    except UsageError:  # its folder is new, or in no repository
        pass
    return repository, list(filter(None, (inside(repository, location) for location in touched)))
