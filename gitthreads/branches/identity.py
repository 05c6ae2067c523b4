"""Telling whether two files hold the same thread, or two that only look alike."""

from gitthreads.formats.document import Document
from gitthreads.formats.links import FORMER_IDS
from gitthreads.formats.traits import traits_of
from gitthreads.git.changes import file_edits
from gitthreads.git.repository import Repository
from gitthreads.model import FORMER_TITLE, Entry, Thread, short_hash
from gitthreads.store import paths
from gitthreads.threads.elsewhere.committed import read_threads

# The attribute, on the note that `reconcile` adds, that holds the former id.
RENAMED_FROM = "renamed_from"


def identity(thread: Thread) -> tuple[object, ...]:
    if traits_of(thread).context_is_first_entry:
        return thread.format, thread.opened, thread.entries[:1]
    # A file with no title takes its file name as one, and a move changes that.
    title = None if thread.title == thread.id.rpartition("/")[2] else thread.title
    return thread.format, thread.created, title


def fingerprint(thread: Thread) -> str:
    """A short hash that every clone computes alike, to tell apart threads that had one id."""
    first = thread.entries[:1] if traits_of(thread).context_is_first_entry else ()
    return short_hash(f"{thread.created} {thread.title}{first[0].id if first else ''}")


def former_names(thread: Thread) -> set[str]:
    former = (entry.attributes.get(RENAMED_FROM) for entry in thread.entries)
    return {name for name in former if isinstance(name, str)}


def names(thread: Thread) -> set[str]:
    return {thread.id, *former_names(thread)}


def have_different_uids(one: Thread, other: Thread) -> bool:
    """Proof that the two were opened apart. Threads from 0.1.0 and other tools have no uid."""
    return bool(one.uids and other.uids) and set(one.uids).isdisjoint(other.uids)


def is_same(one: Thread, other: Thread) -> bool:
    """Equal titles and opening times are not enough: the two must also have shared an id."""
    alike = identity(one) == identity(other) and not names(one).isdisjoint(names(other))
    return alike or is_retitled(one, other)


def is_retitled(one: Thread, other: Thread) -> bool:
    """Whether only the title or a redaction tells them apart. A squash hides that from history."""
    if one.opened == other.opened and names(one) & names(other) and _is_edited(one, other):
        return True
    if (one.path, one.created) != (other.path, other.created) or traits_of(one).ids_are_numbered:
        return False
    if one.uids and other.uids:
        return not have_different_uids(one, other)
    first = written_entries(one)[:1]
    # A rename note proves nothing: every thread renamed from one id gets the same one.
    is_its_own = bool(first) and RENAMED_FROM not in first[0].attributes
    return is_its_own and first == written_entries(other)[:1]


def titles(thread: Thread) -> set[str]:
    """A hash of each title that the thread has had."""
    former = (entry.attributes.get(FORMER_TITLE) for entry in thread.entries)
    return {short_hash(thread.title), *(name for name in former if isinstance(name, str))}


def _is_edited(one: Thread, other: Thread) -> bool:
    """Whether `edit` or `redact` recorded what one of them was before."""
    if one.format != other.format or have_different_uids(one, other):
        return False
    if not traits_of(one).context_is_first_entry:
        return one.title != other.title and bool(titles(one) & titles(other))
    ours, theirs = (
        {
            name
            for entry in thread.entries[:1]
            for name in (entry.id, *str(entry.attributes.get(FORMER_IDS, "")).split())
        }
        for thread in (one, other)
    )
    return one.entries[:1] != other.entries[:1] and bool(ours & theirs)


def resembles(before: Thread, after: Thread) -> bool:
    """Whether `after` could be `before` with a new title, or with its first entry redacted."""
    if have_different_uids(before, after):
        return False
    strong = [
        bool(before.uids and after.uids),
        before.opened == after.opened,
        not set(written_entries(before)).isdisjoint(after.entries),
    ]
    weak = [before.title == after.title, bool(before.context) and before.context == after.context]
    return before.format == after.format and any(strong) and sum(strong + weak) > 1


def written_entries(thread: Thread | None) -> list[Entry]:
    """The entries that never change, which leaves out notes typed by hand."""
    return [entry for entry in thread.entries if not entry.prose] if thread else []


def is_edit(repository: Repository, before: Thread, after: Thread) -> bool:
    """A new title needs proof: a shared uid, or a commit that changed it."""
    if not resembles(before, after):
        return False
    if before.title == after.title or not set(before.uids).isdisjoint(after.uids):
        return True
    files, known = {after.path}, {identity(after)}
    for old, new in file_edits(repository, paths.folder_of(after.path)):
        if new[0] not in files:
            continue
        files.add(old[0])
        read = read_threads(repository, [old, new])
        was, now = read[old], read[new]
        if isinstance(was, Document) and isinstance(now, Document):
            known |= {identity(was.thread)} if identity(now.thread) in known else set()
        if identity(before) in known:
            return True
    return False
