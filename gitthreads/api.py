"""`Store`: every operation on a worktree, as a method.

Most are the very functions that the commands call. A command imports only its own, and not this.
"""

import os

from gitthreads.audit.queue import audit
from gitthreads.audit.settling import settle
from gitthreads.audit.usage import usage
from gitthreads.branches.fold import fold
from gitthreads.branches.reconcile.run import Reconciliation, reconcile
from gitthreads.branches.redact.run import redact
from gitthreads.branches.report.diff import BranchDiff, diff
from gitthreads.branches.report.verify import BranchVerification, verify
from gitthreads.briefing.handoff.prompt import build_handoff
from gitthreads.briefing.resume import resume
from gitthreads.briefing.router import mark_resumed, route
from gitthreads.briefing.suggest import suggest_close
from gitthreads.briefing.surface import Surface
from gitthreads.recall.answers import recall
from gitthreads.recall.search import search
from gitthreads.recall.why import list_citations, why
from gitthreads.rules.lint import lint, list_rules
from gitthreads.rules.trial import try_rule, try_rules
from gitthreads.setup.doctor import DoctorReport, examine
from gitthreads.setup.init import InitResult, initialise
from gitthreads.site.result import Progress, Site
from gitthreads.threads.elsewhere.everywhere import list_anywhere
from gitthreads.threads.linking import link, list_links, unlink
from gitthreads.threads.log import read_log
from gitthreads.threads.reading import get_thread, read_statements
from gitthreads.threads.store import ThreadStore
from gitthreads.threads.write.appending import append_entry, retire
from gitthreads.threads.write.closing import close_thread, close_threads
from gitthreads.threads.write.committing import commit_changes
from gitthreads.threads.write.editing import edit_thread
from gitthreads.threads.write.index_json import regenerate_index
from gitthreads.threads.write.opening import open_thread
from gitthreads.waits.reopening import reopen


class Store(ThreadStore):
    """The threads of one worktree: `Store.discover()`.

    `ref` is an id, a prefix of one, a title or part of one. Writers take `author` (by default from
    the environment or git) and `commit` (by default the `gitthreads.autoCommit` setting).
    """

    get = get_thread
    list = list_anywhere
    statements = read_statements
    log = read_log
    search = search
    recall = recall
    why = why
    citations = list_citations
    audit = audit
    settle = settle
    usage = usage
    rules = list_rules
    lint = lint
    try_rules = try_rules
    try_rule = try_rule
    resume = resume
    handoff = build_handoff
    route = route
    suggest_close = suggest_close

    open = open_thread
    append = append_entry
    retire = retire
    edit = edit_thread
    close = close_thread
    close_all = close_threads
    reopen = reopen
    mark_resumed = mark_resumed
    redact = redact
    fold = fold
    regenerate_index = regenerate_index
    commit = commit_changes

    links = list_links
    link = link
    unlink = unlink

    def surface(self) -> Surface:
        """What a session should know as it starts. `str()` is the text, and may be empty."""
        return Surface(self)

    def browse(
        self, output: str | os.PathLike[str] | None = None, *, progress: Progress | None = None
    ) -> Site:
        """Write static pages, by default inside the git dir. It starts no browser."""
        from gitthreads.site.build import build_site  # Jinja and markdown-it are heavy

        return build_site(self, output, progress)

    def verify(self, base: str | None = None, *, staged: bool = False) -> BranchVerification:
        """Check that this branch only adds to what it shares with `base` (the default branch)."""
        return verify(self.repository, base, staged=staged)

    def diff(self, base: str | None = None) -> BranchDiff:
        """What this branch does to rules, predicates and threads. No predicate is run."""
        return diff(self.repository, base)

    def reconcile(self) -> Reconciliation:
        """Merge and stage the threads and ledger that git left conflicted. It commits nothing."""
        return reconcile(self.repository)

    def init(
        self,
        *,
        auto_commit: bool = False,
        undo: bool = False,
        fragments: bool = False,
        meaning: bool | str | os.PathLike[str] = False,
    ) -> InitResult:
        """Set up the folders, ignore rules and merge driver. It is safe to repeat."""
        return initialise(
            self.repository,
            auto_commit=auto_commit,
            undo=undo,
            fragments=fragments,
            meaning=meaning,
        )

    def doctor(self, *, fix: bool = False) -> DoctorReport:
        """Find what is silently not working, and with `fix`, fix what is safe to."""
        return examine(self.repository, fix=fix)
