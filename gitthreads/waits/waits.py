"""The waits of one worktree."""

import math
import os
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta

from gitthreads import times
from gitthreads.config import environment
from gitthreads.config.agent import seat_name
from gitthreads.errors import FileError, ThreadError, UsageError
from gitthreads.formats.document import Document, Draft
from gitthreads.formats.edit import Edit
from gitthreads.knowledge.sharing import may_be_shared
from gitthreads.model import Summary, Thread, Wait
from gitthreads.text import shell_word
from gitthreads.threads.elsewhere.everywhere import list_anywhere
from gitthreads.threads.listing import Listing
from gitthreads.threads.names.lookup import load_to_write, match_ref
from gitthreads.threads.names.new_id import slug_of
from gitthreads.threads.reading import get_thread
from gitthreads.threads.store import ThreadStore
from gitthreads.threads.write.validation import clean_tags, clean_text
from gitthreads.threads.write.writer import Writer, append_edit, writer_for
from gitthreads.waits import lint
from gitthreads.waits.builtin import Builtin
from gitthreads.waits.builtin_answers import answer
from gitthreads.waits.checker import Check, Checker, Checks
from gitthreads.waits.claims import claim
from gitthreads.waits.cogos_import import Imported, import_registry
from gitthreads.waits.trust import Approvals

TIMEOUT = 10.0


