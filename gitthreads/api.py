"""`Store`: the thread store, with the operations that draw on the rooms above it."""

from __future__ import annotations

from gitthreads.store.store import ThreadStore

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from gitthreads.briefing.handoff import Handoff
    from gitthreads.briefing.surface import Surface
    from gitthreads.recall.search import Hits
    from gitthreads.store.listing import Listing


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
        from gitthreads.store.listing import Filter

        wanted = Filter(status, tags=tags, ref=ref, owner=owner, stale=stale)
        by_status_only = not tags and ref is None and owner is None and stale is None
        return search(self, query, wanted, by_status_only=by_status_only, limit=limit)

    def resume(self, ref: str) -> str:
        """A short briefing on one thread. It writes nothing."""
        from gitthreads.briefing.resume import briefing

        return briefing(self.get(ref))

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
        from gitthreads.briefing.handoff import build_handoff

        return build_handoff(self, max_chars=max_chars, detail=detail, check=check, output=output)

    def suggest_close(self, phase: int | str) -> Listing:
        """Active threads that refer to the phase, with no open question and no unmet wait."""
        from gitthreads.briefing.suggest import settled_by

        return settled_by(self, str(phase))

    def commit(self, message: str | None = None) -> str | None:
        """Commit the changed thread, index and ledger files; return the commit's id, if any."""
        from gitthreads.ledger.ledger import Ledger
        from gitthreads.store.committing import commit_changes

        ledger = Ledger(self.repository)
        return commit_changes(self, message, ledger.path, ledger.commit_message)
