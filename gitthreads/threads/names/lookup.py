"""Finding the thread that a name means."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING

from gitthreads.errors import FileError, GitthreadsError, Note, ThreadError
from gitthreads.formats.document import Document
from gitthreads.git.repository import Repository
from gitthreads.index.index import Index
from gitthreads.model import Summary, Thread
from gitthreads.sources import threads
from gitthreads.sources.others import YOURS, OtherStores, linked, worktrees
from gitthreads.store import paths
from gitthreads.store.fragments.folder import is_fragment_path
from gitthreads.store.fragments.orphans import with_orphans
from gitthreads.store.packages import command_in, other_packages, visible_folders
from gitthreads.store.reading import load
from gitthreads.store.sparse import checkout_hint, hidden_threads
from gitthreads.text import PERSONAL, PRIVATE, SHARED, UNMERGED, one_line, plural, shell_word
from gitthreads.threads.names.matching import matches, nearest

if TYPE_CHECKING:
    from gitthreads.sources.stores.kinds import OtherStore

_CANDIDATES_SHOWN = 10


def load_named(repository: Repository, ref: str, *, strict: bool = False) -> Document:
    document = load(repository, resolve(repository, ref, strict=strict))
    if document is None:
        raise _no_such_thread(repository, ref, {})
    return document if document.summary.store else with_orphans(repository, document)


def load_to_write(repository: Repository, ref: str, notify: Callable[[str], None]) -> Document:
    document = load_named(repository, ref, strict=True)
    name_choice(ref, document.summary, notify)
    return document


def name_choice(ref: str, found: Summary, notify: Callable[[str], None]) -> None:
    """Unless REF is its path or the start of its id, say which thread a write is for."""
    given = paths.folded(ref)
    if given != paths.folded(found.path) and not paths.folded(found.id).startswith(given):
        notify(Note(f'{one_line(ref, 80)!r} is {found.id}, "{one_line(found.title, 100)}"'))


def resolve(repository: Repository, ref: str, *, strict: bool = False) -> str:
    """The path of the one thread that REF means. `strict` is for writers: see `matches`.

    A write never goes to a shared thread while REF could mean one of yours, since that would
    publish it. So a teammate's new `staging` does not take what was for `private:my-staging-box`.
    """
    if _read_only_store(repository, ref):
        hint = "write to it there, or open a thread here"
        raise ThreadError(f"{one_line(ref, 80)} is read-only in this checkout", hint=hint)
    name, rest = _qualified(ref)
    if name not in (SHARED, PRIVATE, PERSONAL):
        name, rest = "", ref
    yours = {} if name == SHARED else your_titles(repository, name)
    if ref in yours:
        return ref
    same = [path for path in yours if paths.folded(_name_of(path)) == paths.folded(rest)]
    spellings = _spellings(repository, rest) if name in ("", SHARED) else []
    found = same + [path for path in spellings if _exists_as_spelled(repository, path)]
    alike = [] if same else _matches_among(yours, rest, strict)
    if len(found) == 1 and not (strict and alike):
        return found[0]
    titles, unreadable = _titles(repository) if name in ("", SHARED) else ({}, None)
    if not same:
        found = matches(rest, titles, strict=strict) + alike
    if len(found) > 1:
        raise _ambiguous(rest, found, titles | yours)
    if found:
        return found[0]
    raise unreadable or _no_such_thread(repository, ref if yours else rest, titles | yours)


def _matches_among(yours: dict[str, str], ref: str, strict: bool) -> list[str]:
    """The best in each of your stores."""
    found: list[str] = []
    for folder in sorted(set(map(os.path.dirname, yours))):
        own = {_as_if_here(path): path for path in yours if os.path.dirname(path) == folder}
        titles = {one: yours[path] for one, path in own.items()}
        found += (own[one] for one in matches(ref, titles, strict=strict))
    return found


def read_only_thread(repository: Repository, ref: str) -> Thread | None:
    """The thread that `LINK:ID` or `@BRANCH:ID` means. None for any other REF."""
    if not (store := _read_only_store(repository, ref)):
        return None
    from gitthreads.sources.stores.record import load_from  # few REFs need the ledger's parser

    titles = dict.fromkeys(filter(paths.is_thread_path, store.versions()), "")
    path = match_ref(_qualified(ref)[1], titles)
    if not (found := path and load_from(repository, store, path)):
        hint = "`gitthreads recall TEXT` gives what is known there"
        raise ThreadError(f"no thread matches {one_line(ref, 80)!r}", hint=hint)
    return found[1]


def your_titles(repository: Repository, name: str = "") -> dict[str, str]:
    """The path and title of each private and personal thread, or of those in the store named."""
    sources = [one for one in YOURS if name in ("", one.NAME) and one.may_exist(repository)]
    if not sources:
        return {}
    index = Index(repository, *sources)
    for error in (error for stamps in index.stamps.values() for error in stamps.errors):
        raise error  # the REF may mean one of these
    titles = {path: "" for source in sources for path in index.paths(source)}
    return titles | {found["path"]: found["title"] for found in index.fields("TRUE")}


def _qualified(ref: str) -> tuple[str, str]:
    """The store's name and the rest. A title may have a colon too, with a space after it."""
    name, _, rest = ref.partition(":")
    return (name, rest) if rest[:1].strip() else ("", ref)


