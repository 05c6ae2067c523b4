"""Closing and reopening threads."""

from collections.abc import Iterable
from itertools import filterfalse

from gitthreads.errors import FileError, Note, ThreadError
from gitthreads.formats.document import Document
from gitthreads.formats.edit import Edit
from gitthreads.git.work_tree.status import is_ignored
from gitthreads.knowledge.duplicates import DUPLICATE_OF, survivor_of
from gitthreads.knowledge.sharing import may_be_shared
from gitthreads.knowledge.standing import statements_of
from gitthreads.knowledge.statement import disagreements
from gitthreads.model import CLOSING_FIELDS, Status, Thread, standing_resolutions
from gitthreads.store.fragments.storage import is_used_for
from gitthreads.system.lock import WriteLock
from gitthreads.text import one_line, plural, shell_word
from gitthreads.threads.names.lookup import load_to_write
from gitthreads.threads.store import ThreadStore
from gitthreads.threads.write import duplicates
from gitthreads.threads.write.learnings import (
    has_only_generated_changes,
    learnings_path,
    read_learnings,
    record_learnings,
)
from gitthreads.threads.write.validation import clean_text
from gitthreads.threads.write.writer import Writer, writer_for

# The entry holds the whole resolution; front matter has a smaller limit.
_REASON_CHARACTERS = 4000
_NAMED = 5


def close_thread(
    store: ThreadStore,
    ref: str,
    resolution: str = "",
    *,
    learn: bool = False,
    duplicate_of: str | None = None,
    author: str | None = None,
    commit: bool | None = None,
) -> Thread:
    """Resolve a thread. `learn` copies its lessons to LEARNINGS.md.

    `duplicate_of` names the thread that carries on, and makes the resolution optional.
    """
    return close_threads(
        store,
        [ref],
        resolution,
        learn=learn,
        duplicate_of=duplicate_of,
        author=author,
        commit=commit,
    )[0]


def close_threads(
    store: ThreadStore,
    refs: Iterable[str],
    resolution: str = "",
    *,
    learn: bool = False,
    duplicate_of: str | None = None,
    author: str | None = None,
    commit: bool | None = None,
) -> list[Thread]:
    """Resolve several threads, or none of them if one cannot be."""
    writer = writer_for(store, author, commit)
    content = clean_text(resolution, "the resolution", required=duplicate_of is None)
    survivor, link = None, {}
    if duplicate_of is not None:
        survivor = load_to_write(writer.repository, duplicate_of, writer.notify).thread
        link = {DUPLICATE_OF: survivor.id}
        content = f"Duplicate of {duplicates.reference_to(survivor)}. {content}".strip()

    def plan(document: Document) -> Edit:
        thread = document.thread
        if not thread.active:
            hint = f"see how with `gitthreads show {shell_word(thread.id)}`"
            raise ThreadError(f"{thread.id} is already resolved", hint=hint)
        if survivor:
            duplicates.check_survivor(survivor, thread)
        # A thread that was reopened by hand still has them.
        earlier = " ".join(entry.id for entry in standing_resolutions(thread.entries))
        links = link | ({"settles": earlier} if earlier else {})
        entry = writer.entry(thread, "resolution", content, **links)
        closing = {"closed_at": entry.timestamp, "closed_reason": content[:_REASON_CHARACTERS]}
        fields = closing if thread.wait else {}
        return Edit(entry, status=Status.RESOLVED, fields={**fields}, learn=learn)

    if learn:
        read_learnings(writer.repository)  # if it cannot be read, close nothing
    threads = writer.change(refs, plan)
    also = []
    for thread in threads:
        if survivor and survivor.store == thread.store:  # the link quotes its title
            also.append(_link(writer, survivor, thread))
        for remark in _left_open(thread):
            writer.notify(Note(remark))
    writer.finish("close", threads, *also, *(_learn(writer, threads) if learn else ()))
    return threads


