"""One edit to one thread, written as a new fragment."""

from collections.abc import Callable
from functools import partial

from gitthreads.errors import FileError
from gitthreads.formats.document import Document
from gitthreads.formats.edit import Edit
from gitthreads.formats.fragments.change import Change, values_of
from gitthreads.formats.fragments.text import parse_fragment, render_fragment
from gitthreads.git.repository import Repository
from gitthreads.store.fragments.applying import replayed
from gitthreads.store.fragments.folder import fragment_paths
from gitthreads.store.fragments.storage import new_fragment, write_fragment
from gitthreads.threads.write.thread_change import reread


class FragmentChange:
    """Like `ThreadChange`. git leaves an untracked file alone, so one write is enough."""

    def __init__(
        self, repository: Repository, document: Document, plan: Callable[[Document], Edit | None]
    ) -> None:
        self._repository = repository
        self.path = document.thread.path
        self.result, self._fragment = document, None
        if not (edit := plan(document)):
            return
        body = edit.entry.content if edit.entry else ""
        earlier = fragment_paths(repository, self.path)
        self._fragment = new_fragment(values_of(edit, document.thread), body, earlier)
        change = Change(parse_fragment(render_fragment(self._fragment), self._fragment.path))
        parse = partial(reread, repository, self.path)
        self.result = replayed(document.unfolded or document, [*document.changes, change], parse)
        if edit.entry and edit.entry not in self.result.entries:
            cause = "this change would not read back as written, so nothing was written"
            raise FileError(cause, path=self.path, hint="try again")

    @property
    def files(self) -> list[str]:
        return [self._fragment.path] if self._fragment else []

    def write(self) -> bool:
        if self._fragment:
            write_fragment(self._repository, self._fragment)
        return self._fragment is not None
