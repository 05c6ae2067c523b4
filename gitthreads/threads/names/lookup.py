"""Finding the thread that a name means."""

import os
from collections.abc import Callable, Mapping

from gitthreads.errors import FileError, Note, ThreadError
from gitthreads.formats.document import Document
from gitthreads.git.repository import Repository
from gitthreads.index.index import Index
from gitthreads.model import Summary
from gitthreads.sources import threads
from gitthreads.store import paths
from gitthreads.store.fragments.folder import is_fragment_path
from gitthreads.store.fragments.orphans import with_orphans
from gitthreads.store.packages import command_in, other_packages, visible_folders
from gitthreads.store.reading import load
from gitthreads.store.sparse import checkout_hint, hidden_threads
from gitthreads.text import one_line, plural, shell_word
from gitthreads.threads.names.matching import matches, nearest

_CANDIDATES_SHOWN = 10


def load_named(repository: Repository, ref: str, *, strict: bool = False) -> Document:
    document = load(repository, resolve(repository, ref, strict=strict))
    if document is None:
        raise _no_such_thread(repository, ref, {})
    return with_orphans(repository, document)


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
    """The path of the one thread that REF means. `strict` is for writers: see `matches`."""
    exact = [path for path in _spellings(repository, ref) if _exists_as_spelled(repository, path)]
    if len(exact) == 1:
        return exact[0]
    titles, unreadable = _titles(repository)
    if path := match_ref(ref, titles, strict=strict):
        return path
    raise unreadable or _no_such_thread(repository, ref, titles)


def match_ref(ref: str, titles: Mapping[str, str], *, strict: bool = False) -> str | None:
    """The path that REF means among these paths and their titles, if it means one."""
    found = matches(ref, titles, strict=strict)
    if len(found) > 1:
        raise _ambiguous(ref, found, titles)
    return found[0] if found else None


def all_titles(repository: Repository) -> dict[str, str]:
    """Each thread's path with its title."""
    return _titles(repository)[0]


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
    hint = "run `gitthreads list --all`; `--everywhere` adds other worktrees and branches"
    if near := nearest(ref, titles):
        title = f' It is "{one_line(titles[near], 60)}"' if titles[near] else ""
        hint = f"did you mean {shell_word(paths.id_of(near))}?{title}"
    return ThreadError(f"no thread matches {one_line(ref, 80)!r}", hint=hint)