class Waits:
    """`Waits(Store.discover())`. A shell predicate runs only once this user has approved it."""

    def __init__(self, store: ThreadStore) -> None:
        self._store = store
        self._repository = store.repository
        self._approvals = Approvals(store.repository)

    def add(
        self,
        what: str,
        why: str,
        *,
        expected_by: str,
        predicate: str | None = None,
        until: str | None = None,
        owner: str | None = None,
        id: str | None = None,
        format: str | None = None,
        tags: Iterable[str] = (),
        approve: bool = True,
        probe: bool = True,
        force: bool = False,
        author: str | None = None,
        commit: bool | None = None,
    ) -> Thread:
        """Open a thread that waits for a shell `predicate`, or for a built-in (`until`).

        With `approve=False` a shell predicate is neither approved nor run.
        """
        command = self._checked_predicate(predicate, until, force)
        opened = times.now()
        writer = writer_for(self._store, author, commit)
        owner = owner or environment.SESSION_ID.read().strip() or author
        owner = owner or seat_name(self._store.repository)
        wait = Wait(
            what=clean_text(what, "what is waited for"),
            why=clean_text(why, "the reason"),
            predicate=command,
            opened_at=times.format_timestamp(opened),
            expected_by=self._deadline(expected_by, opened),
            owner=clean_text(owner or "unknown", "the owner"),
        )
        thread = self._create(writer, wait, clean_tags(tags), id, writer.uses_kt(format, id))
        if approve or Builtin.in_predicate(command):
            self._approve_own(command, thread)
            if probe:
                self._probe(thread)
        for warning in lint.warnings_for(command):
            self._store.notify(warning)
        writer.finish("open", [thread])
        return thread

    def check(
        self,
        ref: str | None = None,
        *,
        timeout: str | float = TIMEOUT,
        due_only: bool = False,
        trust_all: bool = False,
        everywhere: bool = False,
        unattended: bool = False,
        on_done: Callable[[int, int], None] | None = None,
    ) -> Checks:
        """Run one active thread's predicate, or all of them in parallel.

        `everywhere` adds the waits of other worktrees and branches, and runs them here.
        `unattended` leaves a shell predicate `unchecked` if a pull has come since it last ran.
        """
        if everywhere and trust_all:
            raise UsageError(
                "--trust-all with --everywhere would run commands "
                "from branches that nobody reviewed",
                hint="use one or the other",
            )
        listing = self._to_check(ref, everywhere)
        due = [t for t in listing if t.wait and (t.wait.overdue or not due_only)]
        checks = self.check_threads(
            due, timeout=timeout, trust_all=trust_all, unattended=unattended, on_done=on_done
        )
        placed = zip(checks, map(listing.where, due), strict=True)
        return Checks((replace(c, where=tuple(where)) for c, where in placed), listing.problems)

    def check_threads(
        self,
        threads: list[Summary],
        *,
        timeout: str | float = TIMEOUT,
        trust_all: bool = False,
        unattended: bool = False,
        on_done: Callable[[int, int], None] | None = None,
    ) -> list[Check]:
        """The verdicts of these threads, in the same order. Each must have a wait."""
        seconds = times.parse_seconds(timeout, "the timeout")
        checker = Checker(self._repository, seconds, trust_all=trust_all, unattended=unattended)
        waits = [(thread.id, thread.path, _wait_of(thread)) for thread in threads]
        return [check for check in checker.check_all(waits, on_done=on_done) if check]

    def wait(
        self,
        ref: str,
        *,
        interval: str | float = 10,
        max_secs: str | float = 1800,
        timeout: str | float = TIMEOUT,
    ) -> Check:
        """Check until the wait is met or the time is up, and return the last verdict."""
        interval = times.parse_seconds(interval, "the interval")
        timeout = times.parse_seconds(timeout, "the timeout", maximum=math.inf)
        max_secs = times.parse_seconds(max_secs, "the time limit", allow_zero=True)
        deadline = time.monotonic() + max_secs
        path = self._active_wait_thread(ref).path
        while True:
            left = max(deadline - time.monotonic(), 1)  # even the last check gets a second
            (check,) = self.check(path, timeout=min(timeout, left))
            if check.verdict == "untrusted" or not (check.wait.predicate or "").strip():
                raise ThreadError(f"{check.id} can never be met as it is: {check.detail}")
            left = deadline - time.monotonic()
            if check.verdict == "met" or left <= 0:
                return check
            time.sleep(min(interval, left))

    def snooze(
        self, ref: str, when: str, *, author: str | None = None, commit: bool | None = None
    ) -> Thread:
        """Move the deadline, with an entry that says so. A duration counts from now."""
        deadline = self._deadline(when, times.now())
        writer = writer_for(self._store, author, commit)

        def plan(document: Document) -> Edit:
            thread = document.thread
            before = _wait_of(thread).expected_by or "?"
            text = f"Snoozed: the deadline moves from {before} to {deadline}."
            edit = append_edit(thread, writer.entry(thread, "note", text))
            edit.fields["expected_by"] = deadline
            return edit

        threads = writer.change([ref], plan)
        writer.finish("snooze", threads)
        return threads[0]

    def answer(self, question: str, *, timeout: str | float = TIMEOUT) -> bool:
        """A built-in such as `pr-merged:118`. FileError means that it could not be asked."""
        seconds = times.parse_seconds(timeout, "the timeout")
        return answer(Builtin.parse(question), self._repository, seconds)[0]

    def is_trusted(self, predicate: str, ref: str | None = None) -> bool:
        """Whether the wait in `ref`, or else any active one with this text, is approved."""
        if ref is None:
            return self._approvals.covers_text(predicate)
        return self._approvals.refusal(*self._placed(ref, predicate)) is None

    def trust(self, predicate: str, ref: str | None = None) -> None:
        """Approve this exact text and the programs that it names, until the wait is closed.

        That is the wait in `ref`; else each active one with this text; else the next one.
        """
        named = [] if ref is None else [self._placed(ref, predicate)]
        self._approvals.add(predicate, named or self._approvals.waits_with(predicate))

    def revoke(self, predicate: str | None = None) -> int:
        """Withdraw one approval, or all of this repository's, and return how many there were."""
        return self._approvals.remove(predicate)

    def import_cogos(
        self,
        file: str | os.PathLike[str] | None = None,
        *,
        author: str | None = None,
        commit: bool | None = None,
    ) -> Imported:
        """Import a CogOS registry. It is safe to repeat, and approves nothing."""
        writer = writer_for(self._store, author, commit)
        return import_registry(writer, file)

    def _placed(self, ref: str, predicate: str) -> tuple[str, Mapping[str, object]]:
        thread = get_thread(self._store, ref)
        return thread.path, {**vars(_wait_of(thread)), "predicate": predicate}

    def _to_check(self, ref: str | None, everywhere: bool) -> Listing:
        if ref is not None and not everywhere:
            return Listing([self._active_wait_thread(ref)])
        listing = list_anywhere(self._store, everywhere=everywhere)
        listing[:] = filter(may_be_shared, listing)
        if ref is not None:
            path = match_ref(ref, {thread.path: thread.title for thread in listing if thread.wait})
            if path is None:
                raise ThreadError(f"no wait matches {ref!r}", hint="leave out the name")
            listing[:] = [thread for thread in listing if thread.path == path]
        return listing

    def _active_wait_thread(self, ref: str) -> Summary:
        thread = get_thread(self._store, ref)
        _wait_of(thread)
        if not thread.active:
            hint = f"see how it ended with `gitthreads show {shell_word(thread.id)}`"
            raise ThreadError(f"{thread.id} is resolved, so it waits for nothing", hint=hint)
        return thread

    def _checked_predicate(self, predicate: str | None, until: str | None, force: bool) -> str:
        if (predicate is None) == (until is None):
            raise UsageError("a wait needs either a predicate or a built-in, and not both")
        if predicate is None:
            builtin = Builtin.parse(until or "")
            if builtin.kind == "thread-resolved":
                # It may be on another branch; the probe then says that it is not here.
                with suppress(ThreadError, FileError):
                    found = load_to_write(self._repository, builtin.argument, self._store.notify)
                    if not may_be_shared(found.summary):
                        cause = f"{found.summary.id} is {found.summary.store}, and a wait is shared"
                        raise UsageError(cause, hint="wait for a thread of this repository")
                    builtin = builtin._replace(argument=found.summary.id)
            return builtin.predicate
        clean_text(predicate, "the predicate")  # checked, but stored exactly as given
        if not force:
            lint.refuse_always_true(predicate)
        return predicate

    def _deadline(self, when: str, start: datetime) -> str:
        deadline = times.deadline(when, times.format_timestamp(start))
        if deadline is None:
            raise UsageError(
                f"cannot read the deadline {when!r}",
                hint="use 30s, 45m, 2h, 1d, 1w, or a time such as 2027-01-15T09:00",
            )
        if deadline <= start:
            self._store.notify(f"the deadline {when} is already in the past")
        return times.format_timestamp(deadline)

    def _create(
        self, writer: Writer, wait: Wait, tags: tuple[str, ...], chosen: str | None, kt: bool
    ) -> Thread:
        title, moment = wait.what or "", times.now()
        for _ in range(100):
            thread_id = chosen
            if chosen is None and not kt:
                thread_id = f"{slug_of(title, 40)}-{moment:%m%d-%H%M%S}"
            draft = Draft(
                title,
                timestamp=wait.opened_at or "",
                author=writer.author,
                context=wait.why or "",
                tags=tags,
                wait=replace(wait, id=thread_id),
            )
            try:
                return writer.create(draft, kt=kt, thread_id=thread_id)
            except ThreadError:
                if thread_id == chosen:
                    raise
                moment += timedelta(seconds=1)
        raise ThreadError(f"too many waits are called {title!r}", hint="choose an --id")

    def _approve_own(self, command: str, thread: Thread) -> None:
        try:
            self._approvals.add(command, [(thread.path, vars(_wait_of(thread)))])
        except FileError as error:
            if claim(self._repository, thread.path, vars(_wait_of(thread))):
                return
            later = f"gitthreads trust {shell_word(thread.id)}"
            self._store.notify(f"{error}; the wait is saved, and is not watched until `{later}`")

    def _probe(self, thread: Thread) -> None:
        checker = Checker(self._repository, TIMEOUT, trust_all=True)
        check = checker.check(_wait_of(thread), thread.id, thread.path)
        if check.verdict == "met":
            self._store.notify("the predicate is already true; can it ever be false?")
        elif check.verdict == "broken":
            self._store.notify(f"the predicate is broken: {check.detail}")


def _wait_of(thread: Summary) -> Wait:
    if thread.wait is None or thread.store:
        raise ThreadError(f"{thread.id} has no wait", hint="open one with `gitthreads add`")
    return thread.wait
