"""The rules that bind, kept until a thread, the ledger or a branch changes."""

import os
from contextlib import suppress

from gitthreads.git.refs_stamp import refs_stamp
from gitthreads.git.repository import Repository
from gitthreads.index.index import Index
from gitthreads.index.memos import read_memo, write_memo
from gitthreads.index.source import Content
from gitthreads.rules.rule import Rule, Rulebook
from gitthreads.store import paths
from gitthreads.store.fragments import folder as fragments
from gitthreads.store.ledger_location import ledger_path
from gitthreads.store.settings import Settings

_MEMO = "text:rules"


def read_rulebook(index: Index) -> Rulebook:
    """The index must have the threads. No process is started unless something has changed."""
    repository = index.repository
    key = (index.generation, refs_stamp(repository), _ledger_stamp(repository))
    is_lasting = index.database.is_saved and not index.unread
    if saved := is_lasting and read_memo(repository, _MEMO, key):
        statements, scopes, unlanded, troubles = saved
        return Rulebook(list(map(Rule, Content.unpack(statements)[0], scopes)), unlanded, troubles)
    # git and the parsers would double a hook's time.
    from gitthreads.git.default_branch import landed_ref
    from gitthreads.rules.binding import find_binding

    book = find_binding(index, landed_ref(repository))
    if is_lasting:
        statements = Content([rule.statement for rule in book.rules]).pack()
        scopes = [rule.scope for rule in book.rules]
        write_memo(repository, _MEMO, key, (statements, scopes, book.unlanded, book.troubles))
    return book


def is_in_use(repository: Repository) -> bool:
    """A hook that is installed for all of a user's repositories must cost the others nothing."""
    signs = (*paths.FOLDERS, fragments.FOLDER, ledger_path(repository))
    on_other_branches = (f"{repository.shared_state_dir}/{name}" for name in ("cache", "own-rules"))
    places = (*map(repository.path, signs), *on_other_branches)
    return any(map(os.path.lexists, places))


def is_enforced(repository: Repository) -> bool:
    """Whether hooks may stop anything. `lint` does not ask."""
    return bool(Settings(repository, in_hook=True).get("enforce"))


def _ledger_stamp(repository: Repository) -> object:
    path = ledger_path(repository)
    waiting = fragments.fragment_paths(repository, path, ledger=True)
    with suppress(OSError):
        info = os.stat(repository.path(path))
        return path, waiting, info.st_size, info.st_ctime_ns, info.st_ino
    return path, waiting
