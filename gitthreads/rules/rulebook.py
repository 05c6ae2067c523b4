"""The rules that bind, kept until a thread, the ledger or a branch changes."""

import os
from contextlib import suppress
from typing import Any

from gitthreads.git.history_key import refs_stamp
from gitthreads.git.repository import Repository
from gitthreads.index.index import Index
from gitthreads.index.memos import write_memo
from gitthreads.index.source import Content
from gitthreads.knowledge.statement import LINKS
from gitthreads.rules.rule import Rule, Rulebook
from gitthreads.sources.others import YOURS
from gitthreads.store import paths
from gitthreads.store.fragments import folder as fragments
from gitthreads.store.ledger_location import ledger_path
from gitthreads.store.settings import Settings

_MEMO, _OTHERS_MEMO = "text:rules", "text:rules of other stores"
_SIGNS = ("cache", "own-rules", LINKS)


def read_rulebook(index: Index, own: Rulebook | None = None) -> Rulebook:
    """The index must have the threads. No process is started unless something has changed.

    Your own rules and the links' are added if the index has their sources.
    """
    book, packed = own or _own_rulebook(index), sorted(index.facts("binding").items())
    if not packed:
        return book
    if saved := index.memo(_OTHERS_MEMO, packed):
        return with_more(book, _unpacked(saved))
    from gitthreads.rules.binding import usable

    others = usable([one for _, data in packed for one in Content.unpack(data).statements])
    write_memo(index.repository, _OTHERS_MEMO, packed, _packed(others))
    return with_more(book, others)


def with_more(book: Rulebook, more: Rulebook) -> Rulebook:
    """A rule that both have comes once."""
    known = {(rule.id, rule.text, rule.scope, rule.checks) for rule, _ in book.rules}
    new = [r for r in more.rules if (r[0].id, r[0].text, r[0].scope, r[0].checks) not in known]
    return Rulebook([*book.rules, *new], book.unlanded, [*book.troubles, *more.troubles])


def _own_rulebook(index: Index) -> Rulebook:
    repository = index.repository
    key = (index.generation, refs_stamp(repository), _ledger_stamp(repository))
    is_lasting = index.database.is_saved and not index.unread
    if saved := is_lasting and index.memo(_MEMO, key):
        return _unpacked(saved)
    # git and the parsers would double a hook's time.
    from gitthreads.git.default_branch import landed_ref
    from gitthreads.rules.binding import find_binding

    book = find_binding(index, landed_ref(repository))
    if is_lasting:
        write_memo(repository, _MEMO, key, _packed(book))
    return book


def _packed(book: Rulebook) -> object:
    statements = Content([rule.statement for rule in book.rules]).pack()
    return statements, [rule.scope for rule in book.rules], book.unlanded, book.troubles


def _unpacked(saved: Any) -> Rulebook:
    statements, scopes, unlanded, troubles = saved
    return Rulebook(list(map(Rule, Content.unpack(statements)[0], scopes)), unlanded, troubles)


def is_in_use(repository: Repository) -> bool:
    """A hook that is installed for all of a user's repositories must cost the others nothing."""
    signs = (*paths.FOLDERS, fragments.FOLDER, ledger_path(repository))
    on_other_branches = (f"{repository.shared_state_dir}/{name}" for name in _SIGNS)
    places = (*map(repository.path, signs), *on_other_branches)
    return any(map(os.path.lexists, places)) or any(one.stamps(repository).files for one in YOURS)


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
