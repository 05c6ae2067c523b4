"""`Store`: one method for each operation, which only calls the package that implements it.

Each method imports what it needs, so that a command loads no other command's code.
"""

from __future__ import annotations

import os

from gitthreads.threads.store import ThreadStore

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from gitthreads.branches.fold import Folded
    from gitthreads.branches.reconcile.run import Reconciliation
    from gitthreads.branches.redact.run import Redacted
    from gitthreads.branches.report.diff import BranchDiff
    from gitthreads.branches.report.verify import BranchVerification
    from gitthreads.briefing.handoff.prompt import Handoff
    from gitthreads.briefing.router import Action
    from gitthreads.briefing.surface import Surface
    from gitthreads.citations.citation import Citation
    from gitthreads.model import Results, Thread
    from gitthreads.recall.answers import Answers
    from gitthreads.recall.search import Hits
    from gitthreads.recall.why import Why
    from gitthreads.setup.doctor import DoctorReport
    from gitthreads.setup.init import InitResult
    from gitthreads.site.build import Progress, Site
    from gitthreads.threads.listing import Listing
    from gitthreads.threads.log import LogEntry


class Store(ThreadStore):
    """The threads of one worktree: `Store.discover()`."""

    def search(
        self,
        query: str,
        status: str = "all",
        *,
        tags: Iterable[str] = (),
        ref: str | None = None,
        owner: str | None = None,
        stale: int | None = None,
        limit: int | None = 20,
    ) -> Hits:
        """The threads that hold every word, the best first. A limit of None or 0 gives all."""
        from gitthreads.recall.search import search
        from gitthreads.threads.listing import Filter

        wanted = Filter(status, tags=tags, ref=ref, owner=owner, stale=stale)
        by_status_only = not tags and ref is None and owner is None and stale is None
        return search(self, query, wanted, by_status_only=by_status_only, limit=limit)

    def recall(
        self,
        text: str,
        status: str = "all",
        *,
        tags: Iterable[str] = (),
        ref: str | None = None,
        owner: str | None = None,
        stale: int | None = None,
        limit: int | None = 5,
    ) -> Answers:
        """What the threads say about a question, a task or a pasted error, the best first."""
        from gitthreads.recall.answers import recall
        from gitthreads.threads.listing import Filter

        wanted = Filter(status, tags=tags, ref=ref, owner=owner, stale=stale)
        by_status_only = not tags and ref is None and owner is None and stale is None
        return recall(self, text, wanted, by_status_only=by_status_only, limit=limit)

    def why(self, *paths: str | os.PathLike[str] | Iterable[str | os.PathLike[str]]) -> Why:
        """What is known about each `PATH[:LINE[-LINE]]`, counted from the current folder."""
        from gitthreads.recall.why import why

        groups = ([path] if isinstance(path, str | os.PathLike) else path for path in paths)
        return why(self.repository, [path for group in groups for path in group])

    def citations(self, threads: Iterable[Thread] | None = None) -> Results[Citation]:
        """The code that these threads cite, by default all of them, each with its state."""
        from gitthreads.citations.states import all_citations, citations_of
        from gitthreads.model import Results

        if threads is None:
            return all_citations(self.repository)
        return Results(citations_of(self.repository, threads))

    def log(
        self,
        ref: str | None = None,
        *,
        type: str | Iterable[str] = (),
        since: str | None = None,
        author: str | None = None,
        tags: Iterable[str] = (),
        limit: int | None = None,
    ) -> Results[LogEntry]:
        """The entries of one thread or of all, newest first."""
        from gitthreads.threads.log import read_log

        return read_log(self, ref, types=type, since=since, author=author, tags=tags, limit=limit)

    def redact(
        self,
        ref: str,
        entry: int | str | None = None,
        *,
        text: str | None = None,
        whole: bool = False,
        commit: bool | None = None,
    ) -> Redacted:
        """Remove an entry's secrets, or its whole text if it has none that is recognised.

        If HEAD has the text, this is committed so that `verify` passes. History still has it.
        """
        from gitthreads.branches.redact.run import redact

        return redact(self._writer(None, commit), ref, entry, text=text, whole=whole, commit=commit)

    def resume(self, ref: str) -> str:
        """A short briefing on one thread. It writes nothing."""
        from gitthreads.briefing.resume import resume_text, thread_to_resume

        return resume_text(self, thread_to_resume(self, ref))

    def surface(self) -> Surface:
        """What a session should know as it starts. `str()` is the text, and may be empty."""
        from gitthreads.briefing.surface import Surface

        return Surface(self)

    def handoff(
        self,
        *,
        max_chars: int = 6000,
        detail: bool = False,
        check: bool = False,
        output: str | None = None,
    ) -> Handoff:
        """A prompt from which a reader with no context can carry on. `str()` is the markdown."""
        from gitthreads.briefing.handoff.prompt import build_handoff

        return build_handoff(self, max_chars=max_chars, detail=detail, check=check, output=output)

    def browse(
        self, output: str | os.PathLike[str] | None = None, *, progress: Progress | None = None
    ) -> Site:
        """Write static pages, by default inside the git dir. It starts no browser."""
        from gitthreads.site.build import build_site

        return build_site(self, output, progress)

    def route(self, words: str | Sequence[str] = "") -> Action:
        """What the words after a slash command ask for. It does not carry the action out."""
        from gitthreads.briefing.router import route

        return route(self, words)

    def mark_resumed(
        self, ref: str, *, author: str | None = None, commit: bool | None = None
    ) -> Thread:
        """Add a "resumed" entry to an active thread, at most once a day for each author."""
        from gitthreads.briefing.router import mark_resumed

        return mark_resumed(self, ref, author=author, commit=commit)

    def suggest_close(self, phase: int | str) -> Listing:
        """Active threads that refer to the phase, with no open question and no unmet wait."""
        from gitthreads.briefing.suggest import settled_by

        return settled_by(self, str(phase))

    def commit(self, message: str | None = None) -> str | None:
        """Commit the changed thread, index and ledger files; return the commit's id, if any."""
        from gitthreads.ledger.operations import Ledger
        from gitthreads.threads.write.committing import commit_changes

        ledger = Ledger(self.repository)
        return commit_changes(self, message, ledger.path, ledger.commit_message)

    def verify(self, base: str | None = None, *, staged: bool = False) -> BranchVerification:
        """Check that this branch only adds to what it shares with `base` (the default branch)."""
        from gitthreads.branches.report.verify import verify

        return verify(self.repository, base, staged=staged)

    def diff(self, base: str | None = None) -> BranchDiff:
        """What this branch does to rules, predicates and threads. No predicate is run."""
        from gitthreads.branches.report.diff import diff

        return diff(self.repository, base)

    def reopen(
        self, ref: str, reason: str, *, author: str | None = None, commit: bool | None = None
    ) -> Thread:
        """Make a resolved thread active again. A shell wait needs approving again."""
        from gitthreads.waits.reopening import warn_if_unapproved

        thread = super().reopen(ref, reason, author=author, commit=commit)
        warn_if_unapproved(self, thread)
        return thread

    def reconcile(self) -> Reconciliation:
        """Merge and stage the threads and ledger that git left conflicted. It commits nothing."""
        from gitthreads.branches.reconcile.run import reconcile

        return reconcile(self.repository)

    def fold(self, *, commit: bool | None = None) -> Folded:
        """Move fragments into their threads and the ledger. It is meant for the default branch."""
        from gitthreads.branches.fold import fold

        return fold(self._writer(None, commit))

    def init(
        self, *, auto_commit: bool = False, undo: bool = False, fragments: bool = False
    ) -> InitResult:
        """Set up the folders, ignore rules and merge driver. It is safe to repeat."""
        from gitthreads.setup.init import initialise

        return initialise(self.repository, auto_commit=auto_commit, undo=undo, fragments=fragments)

    def doctor(self, *, fix: bool = False) -> DoctorReport:
        """Find what is silently not working, and with `fix`, fix what is safe to."""
        from gitthreads.setup.doctor import examine

        return examine(self.repository, fix=fix)
