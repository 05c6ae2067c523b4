"""The threads of one worktree."""

from __future__ import annotations

import os
import warnings

from gitthreads import times
from gitthreads.errors import Note
from gitthreads.git.repository import Repository
from gitthreads.store import paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    import builtins
    from collections.abc import Callable, Iterable, Mapping
    from typing import Self

    from gitthreads.citations.recording import Files
    from gitthreads.formats.document import Document
    from gitthreads.model import Problem, Thread
    from gitthreads.store.cache.catalog import Progress
    from gitthreads.threads.listing import Listing
    from gitthreads.threads.write.writer import Writer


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
            from gitthreads.threads.names.lookup import load_named

            document = load_named(self.repository, ref)
        else:
            from gitthreads.threads.elsewhere.committed import document_at

            document = document_at(self.repository, ref, at)
        for skipped in document.skipped:
            self.notify(f"{skipped}; {skipped.hint}")
        return document.thread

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
        from gitthreads.store.cache.rows import problems_in, summaries
        from gitthreads.threads.listing import Filter, Listing

        wanted = Filter(status, tags=tags, ref=ref, owner=owner, stale=stale)
        if everywhere:
            from gitthreads.threads.elsewhere.everywhere import list_everywhere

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
        from gitthreads.formats.document import Draft
        from gitthreads.threads.write.validation import clean_tags, clean_text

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
        from gitthreads.formats.document import Edit
        from gitthreads.threads.write.linking import (
            check_attributes,
            correction_links,
            done_text,
            find_entry,
            open_step,
        )
        from gitthreads.threads.write.validation import clean_tags, clean_text
        from gitthreads.threads.write.writer import append_edit, check_entry_type

        check_entry_type(type)
        check_attributes(attributes or {})
        content = clean_text(text, "the entry", required=done is None)
        new_tags = clean_tags(tags)
        writer = self._writer(author, commit)
        citing = None
        if files or corrects is not None or confirms is not None:
            from gitthreads.citations.recording import Citing

            citing = Citing(self.repository, files, self.notify)

        def plan(document: Document) -> Edit:
            thread = document.thread
            said, links = content, dict(attributes or {})
            if corrects is not None:
                links |= correction_links(thread, find_entry(thread, corrects).id, self.notify)
            if answers is not None:
                from gitthreads.threads.write.questions import answer_link

                links["answers"] = answer_link(document, answers, self.notify)
            if done is not None:
                step = open_step(thread, find_entry(thread, done).id)
                said, links["done"] = content or done_text(step), step.id
            if citing:
                confirmed = None if confirms is None else find_entry(thread, confirms).id
                links |= citing.attributes(thread, links.get("corrects"), confirmed)
            entry = writer.entry(thread, type, said, **links)
            # What a closed thread says is still shown, so it must be possible to put it right.
            if not thread.active and (corrects, done, confirms) != (None, None, None):
                return Edit(entry, tags=[tag for tag in new_tags if tag not in thread.tags])
            return append_edit(thread, entry, new_tags)

        threads = writer.change([ref], plan)
        writer.finish(f"add a {type.replace('next', 'next step')} to", threads)
        return threads[0]

    def edit(
        self,
        ref: str,
        *,
        title: str | None = None,
        tags: Iterable[str] = (),
        untags: Iterable[str] = (),
        author: str | None = None,
        commit: bool | None = None,
    ) -> Thread:
        """Change a thread's title, add `tags` and remove `untags`. Its id stays."""
        from gitthreads.threads.write.editing import edit_thread

        return edit_thread(self._writer(author, commit), ref, title, tags, untags)

    def close(
        self,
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
        return self.close_all(
            [ref], resolution, learn=learn, duplicate_of=duplicate_of, author=author, commit=commit
        )[0]

    def close_all(
        self,
        refs: Iterable[str],
        resolution: str = "",
        *,
        learn: bool = False,
        duplicate_of: str | None = None,
        author: str | None = None,
        commit: bool | None = None,
    ) -> builtins.list[Thread]:
        """Resolve several threads, or none of them if one cannot be."""
        from gitthreads.threads.write.closing import close_threads

        writer = self._writer(author, commit)
        return close_threads(writer, refs, resolution, learn=learn, duplicate_of=duplicate_of)

    def reopen(
        self, ref: str, reason: str, *, author: str | None = None, commit: bool | None = None
    ) -> Thread:
        """Make a resolved thread active again. Its resolution entry stays."""
        from gitthreads.threads.write.closing import reopen_thread

        return reopen_thread(self._writer(author, commit), ref, reason)

    def regenerate_index(self, *, check: bool = False) -> builtins.list[str]:
        """Rewrite each stale index.json, and return their paths. `check` writes nothing."""
        from gitthreads.store.packages import visible_folders
        from gitthreads.system.lock import WriteLock
        from gitthreads.threads.write.index_json import (
            is_kept_current,
            is_wanted,
            stale_indexes,
            write_indexes,
        )

        folders = [
            folder
            for folder in visible_folders(self.repository)
            if folder in paths.FOLDERS or is_wanted(self.repository, folder)
        ]
        if check:
            kept = [folder for folder in folders if is_kept_current(self.repository, folder)]
            return list(stale_indexes(self.repository, *kept))
        with WriteLock(self.root):
            return write_indexes(self.repository, *folders)

    def _writer(self, author: str | None, commit: bool | None) -> Writer:
        from gitthreads.threads.write.writer import Writer

        return Writer(self.repository, self.notify, author=author, commit=commit)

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