def _read_only_store(repository: Repository, ref: str) -> "OtherStore | None":
    name = _qualified(ref)[0]
    source = worktrees if name.startswith(UNMERGED) else linked
    stores = _read_only_stores(repository, source) if name else ()
    return next((one for one in stores if one.name == name), None)


def _read_only_stores(repository: Repository, *sources: OtherStores) -> "Iterator[OtherStore]":
    for source in (one for one in sources if one.may_exist(repository)):
        from gitthreads.sources.stores.kinds import stores_of  # few REFs need it

        yield from stores_of(repository, source.NAME)


def _name_of(path: str) -> str:
    return paths.id_of(path).partition(":")[2]


def _as_if_here(path: str) -> str:
    return paths.path_of(_name_of(path), kt=False)


def match_ref(ref: str, titles: Mapping[str, str], *, strict: bool = False) -> str | None:
    """The path that REF means among these paths and their titles, if it means one."""
    found = matches(ref, titles, strict=strict)
    if len(found) > 1:
        raise _ambiguous(ref, found, titles)
    return found[0] if found else None


def all_titles(repository: Repository) -> dict[str, str]:
    """Each thread's path with its title."""
    return _titles(repository)[0] | your_titles(repository)


def _titles(repository: Repository) -> tuple[dict[str, str], FileError | None]:
    """The titles, and why a folder that may hold more could not be read."""
    index = Index(repository, threads)
    titles = dict.fromkeys(index.paths(threads), "")  # a broken file still answers to its id
    titles |= {found["path"]: found["title"] for found in index.fields("TRUE")}
    unreadable = (
        FileError(cause, path=folder, line=line, hint=hint)
        for folder, (line, cause, hint) in index.failures().items()
        if folder not in titles and not is_fragment_path(folder)
    )
    return titles, next(unreadable, None)


def _spellings(repository: Repository, ref: str) -> list[str]:
    files = [f"{at}/{ref}{end}" for at in visible_folders(repository) for end in (".md", ".json")]
    return list(filter(paths.is_thread_path, [*files, ref]))


def _exists_as_spelled(repository: Repository, path: str) -> bool:
    location = repository.path(path)
    if not os.path.lexists(location) or os.path.isdir(location):
        return False
    # Where the file system ignores letter case, only a listing knows the true spelling.
    return not os.path.lexists(repository.path(path.swapcase()))


def _ambiguous(ref: str, found: list[str], titles: Mapping[str, str]) -> ThreadError:
    ids = [paths.id_of(path) for path in found]
    if any(map(os.path.isabs, found)):
        ids = [name if ":" in name else f"{SHARED}:{name}" for name in ids]
    names = ids if len(set(ids)) == len(ids) else found
    lines = [
        f"  {name}  {one_line(titles[path], 60)}" for name, path in zip(names, found, strict=True)
    ]
    if len(lines) > _CANDIDATES_SHOWN:
        lines[_CANDIDATES_SHOWN:] = [f"  and {len(lines) - _CANDIDATES_SHOWN} more"]
    return ThreadError(
        "\n".join([f"{ref!r} matches {plural(len(found), 'thread')}:", *lines]),
        hint="name one of them in full",
    )


def _no_such_thread(repository: Repository, ref: str, titles: Mapping[str, str]) -> ThreadError:
    hidden = [path for path in hidden_threads(repository) if path in _spellings(repository, ref)]
    if hidden:
        return ThreadError(f"{ref} is outside the sparse checkout", hint=checkout_hint(hidden))
    for package, files in other_packages(repository).items():
        if any(paths.folded(paths.id_of(path)) == paths.folded(ref) for path in files):
            hint = f"start the command with `{command_in(repository, package)}`"
            return ThreadError(f"{one_line(ref)} is a thread of {one_line(package)}", hint=hint)
    for other in _read_only_stores(repository, worktrees, linked):
        with suppress(GitthreadsError):
            if ref in map(paths.id_of, filter(paths.is_thread_path, other.versions())):
                hint = (
                    f"read it with `gitthreads show {one_line(shell_word(f'{other.name}:{ref}'))}`"
                )
                return ThreadError(f"no thread matches {ref!r} in this checkout", hint=hint)
    hint = "run `gitthreads list --all`; `--everywhere` adds other worktrees and branches"
    if near := nearest(ref, titles):
        title = f' It is "{one_line(titles[near], 60)}"' if titles[near] else ""
        hint = f"did you mean {shell_word(paths.id_of(near))}?{title}"
    return ThreadError(f"no thread matches {one_line(ref, 80)!r}", hint=hint)
