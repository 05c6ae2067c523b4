"""When a file is read or edited: the few notes about those lines, each once in a conversation."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

from gitthreads.agents.event import Event
from gitthreads.agents.hooks.conversation import Conversation, subject_of
from gitthreads.citations.citation import Citation
from gitthreads.citations.lookup import CitedNames, among, folders_above, scoped
from gitthreads.citations.reference import paths_in
from gitthreads.errors import GitError
from gitthreads.git.process import time_limit
from gitthreads.git.repository import Repository
from gitthreads.index.index import Index
from gitthreads.knowledge.statement import BINDING, Statement
from gitthreads.sources.work_tree import AT_A_TOOL
from gitthreads.store.ledger_location import has_ledger, ledger_path
from gitthreads.store.project import worktree_of

if TYPE_CHECKING:
    from gitthreads.citations.locator import Locator
    from gitthreads.rules.rule import Rule

_GIT_SECONDS = 0.4
_RULES_SECONDS = 2
_THREADS_READ = 40


def file_context(repository: Repository, event: Event) -> tuple[str, str]:
    """The rules that bind, and the other notes."""
    locations = event.files()
    repository = worktree_of(repository, locations)
    if not (files := paths_in(repository, locations)):
        return "", ""
    conversation, index = Conversation(repository, event), Index(repository, *AT_A_TOOL)
    notes = notes_about(index, files, lambda one: subject_of(one) not in conversation)
    rules = []
    if any(note.statement.is_rule for note in notes) or has_ledger(
        repository, ledger_path(repository)
    ):
        rules = _rules(index)
    found = among(rules, {path: [path] for path in files})
    notes += [note for note in found if subject_of(note.statement) not in conversation]
    if not notes:
        return "", ""
    from gitthreads.agents.hooks.file_notes import tell  # a sixth of the hook's time

    return tell(repository, event, conversation, notes, files, rules)


def notes_about(
    index: Index, files: list[str], wanted: Callable[[Statement], bool]
) -> list[Citation]:
    """What cites these files or a folder above them, and what has them in its scope."""
    in_scope = scoped(index, {path: [path] for path in files})
    return [
        *_citing(index, files, wanted),
        *(one for one in in_scope if one.statement.is_volunteered and wanted(one.statement)),
    ]


def _rules(index: Index) -> "list[Rule]":
    """If git is slow to say which bind, the notes are given as data."""
    from gitthreads.rules.rulebook import read_rulebook  # 3 ms, which most calls can save

    with suppress(GitError), time_limit(_RULES_SECONDS):
        return read_rulebook(index).rules
    return []


def _citing(index: Index, files: list[str], wanted: Callable[[Statement], bool]) -> list[Citation]:
    names = CitedNames(index)

    @cache
    def locator() -> "Locator":
        # With git's modules it is a seventh of the time of a hook that has nothing to say.
        from gitthreads.citations.locator import Locator
        from gitthreads.git.timed import TimedGit

        return Locator(TimedGit(index.repository, _GIT_SECONDS))

    if any(map(names.may_be_stale_for, files)):
        names.refresh(lambda name, fingerprints: locator().find(name, fingerprints))
    citing = {path: names.threads_citing(path) for path in files}
    arrived: set[str] = set()
    for path in files:
        for thread, fingerprints in names.lines_moved_to(path).items():
            citing[path].setdefault(thread, BINDING)
            arrived |= fingerprints
    for folder in {folder for path in files for folder in folders_above(path)}:
        citing[folder] = names.threads_citing(folder, BINDING)
    ranked = sorted((rank, thread) for each in citing.values() for thread, rank in each.items())
    threads = list(dict.fromkeys(thread for _, thread in ranked))[:_THREADS_READ]
    paths = {path for path in citing if citing[path]}
    said = [
        one
        for one in index.statements(threads)
        if one.is_volunteered
        and any(
            names.is_one_of(cited.name, paths) or cited.fingerprint in arrived
            for cited in one.citations
        )
        and wanted(one)
    ]
    if not said:
        return []
    from gitthreads.agents.hooks.file_notes import cited_in  # as heavy again

    locator().found |= {name: path for name, (path, _) in names.elsewhere.items()}
    return cited_in(locator(), said, paths, arrived)
