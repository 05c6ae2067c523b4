"""Finding the thread that a name means."""

import os
from collections.abc import Mapping

from gitthreads.errors import FileError, ThreadError
from gitthreads.formats.document import Document
from gitthreads.git.repository import Repository
from gitthreads.store import paths
from gitthreads.store.reading import load
from gitthreads.text import one_line, plural, shell_word

_CANDIDATES_SHOWN = 10


def load_named(repository: Repository, ref: str) -> Document:
    document = load(repository, resolve(repository, ref))
    if document is None:
        raise _no_such_thread(repository, ref, {})
    return document


def resolve(repository: Repository, ref: str) -> str:
    """The path of the one thread that REF means."""
    exact = [path for path in _spellings(ref) if _exists_as_spelled(repository, path)]
    if len(exact) == 1:
        return exact[0]
    from gitthreads.store.cache.catalog import read_views
    from gitthreads.store.cache.views import summaries

    views = read_views(repository, "active", "resolved")
    titles = dict.fromkeys(views["stamps"], "")  # a broken file still answers to its id
    titles |= {found.path: found.title for found in summaries(views["active"], views["resolved"])}
    if path := match_ref(ref, titles):
        return path
    for folder, (line, cause, hint) in views["problems"].items():
        if folder not in titles:  # the thread may be in there
            raise FileError(cause, path=folder, line=line, hint=hint)
    raise _no_such_thread(repository, ref, titles)


def match_ref(ref: str, titles: Mapping[str, str]) -> str | None:
    """The path that REF means among these paths and their titles, if it means one."""
    wanted = paths.folded(ref.strip())
    if not wanted:
        return None
    if wanted.startswith("kt-") and (number := paths.kt_number(wanted)):
        # KT-1 is KT-001, not the start of KT-100.
        numbered = paths.path_of(paths.kt_id(number), kt=True)
        if numbered in titles and ref not in map(paths.id_of, titles):
            return numbered
    threads = [
        (path, paths.folded(paths.id_of(path)), paths.folded(title))
        for path, title in sorted(titles.items())
    ]
    for matches in (
        (path for path in titles if ref in (path, paths.id_of(path))),
        (path for path, name, _ in threads if name == wanted),
        (path for path, _, title in threads if title == wanted),
        (path for path, name, _ in threads if name.startswith(wanted)),
        (path for path, _, title in threads if wanted in title),
        (path for path, name, _ in threads if name.rpartition("/")[2].startswith(wanted)),
    ):
        if found := sorted(matches, key=paths.id_of):
            if len(found) > 1:
                raise _ambiguous(ref, found, titles)
            return found[0]
    return None


def _spellings(ref: str) -> list[str]:
    candidates = (paths.path_of(ref, kt=False), paths.path_of(ref, kt=True), ref)
    return [path for path in candidates if paths.is_thread_path(path)]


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
    from difflib import get_close_matches

    from gitthreads.store.sparse import checkout_hint, hidden_threads

    hidden = [path for path in hidden_threads(repository) if path in _spellings(ref)]
    if hidden:
        return ThreadError(f"{ref} is outside the sparse checkout", hint=checkout_hint(hidden))
    nearest = get_close_matches(ref[:100], map(paths.id_of, titles), n=1, cutoff=0.7)
    look = "run `gitthreads list --all`; `--everywhere` adds other worktrees and branches"
    hint = f"did you mean {shell_word(nearest[0])}?" if nearest else look
    return ThreadError(f"no thread matches {one_line(ref, 80)!r}", hint=hint)
