"""Checks on the thread files."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from gitthreads.audit.count import counted
from gitthreads.audit.queue import AUDITED, find_items
from gitthreads.errors import FileError
from gitthreads.formats.references import reference_key
from gitthreads.git.repository import Repository, confined
from gitthreads.knowledge.standing import statements_of
from gitthreads.setup.checks.finding import Finding, from_error
from gitthreads.setup.checks.snapshot import Snapshot
from gitthreads.setup.config_lines import append_lines
from gitthreads.setup.formatters import PRETTIER_IGNORE, unchecked_formatters
from gitthreads.sources.others import YOURS
from gitthreads.store import paths
from gitthreads.store.atomic_write import write_if_unchanged
from gitthreads.store.packages import command_in, other_packages
from gitthreads.store.reading import load
from gitthreads.store.sparse import hidden_threads
from gitthreads.text import composed, one_line, plural, shell_word
from gitthreads.threads.write.index_json import regenerate_index, write_indexes


def unreadable(snapshot: Snapshot) -> Iterator[Finding]:
    yield from (from_error("unreadable", error) for error in snapshot.errors)
    for path, (line, cause, hint) in snapshot.store.index(*YOURS).failures().items():
        yield from_error("unreadable", FileError(cause, path=path, line=line, hint=hint))
    for one in snapshot.doubts:
        yield Finding("encoding", "warning", one.message, one.hint or "", one.path, one.line)


def overlooked(snapshot: Snapshot) -> Iterator[Finding]:
    """Files that look like threads, and that no listing shows."""
    for folder in paths.FOLDERS:
        wanted = "KT-NUMBER.json" if folder == paths.KT_FOLDER else "NAME.md"
        for parent, folders, names in os.walk(snapshot.repository.path(folder)):
            folders[:] = sorted(filter(paths.is_searched_folder, folders))
            for name in sorted(names):
                path = os.path.relpath(os.path.join(parent, name), snapshot.repository.root)
                if _looks_like_a_thread(name) and not paths.is_thread_path(path):
                    hint = f"if it is a thread, name it {wanted} here, or move it"
                    yield Finding("overlooked", "warning", "is not read as a thread", hint, path)


def packages(snapshot: Snapshot) -> Iterator[Finding]:
    for package, files in other_packages(snapshot.repository).items():
        cause = f"holds {plural(len(files), 'thread')} that only commands run there can see"
        hint = f"run `{command_in(snapshot.repository, package)} doctor`"
        yield Finding("packages", "warning", cause, hint, package)


def _looks_like_a_thread(name: str) -> bool:
    lower = name.lower()
    if lower.endswith(".json"):
        return name[0] != "." and lower != paths.INDEX_NAME
    as_markdown = re.sub(r"(?i)\.(markdown|mdown|mdx|md\.txt)$", ".md", name)
    return paths.is_thread_name(as_markdown, kt=False)


def statuses(snapshot: Snapshot) -> Iterator[Finding]:
    for path, (line, in_front_matter, in_body) in snapshot.status_conflicts.items():
        cause = f"the status here is {in_body}, but the front matter's, {in_front_matter}, counts"
        yield Finding("status", "warning", cause, "make the two agree", path, line)


def ids(snapshot: Snapshot) -> Iterator[Finding]:
    by_id = defaultdict(list)
    for path in snapshot.files:
        by_id[paths.folded(paths.id_of(path))].append(path)
    for first, *others in by_id.values():
        for other in others:
            hint = f"rename one: `git mv {shell_word(other)} NEW-NAME`"
            yield Finding("ids", "error", f"has the same id as {first}", hint, other)
    for path, inner in snapshot.declared_ids.items():
        name = paths.id_of(path)
        if inner != name.rpartition("/")[2]:
            cause = f'its "id" is {one_line(str(inner), 40)}, but gitthreads knows it as {name}'
            yield Finding("ids", "warning", cause, f'set "id" to "{name}" in the file', path)


def references(snapshot: Snapshot) -> Iterator[Finding]:
    """Resolved threads are skipped: entries never change, so their warnings would never end."""
    names = [paths.id_of(path) for path in (*snapshot.files, *hidden_threads(snapshot.repository))]
    spellings = (*names, *(name.rpartition("/")[2] for name in names))
    known = {reference_key(name) for name in (*spellings, *(t.title for t in snapshot.threads))}
    for thread in (thread for thread in snapshot.threads if thread.active):
        missing = [
            reference
            for reference in thread.references
            if reference.startswith(("KT-", "[["))
            and composed(reference_key(reference)).partition("#")[0] not in known
        ]
        if missing:
            cause = f"no thread here matches {one_line(', '.join(missing), 200)}"
            hint = "look on other branches with `gitthreads list --all --everywhere`"
            yield Finding("references", "warning", cause, hint, thread.path)
        statements = statements_of(thread) if thread.linked_by("corrects") else []
        present = {one.id for one in statements}
        for one in (one for one in statements if "corrects" in one.attributes):
            if not present.issuperset(one.attributes["corrects"].split(" ")):
                cause = f"entry {one.entry} corrects an entry that was edited or removed"
                hint = f"see what happened with `git log -p -- {shell_word(thread.path)}`"
                yield Finding("references", "warning", cause, hint, thread.path)


def index(snapshot: Snapshot) -> Iterator[Finding]:
    if hidden_threads(snapshot.repository):
        return  # it cannot be checked, and the sparse check says why
    for path in regenerate_index(snapshot.store, check=True):
        # Rebuilding it would drop the row of a thread that cannot be read.
        folder = paths.folder_of(path)
        blocked = any((error.path or "").startswith(folder) for error in snapshot.errors)
        hint = "run `gitthreads index`" + (" once every thread can be read" if blocked else "")
        fix = None if blocked else snapshot.locked(write_indexes, folder)
        yield Finding("index", "error", "missing or stale", hint, path, fix=fix)


def formatters(snapshot: Snapshot) -> Iterator[Finding]:
    for found in unchecked_formatters(snapshot.repository):
        can_fix = found.file == PRETTIER_IGNORE
        fix = snapshot.locked(_ignore, found.lines) if can_fix else None
        yield Finding("formatter", "warning", found.cause, found.hint, fix=fix)
    for path in snapshot.flattened:
        cause = "a formatter turned the front matter into a heading"
        hint = (
            "restore it from git, or run `gitthreads doctor --fix`; mdformat-frontmatter avoids it"
        )
        fix = snapshot.locked(_restore, path)
        yield Finding("formatter", "warning", cause, hint, path, 1, fix=fix)


def _ignore(repository: Repository, lines: list[str]) -> None:
    append_lines(confined(repository, PRETTIER_IGNORE), lines)


def _restore(repository: Repository, path: str) -> None:
    document = load(repository, path)
    document = document and (document.unfolded or document)
    if document and (restored := document.restored()):
        write_if_unchanged(confined(repository, path), restored, document.source.data)


def citations(snapshot: Snapshot) -> Iterator[Finding]:
    if items := find_items(snapshot.store.index(*AUDITED)).items:
        kinds = ", ".join(f"{kind}: {n}" for kind, n in Counter(one.kind for one in items).items())
        cause = f"{counted(len(items))} ({kinds})"
        yield Finding("citations", "warning", cause, "run `gitthreads audit`")
