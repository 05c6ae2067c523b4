"""The two writes that everything else is made of: creating a thread, and adding to threads."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from functools import cached_property
from itertools import filterfalse

from gitthreads import times
from gitthreads.config.agent import ATTRIBUTE, author_name, current_agent, mcp_client
from gitthreads.config.folders import data_folder
from gitthreads.config.keys import FORMAT, IS_JSON
from gitthreads.errors import (
    CommitError,
    FileError,
    GitthreadsError,
    Note,
    ThreadError,
    UsageError,
    not_committed,
)
from gitthreads.formats.document import Document, Draft
from gitthreads.formats.edit import Edit
from gitthreads.formats.links import anchors_for
from gitthreads.formats.parse import render_new
from gitthreads.git.commit import commit_paths, runs_hooks
from gitthreads.git.repository import Repository, confined
from gitthreads.git.work_tree.activity import unexplained_lock
from gitthreads.git.work_tree.status import how_to_share, ignoring_rule, is_ignored
from gitthreads.knowledge.sharing import may_be_shared
from gitthreads.knowledge.standing import as_it_stands
from gitthreads.knowledge.stated import typed_anchors
from gitthreads.model import FORMER_UPDATE, KIND_TYPES, Entry, Status, Thread
from gitthreads.store import paths, yours
from gitthreads.store.atomic_write import write_if_unchanged
from gitthreads.store.fragments import folder as fragments
from gitthreads.store.fragments.storage import is_used_for
from gitthreads.store.merge_registration import register_driver
from gitthreads.store.packages import visible_folders
from gitthreads.store.scan import has_threads
from gitthreads.store.secret_guard import screen, texts_of
from gitthreads.store.settings import Settings, team_mistakes
from gitthreads.store.updating import read_after_git, update_file
from gitthreads.system.files import FileChangedError, file_errors
from gitthreads.system.lock import WriteLock
from gitthreads.text import PERSONAL, one_line, shell_word
from gitthreads.threads.names import new_id
from gitthreads.threads.names.lookup import load_named, name_choice
from gitthreads.threads.names.new_id import looks_like_kt
from gitthreads.threads.names.numbering import next_kt_number
from gitthreads.threads.store import ThreadStore
from gitthreads.threads.write.index_json import write_indexes
from gitthreads.threads.write.thread_change import FragmentChange, ThreadChange, reread
from gitthreads.threads.write.validation import clean_text

EditPlanner = Callable[[Document], Edit | None]


class Writer:
    """One write by one author. `commit=None` leaves the choice to `gitthreads.autoCommit`."""

    def __init__(
        self,
        repository: Repository,
        notify: Callable[[str], None],
        *,
        author: str | None = None,
        commit: bool | None = None,
        guards_personal: bool = False,
    ) -> None:
        self.repository = repository
        self.notify = notify
        # Both are read here, so that a wrong setting is found before anything is written.
        self.author = clean_text(author or author_name(repository, self.settings.git), "the author")
        self.agent = current_agent()
        self._guards_personal = guards_personal and bool(self.agent or mcp_client.get())
        self.commits = self.settings.get("autoCommit") if commit is None else commit
        self._commit_was_asked = bool(commit)

    @cached_property
    def settings(self) -> Settings:
        return Settings(self.repository)

    def entry(self, thread: Thread, type: str, content: str, **attributes: object) -> Entry:
        """A new entry. Its time moves on by seconds until its id is unique in the thread."""
        if type in KIND_TYPES:
            type, attributes = KIND_TYPES[type], {"kind": type, **attributes}
        if self.agent:
            attributes.setdefault(ATTRIBUTE, self.agent)
        is_first = all(entry.prose for entry in thread.entries)
        if is_first and thread.updated and not (thread.created and thread.active):
            attributes[FORMER_UPDATE] = thread.updated
        anchors = [anchors_for(attributes, thread.entries), *typed_anchors(thread, attributes)]
        taken = {entry.id for entry in thread.entries}
        moment = times.now()
        while True:
            entry = Entry(
                timestamp=times.format_timestamp(moment),
                author=self.author,
                type=type,
                content=content,
                attributes=attributes,
                anchors=" ".join(filter(None, anchors)),
            )
            if entry.id not in taken:
                return entry
            moment += timedelta(seconds=1)

    def uses_kt(self, format: str | None, thread_id: str | None) -> bool:
        """Whether a new thread is JSON: by `format`, its id, or else as usual here."""
        if format is not None:
            if format not in IS_JSON:
                raise UsageError(f"no such format: {format}", hint=f"use {FORMAT.expected}")
            return IS_JSON[format]
        if thread_id is not None:
            return looks_like_kt(thread_id)
        return folder_in_use(self.repository, self.settings) == paths.KT_FOLDER

    def create(self, draft: Draft, *, kt: bool, thread_id: str | None = None) -> Thread:
        """Write a new thread. It is not committed until `finish`."""
        secret = self._prepare(draft, thread_id)
        with WriteLock(self.repository.root):
            # If git brings a thread of this name, the next try takes another number or refuses.
            tries = (self._try_to_create(draft, kt, thread_id) for _ in range(5))
            if not (thread := next(filter(None, tries), None)):
                raise FileChangedError(paths.KT_FOLDER if kt else paths.SILVER_FOLDER)
            path = thread.path
            self.after_writing([path])
        if secret:
            self._warn_of(secret, path)
        for mistake in team_mistakes(self.repository):
            self.notify(f"{mistake}; {mistake.hint}")
        if nearer := visible_folders(self.repository)[len(paths.FOLDERS) :]:
            package = one_line(paths.package_of(f"{nearer[0]}/"))
            self.notify(Note(f"new threads go to the root: {path}, though {package} has its own"))
        if rule := ignoring_rule(self.repository, path):
            source, line, pattern = rule
            self.notify(
                f"git ignores {path} (`{pattern}` in {source}:{line}), so it would never be "
                f"committed; {how_to_share(self.repository, path)}"
            )
        return thread

    def create_yours(self, draft: Draft, store: str, thread_id: str) -> Thread:
        """Write a new private or personal thread."""
        secret = self._prepare(draft, thread_id)
        path = f"{yours.writable_folder(self.repository, store)}/{thread_id}.md"
        data = render_new(draft, path, thread_id)
        thread = reread(self.repository, path, data).thread
        with WriteLock(data_folder()), file_errors("write", path):
            write_if_unchanged(path, data, None)
            os.chmod(path, 0o600)  # until now, its folder has kept others out
        if secret:
            self._warn_of(secret, path)
        return thread

    @contextmanager
    def locked(self, refs: Iterable[str]) -> Iterator[list[Document]]:
        """The threads that these name, read under the locks that a write to them needs."""
        repository, names = self.repository, list(refs)
        with WriteLock(repository.root), ExitStack() as held:
            named = read_after_git(
                repository, lambda: [load_named(repository, ref, strict=True) for ref in names]
            )
            if folders := {os.path.dirname(d.summary.path) for d in named if d.summary.store}:
                for folder in folders:
                    yours.require_writable(folder)
                held.enter_context(WriteLock(data_folder()))  # other checkouts write there too
                named = [load_named(repository, one.summary.path) for one in named]
            for ref, document in zip(names, named, strict=True):
                name_choice(ref, document.summary, self.notify)
            yield named

    def change(self, refs: Iterable[str], plan: EditPlanner) -> list[Thread]:
        """Make the edit that `plan` gives for each thread (None for no edit), under the lock.

        Nothing is written until every thread has been read and its edit checked.
        """
        secrets = {}

        def screened(document: Document) -> Edit | None:
            edit = plan(document)
            if edit and self._guards_personal and document.summary.store == PERSONAL:
                raise ThreadError(
                    f"{document.summary.id} is seen in every repository, so nothing was written",
                    hint="if the user wants this, run the shell command with --personal",
                )
            if edit and (secret := screen(self.repository, texts_of(edit))):
                secrets[document.summary.path] = secret
            return edit

        with self.locked(refs) as named:
            for document in named:
                for remark in document.remarks:
                    self.notify(remark)
            documents = {document.thread.path: document for document in named}
            changes = [self._planned(document, screened) for document in documents.values()]
            written: list[str] = []
            try:
                for change in changes:
                    if change.write():
                        written.append(change.path)
            except GitthreadsError as error:
                if written:
                    error.message += f"; already written: {', '.join(map(paths.id_of, written))}"
                raise
            finally:
                self.after_writing(written)
        for path, secret in secrets.items():
            self._warn_of(secret, path)
        return [as_it_stands(change.result.thread) for change in changes]

    def finish(self, action: str, threads: Sequence[Thread], *more_paths: str) -> None:
        """Commit the threads and their index, if this write commits."""
        if not self.commits:
            return
        for kept in filterfalse(may_be_shared, threads) if self._commit_was_asked else ():
            self.notify(Note(f"{kept.id} is {kept.store}, so it is not committed"))
        if not (shared := list(filter(may_be_shared, threads))):
            return
        written = [*(thread.path for thread in shared), *filterfalse(os.path.isabs, more_paths)]
        folders = self._folders_to_index(filter(paths.is_thread_path, written))
        written += [
            one for path in written for one in fragments.fragment_paths(self.repository, path)
        ]
        subject = one_line(f"threads: {action} {', '.join(thread.id for thread in shared)}", 100)
        try:
            # An agent writes without permission, and a pull can change what git's hooks run.
            if self.agent and runs_hooks(self.repository, written):
                cause, hint = "an agent's write runs no git hooks", "run `gitthreads commit`"
                if self._commit_was_asked:
                    raise not_committed(cause, hint)
                self.notify(Note(f"{not_committed(cause)}; {hint}"))
                return
            commit_paths(self.repository, [*written, *map(paths.index_path, folders)], subject)
        except CommitError as error:
            error.threads = tuple(threads)
            raise

    def _prepare(self, draft: Draft, thread_id: str | None) -> str | None:
        """Name the agent on a new thread, and give what to say of any secret that it may keep."""
        draft.attributes = {ATTRIBUTE: self.agent} if self.agent else {}
        return screen(self.repository, {**texts_of(draft), "the id": thread_id})

    def _planned(self, document: Document, plan: EditPlanner) -> ThreadChange | FragmentChange:
        path = document.summary.path
        if not may_be_shared(document.summary):
            return ThreadChange(self.repository, document, plan)
        if any(change.fragment.target != path for change in document.changes):  # it was moved
            return FragmentChange(self.repository, document, plan)
        # A fragment would take an ignored thread's text into git.
        if not is_used_for(self.repository, path) or (
            not fragments.fragment_paths(self.repository, path)
            and is_ignored(self.repository, path)
        ):
            return ThreadChange(self.repository, document, plan)
        return FragmentChange(self.repository, document, plan)

    def _folders_to_index(self, written: Iterable[str]) -> set[str]:
        """With fragments, the index waits for the fold."""
        direct = (path for path in written if not is_used_for(self.repository, path))
        return set(map(paths.folder_of, direct))

    def _warn_of(self, secret: str, path: str) -> None:
        command = f"gitthreads redact {shell_word(paths.id_of(path))}"
        self.notify(f"{secret}, and is stored; if it is real, revoke it and run `{command}`")

    def _try_to_create(self, draft: Draft, kt: bool, thread_id: str | None) -> Thread | None:
        is_numbered = kt and thread_id is None
        if thread_id is not None:
            thread_id = new_id.checked_id(thread_id, kt)
        elif kt:
            thread_id = paths.kt_id(next_kt_number(self.repository))
        else:
            thread_id = new_id.slug_of(draft.title)
        new_id.refuse_if_taken(self.repository, thread_id, is_new_number=is_numbered)
        path = paths.path_of(thread_id, kt)
        data = render_new(draft, path, thread_id)
        thread = reread(self.repository, path, data).thread
        taken = False

        def unless_taken(current: bytes | None) -> bytes | None:
            nonlocal taken
            taken = current is not None
            return None if taken else data

        update_file(self.repository, confined(self.repository, path), path, unless_taken)
        return None if taken else thread

    def after_writing(self, written: Sequence[str]) -> None:
        if not (written := list(filterfalse(os.path.isabs, written))):
            return
        register_driver(self.repository, self.notify, lambda: self.settings)
        for warning in unexplained_lock(self.repository):
            self.notify(warning)
        for folder in self._folders_to_index(written):
            index = paths.index_path(folder)
            if not paths.is_kt(index) and not os.path.lexists(self.repository.path(index)):
                continue
            try:
                write_indexes(self.repository, folder)
            except FileError as error:
                # The thread is written. Failing now would invite a retry, and a duplicate entry.
                self.notify(f"{error}; {error.hint or 'fix the file'}, then run `gitthreads index`")


def writer_for(store: ThreadStore, author: str | None, commit: bool | None) -> Writer:
    return Writer(
        store.repository,
        store.notify,
        author=author,
        commit=commit,
        guards_personal=store.guards_personal,
    )


def require_active(thread: Thread) -> None:
    if not thread.active:
        raise ThreadError(
            f"{thread.id} is resolved",
            hint=f"to carry on, run `gitthreads reopen {shell_word(thread.id)} --reason TEXT`",
        )


def append_edit(thread: Thread, entry: Entry, tags: Sequence[str] = ()) -> Edit:
    """The ordinary append: to an active thread, which is in progress from then on."""
    require_active(thread)
    status = Status.IN_PROGRESS if thread.status == Status.OPEN else None
    return Edit(entry, status=status, tags=[tag for tag in tags if tag not in thread.tags])


def folder_in_use(repository: Repository, settings: Settings) -> str:
    """Where a new thread goes: by the setting, else beside the threads that there are."""
    if chosen := settings.get("format", strict=True):
        is_json = IS_JSON[chosen]
    else:
        has_json = has_threads(repository, paths.KT_FOLDER)
        is_json = has_json and not has_threads(repository, paths.SILVER_FOLDER)
    return paths.KT_FOLDER if is_json else paths.SILVER_FOLDER
