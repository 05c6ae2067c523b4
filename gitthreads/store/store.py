"""The threads of one worktree."""

from __future__ import annotations

import os
import warnings

from gitthreads import times
from gitthreads.errors import FileError, Note, ThreadError
from gitthreads.formats.document import Document, Draft, Edit
from gitthreads.git.repository import Repository
from gitthreads.model import CLOSING_FIELDS, Status, Thread, standing_resolutions
from gitthreads.store import paths
from gitthreads.store.lookup import load_named
from gitthreads.store.validation import clean_tags, clean_text
from gitthreads.system.lock import WriteLock
from gitthreads.text import plural, shell_word

TYPE_CHECKING = False
if TYPE_CHECKING:
    import builtins
    from collections.abc import Callable, Iterable, Mapping
    from typing import Self

    from gitthreads.model import Problem
    from gitthreads.store.cache.catalog import Progress
    from gitthreads.store.citations.recording import Files
    from gitthreads.store.listing import Listing
    from gitthreads.store.writing import Writer

# The entry holds the whole resolution; front matter has a smaller limit.
_REASON_CHARACTERS = 4000


class ThreadStore:
    """Reads and writes threads. `ref` is an id, a prefix of one, a title or part of one.

    Writers take `author` (by default from the environment or git) and `commit` (by default the
    `gitthreads.autoCommit` setting).
    """

    def __init__(self, repository: Repository, notify: Callable[[str], None] | None = None) -> None:
        self.repository = repository
        self.notify = notify or _warn
        self.progress: Progress | None = None

    @classmethod
    def discover(
        cls,
        path: str | os.PathLike[str] | None = None,
        *,
        notify: Callable[[str], None] | None = None,
    ) -> Self:
        """The store of the worktree that holds `path`. Notices go to `notify`, else `warnings`."""
        return cls(Repository.discover(path), notify)

    @property
    def root(self) -> str:
        return self.repository.root

    def get(self, ref: str, *, at: str | None = None) -> Thread:
        """The thread in the work tree, or as it is `at` a commit or branch."""
        if at is None:
            return load_named(self.repository, ref).thread
        from gitthreads.store.elsewhere.committed import thread_at

        return thread_at(self.repository, ref, at)

    def list(
        self,
        status: str = "active",
        *,
        tags: Iterable[str] = (),
        ref: str | None = None,
        owner: str | None = None,
        stale: int | None = None,
        everywhere: bool = False,
    ) -> Listing:
        """Summaries, most recently active first. `status` may also be "active" or "all".

        `everywhere` adds the threads of other worktrees and unmerged branches.
        """
        from gitthreads.store.cache.catalog import read_views
        from gitthreads.store.cache.views import problems_in, summaries
        from gitthreads.store.listing import Filter, Listing

        wanted = Filter(status, tags=tags, ref=ref, owner=owner, stale=stale)
        if everywhere:
            from gitthreads.store.elsewhere.everywhere import list_everywhere

            return list_everywhere(self.repository, self.list("all"), wanted)
        views = read_views(self.repository, *wanted.views, progress=self.progress)
        found = list(filter(wanted.matches, summaries(*(views[name] for name in wanted.views))))
        unreadable = sum(path in views["stamps"] for path in views["problems"])
        hidden = len(views["stamps"]) - unreadable - len(found)
        listing = Listing(found, problems_in(views["problems"]), hidden)
        warn_if_incomplete(self, listing.problems)
        return listing

    def open(
        self,
        title: str,
        *,
        context: str = "",
        tags: Iterable[str] = (),
        id: str | None = None,
        format: str | None = None,
        author: str | None = None,
        commit: bool | None = None,
    ) -> Thread:
        """Start a thread. `format` is "silver" (markdown) or "kt" (JSON)."""
        writer = self._writer(author, commit)
        draft = Draft(
            clean_text(title, "the title"),
            timestamp=times.format_timestamp(times.now()),
            author=writer.author,
            context=clean_text(context, "the context", required=False),
            tags=clean_tags(tags),
        )
        thread = writer.create(draft, kt=writer.uses_kt(format, id), thread_id=id)
        writer.finish("open", [thread])
        return thread

    def append(
        self,
        ref: str,
        text: str,
        *,
        type: str = "note",
        corrects: int | str | None = None,
        answers: int | str | None = None,
        done: int | str | None = None,
        confirms: int | str | None = None,
        files: Files = (),
        tags: Iterable[str] = (),
        attributes: Mapping[str, str] | None = None,
        author: str | None = None,
        commit: bool | None = None,
    ) -> Thread:
        """Add an entry. `corrects`, `answers`, `done` and `confirms` take an id or a number.

        `files` are the code that it cites, each `PATH[:LINE[-LINE]]` from the current folder.
        """
        from gitthreads.store.linking import (
            check_attributes,
            correction_links,
            done_text,
            open_step,
        )
        from gitthreads.store.writing import append_edit, check_entry_type

        check_entry_type(type)
        check_attributes(attributes or {})
        content = clean_text(text, "the entry", required=done is None)
        new_tags = clean_tags(tags)
        writer = self._writer(author, commit)
        citing = None
        if files or corrects is not None or confirms is not None:
            from gitthreads.store.citations.recording import Citing

            citing = Citing(self.repository, files, self.notify)

        def plan(document: Document) -> Edit:
            thread = document.thread
            said, links = content, dict(attributes or {})
            if corrects is not None:
                links |= correction_links(thread, _entry_id(thread, corrects), self.notify)
            if answers is not None:
                from gitthreads.store.questions import answer_link

                links["answers"] = answer_link(document, answers, self.notify)
            if done is not None:
                step = open_step(thread, _entry_id(thread, done))
                said, links["done"] = content or done_text(step), step.id
            if citing:
                confirmed = None if confirms is None else _entry_id(thread, confirms)
                links |= citing.attributes(thread, links.get("corrects"), confirmed)
            if confirms is not None and not thread.active:
                return Edit(writer.entry(thread, type, said, **links))
            return append_edit(thread, writer.entry(thread, type, said, **links), new_tags)

        threads = writer.change([ref], plan)
        writer.finish(f"add a {type.replace('next', 'next step')} to", threads)
        return threads[0]

    def close(
        self,
        ref: str,
        resolution: str,
        *,
        learn: bool = False,
        author: str | None = None,
        commit: bool | None = None,
    ) -> Thread:
        """Resolve a thread. `learn` copies its decisions and findings to LEARNINGS.md."""
        return self.close_all([ref], resolution, learn=learn, author=author, commit=commit)[0]

    def close_all(
        self,
        refs: Iterable[str],
        resolution: str,
        *,
        learn: bool = False,
        author: str | None = None,
        commit: bool | None = None,
    ) -> builtins.list[Thread]:
        """Resolve several threads, or none of them if one cannot be."""
        content = clean_text(resolution, "the resolution")
        writer = self._writer(author, commit)

        def plan(document: Document) -> Edit:
            thread = document.thread
            if not thread.active:
                hint = f"see how with `gitthreads show {shell_word(thread.id)}`"
                raise ThreadError(f"{thread.id} is already resolved", hint=hint)
            entry = writer.entry(thread, "resolution", content)
            closing = {"closed_at": entry.timestamp, "closed_reason": content[:_REASON_CHARACTERS]}
            return Edit(entry, status=Status.RESOLVED, fields=closing if thread.wait else None)

        if not learn:
            threads = writer.change(refs, plan)
            writer.finish("close", threads)
            return threads
        from gitthreads.store.learnings import read_learnings

        read_learnings(self.repository)  # if it cannot be read, close nothing
        threads = writer.change(refs, plan)
        writer.finish("close", threads, *self._learn(threads, writer.commits))
        return threads

    def reopen(
        self, ref: str, reason: str, *, author: str | None = None, commit: bool | None = None
    ) -> Thread:
        """Make a resolved thread active again. Its resolution entry stays."""
        content = clean_text(reason, "the reason")
        writer = self._writer(author, commit)

        def plan(document: Document) -> Edit:
            thread = document.thread
            if thread.active:
                hint = f"add to it with `gitthreads append {shell_word(thread.id)} TEXT`"
                raise ThreadError(f"{thread.id} is not resolved", hint=hint)
            # After a merge of two closes, there is more than one resolution to reopen.
            standing = " ".join(entry.id for entry in standing_resolutions(thread.entries))
            entry = writer.entry(
                thread, "note", content, **{"reopens": standing} if standing else {}
            )
            fields = dict.fromkeys(CLOSING_FIELDS) if thread.wait else None
            return Edit(entry, status=Status.IN_PROGRESS, fields=fields)

        threads = writer.change([ref], plan)
        writer.finish("reopen", threads)
        return threads[0]

    def regenerate_index(self, *, check: bool = False) -> builtins.list[str]:
        """Rewrite each stale index.json, and return their paths. `check` writes nothing."""
        from gitthreads.store.index import is_kept_current, stale_indexes, write_indexes

        if check:
            kept = [folder for folder in paths.FOLDERS if is_kept_current(self.repository, folder)]
            return list(stale_indexes(self.repository, *kept))
        with WriteLock(self.root):
            return write_indexes(self.repository, *paths.FOLDERS)

    def _writer(self, author: str | None, commit: bool | None) -> Writer:
        from gitthreads.store.writing import Writer

        return Writer(self.repository, self.notify, author=author, commit=commit)

    def _learn(self, threads: builtins.list[Thread], commits: bool) -> builtins.list[str]:
        """Record the lessons, and return the path to commit with the threads, if any."""
        from gitthreads.store.learnings import (
            has_only_generated_changes,
            learnings_path,
            record_learnings,
        )

        path = learnings_path(self.repository)
        try:
            with WriteLock(self.root):
                count = record_learnings(self.repository, threads)
        except FileError as error:
            names = ", ".join(thread.id for thread in threads)
            error.message += f"; {names} is closed, but its lessons are not recorded"
            error.hint = f"{error.hint or 'fix the file'}: `reopen` it, then `close --learn`"
            raise
        if not count:
            self.notify(f"no decision, finding or seed is new to {path}")
        elif commits:
            if has_only_generated_changes(self.repository):
                return [path]
            self.notify(f"{path} has other uncommitted edits, so it is left out of the commit")
        return []

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.root!r})"


def warn_if_incomplete(store: ThreadStore, problems: list[Problem]) -> None:
    """Say which threads a result may lack: those outside a sparse checkout, or unreadable."""
    from gitthreads.store.sparse import hidden_notice

    if notice := hidden_notice(store.repository):
        store.notify(notice)
    if store.notify is _warn:  # a caller that passes `notify` reads `problems` itself
        for problem in problems:
            _warn(str(problem))


def _warn(message: str) -> None:
    if not isinstance(message, Note):  # the caller has the thread that was chosen
        warnings.warn(message, stacklevel=4)


def _entry_id(thread: Thread, name: int | str) -> str:
    wanted = str(name).strip().lower()
    for matches in (lambda entry: entry.id == wanted, lambda entry: str(entry.number) == wanted):
        if entry := next(filter(matches, thread.entries), None):
            return entry.id
    raise ThreadError(
        f"{thread.id} has no entry {name}; it has {plural(thread.entry_count, 'entry', 'entries')}",
        hint=f"see them with `gitthreads show {shell_word(thread.id)}`",
    )