def reopen_thread(
    store: ThreadStore,
    ref: str,
    reason: str,
    *,
    author: str | None = None,
    commit: bool | None = None,
) -> Thread:
    """Make a resolved thread active again. Its resolution entry stays."""
    writer = writer_for(store, author, commit)
    content = clean_text(reason, "the reason")
    survivors: list[str] = []

    def plan(document: Document) -> Edit:
        thread = document.thread
        if thread.active:
            hint = f"add to it with `gitthreads append {shell_word(thread.id)} TEXT`"
            raise ThreadError(f"{thread.id} is not resolved", hint=hint)
        survivors.extend(filter(None, [survivor_of(thread)]))
        # After a merge of two closes, there is more than one resolution to reopen.
        standing = " ".join(entry.id for entry in standing_resolutions(thread.entries))
        entry = writer.entry(thread, "note", content, **{"reopens": standing} if standing else {})
        fields = dict.fromkeys(CLOSING_FIELDS) if thread.wait else {}
        return Edit(entry, status=Status.IN_PROGRESS, fields=fields)

    [thread] = writer.change([ref], plan)
    also = []
    try:
        linked = writer.change(
            survivors, lambda survivor: duplicates.unlink_edit(writer, survivor.thread, thread)
        )
        also = [survivor.path for survivor in linked]
    except (ThreadError, FileError) as error:  # the thread is reopened, so only warn
        writer.notify(f"{survivors[0]} may still name it as a duplicate: {error}")
    writer.finish("reopen", [thread], *also)
    return thread


def _link(writer: Writer, survivor: Thread, duplicate: Thread) -> str:
    try:
        writer.change(
            [survivor.path], lambda found: duplicates.link_edit(writer, found.thread, duplicate)
        )
    except FileError as error:
        error.message += f"; {duplicate.id} is closed, but {survivor.id} has no link to it"
        raise
    return survivor.path


def _left_open(thread: Thread) -> list[str]:
    statements = statements_of(thread)
    steps = [one for one in statements if one.kind == "next" and "left_open" in one.attributes]
    unfinished = {
        "next step": [(step.id, step.text) for step in steps],
        "disagreement": [
            (found.sides[-1].id, " / ".join(side.text for side in found.sides))
            for found in disagreements(statements)
        ],
        "question": [(asked.id, asked.text) for asked in thread.questions if asked.open],
    }
    remarks = []
    for noun, items in unfinished.items():
        lines = [f"  {name}  {one_line(text, 100)}" for name, text in items[:_NAMED]]
        lines += [f"  and {len(items) - _NAMED} more"] if items[_NAMED:] else []
        heading = f"{thread.id} is closed with {plural(len(items), f'open {noun}')}:"
        remarks += ["\n".join([heading, *lines])] if items else []
    return remarks


def _learn(writer: Writer, threads: list[Thread]) -> list[str]:
    """Record the lessons, and return the path to commit with the threads, if any."""
    repository = writer.repository
    path = learnings_path(repository)
    for one in filterfalse(may_be_shared, threads):
        writer.notify(f"{one.id} is {one.store}, so its lessons are kept out of {path}")
    if not (threads := list(filter(may_be_shared, threads))):
        return []
    if not is_ignored(repository, path):
        private = [one for one in threads if is_ignored(repository, one.path)]
        for one in private:
            writer.notify(f"git ignores {one.path}, so its lessons are kept out of {path}")
        if not (threads := [one for one in threads if one not in private]):
            return []
    if not (threads := [one for one in threads if not is_used_for(repository, one.path)]):
        writer.notify(Note(f"`gitthreads fold` will add the lessons to {path}"))
        return []
    try:
        with WriteLock(repository.root):
            count = record_learnings(repository, threads)
    except FileError as error:
        names = ", ".join(thread.id for thread in threads)
        error.message += f"; {names} is closed, but its lessons are not recorded"
        error.hint = f"{error.hint or 'fix the file'}: `reopen` it, then `close --learn`"
        raise
    if not count:
        writer.notify(f"no decision, finding or seed is new to {path}")
    elif not writer.commits:
        writer.notify(Note(f"added its lessons to {path}"))
    else:
        if has_only_generated_changes(repository):
            return [path]
        writer.notify(f"{path} has other uncommitted edits, so it is left out of the commit")
    return []
