"""Other copies of redacted text: cleaning those that are ours, and naming the rest."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from gitthreads.branches.redact.eraser import Eraser, is_short
from gitthreads.branches.redact.past_redactions import TRAILER
from gitthreads.errors import FileError, GitthreadsError
from gitthreads.formats.document import Document
from gitthreads.formats.encoding import decode
from gitthreads.formats.fragments.replay import Held
from gitthreads.formats.links import FORMER_IDS
from gitthreads.git.process import ask
from gitthreads.git.repository import Repository, confined
from gitthreads.ledger.file import grammar, storage
from gitthreads.ledger.file.fragments import with_fragments
from gitthreads.ledger.file.lock import LedgerLock
from gitthreads.store import paths
from gitthreads.store.atomic_write import write_if_unchanged
from gitthreads.store.fragments.folder import fragment_paths, read_files
from gitthreads.store.ledger_location import ledger_path
from gitthreads.store.page_folders import page_folders
from gitthreads.store.reading import load
from gitthreads.store.scan import thread_paths
from gitthreads.system.files import read_file
from gitthreads.text import shell_word
from gitthreads.threads.names.lookup import your_titles
from gitthreads.threads.names.new_id import slug_of


def returned_fragments(document: Document) -> list[str]:
    """Those that came back after their fold, with an entry that has since been redacted."""
    entries = (document.unfolded or document).entries
    former = {name for one in entries for name in str(one.attributes.get(FORMER_IDS, "")).split()}
    changes = document.changes if former else ()
    return [one.fragment.path for one in changes if one.edit.entry and one.edit.entry.id in former]


def folded_copies(document: Document, erase: Eraser) -> list[str]:
    """The fragments that the thread has already, and that hold the text."""
    held = Held(document.unfolded or document)
    texts = {
        one.fragment.path: f"{one.fragment.body}\n{one.fragment.values}"
        for one in document.changes
        if one in held
    }
    return [path for path, text in texts.items() if erase(text) != text]


def clean_ledger(repository: Repository, erase: Eraser) -> list[str]:
    """The files that it wrote: none, if more than the text would change."""
    path = ledger_path(repository)
    with suppress(GitthreadsError):  # `other_copies` names it
        if not is_in_ledger(repository, erase):
            return []
        with LedgerLock(repository, path).held():
            files = read_files(repository, fragment_paths(repository, path, ledger=True))
            old = {name: data for name, data in files.items() if isinstance(data, bytes)}
            old |= {path: data} if (data := storage.read_ledger_file(repository, path)) else {}
            sources = {name: decode(data, name) for name, data in old.items()}
            new = {name: source.encode(erase(source.text)) for name, source in sources.items()}
            if _ledger_shape(old, path) != _ledger_shape(new, path):
                return []
            changed = [name for name in old if new[name] != old[name]]
            for name in changed:
                write_if_unchanged(
                    storage.location_of(repository, name), new[name], old[name], name
                )
            return changed
    return []


def _ledger_shape(files: dict[str, bytes], path: str) -> object:
    fragments = {name: data for name, data in files.items() if name != path}
    data = with_fragments(files.get(path), fragments, path) if fragments else files.get(path)
    ledger = grammar.parse(data, path)
    classes = [one.class_name for lines in (ledger.rules, ledger.retired) for one in lines]
    return classes, [(hit.class_name, hit.thread) for hit in ledger.hits]


def is_in_ledger(repository: Repository, erase: Eraser) -> bool:
    text = (storage.read_ledger(repository, ledger_path(repository)) or b"").decode(
        errors="replace"
    )
    return erase(text) != text


def is_in_name(document: Document, erase: Eraser) -> bool:
    """An id is made from the title, in lower case and perhaps cut short."""
    name, title = document.summary.id.rpartition(":")[2], document.summary.title
    words = (re.sub(r"[\W_]+", "-", text.lower()).strip("-") for text in erase.texts)
    is_cut = erase(title) != title and name == slug_of(title) and name not in slug_of(erase(title))
    return (
        is_cut or erase(name) != name or any(word and word[:20] in name.lower() for word in words)
    )


def other_copies(repository: Repository, document: Document, erase: Eraser) -> Iterator[str]:
    thread, ledger = document.summary, ledger_path(repository)
    if is_in_name(document, erase):
        yield (
            f"the id, which is the file's name, has it too; rename {thread.path}"
            + " with `git mv`" * (not thread.store)
        )
    for error in document.skipped:
        yield f"{error.path} could not be applied, so look for the text there yourself"
    for path in (*thread_paths(repository), *your_titles(repository)):
        with suppress(FileError):  # every listing names a file that cannot be read
            other = None if path == thread.path else load(repository, path)
            if other and erase.finds_in(other):
                yield f"{other.summary.id} has the same text; redact it there too"
    with suppress(GitthreadsError):  # `doctor` names a ledger that cannot be read
        if is_in_ledger(repository, erase):
            how = f"edit it, and commit with `--trailer '{TRAILER}: REASON'`"
            yield f"{ledger} has the same text; {how}"
    pages = page_folders(repository)
    for folder in pages:
        command = f"gitthreads browse --output {shell_word(folder)}"
        yield f"the pages in {folder} may have the text; run `{command}`, and publish them again"
    for path in _files_with(repository, erase):
        is_named = path == ledger or paths.is_thread_path(path) or path.startswith(".gitthreads/")
        if not is_named and not any(
            repository.path(path).startswith(one + os.sep) for one in pages
        ):
            yield f"{path} has the same text"


def _files_with(repository: Repository, erase: Eraser) -> Iterator[str]:
    """Any other in the work tree. The text goes by standard input, where `ps` does not show it."""
    wanted = (text for text in erase.texts if not (is_short(text) and text.isalpha()))
    if words := "\n".join(max(text.split(), key=len) for text in wanted):
        options = ("-lzIF", "--untracked", "--full-name", "--no-recurse-submodules", "-f", "-")
        for path in ask(repository, "grep", *options, stdin=os.fsencode(words)).fields:
            with suppress(FileError):
                data = read_file(confined(repository, path), storage.SIZE_LIMIT, path) or b""
                if erase(text := data.decode(errors="replace")) != text:
                    yield path
