"""One edit to one thread, written into its file or as a new fragment."""

from collections.abc import Callable
from functools import partial

from gitthreads.errors import FileError
from gitthreads.formats import limits
from gitthreads.formats.document import Document
from gitthreads.formats.edit import Edit, reads_back
from gitthreads.formats.fragments.change import Change, values_of
from gitthreads.formats.fragments.text import parse_fragment, render_fragment
from gitthreads.git.repository import Repository
from gitthreads.store.fragments.applying import replayed
from gitthreads.store.fragments.folder import fragment_paths
from gitthreads.store.fragments.storage import new_fragment, write_fragment
from gitthreads.store.reading import location_of, parse_thread
from gitthreads.store.updating import update_file
from gitthreads.system.files import too_large


class ThreadChange:
    """It is planned, checked, and planned again if the file changes meanwhile.

    `result` is the thread with the edit made. Nothing is written before `write`.
    """

    def __init__(
        self, repository: Repository, document: Document, plan: Callable[[Document], Edit | None]
    ) -> None:
        self._repository = repository
        self._plan = plan
        self.path = document.thread.path
        self._plan_for(document)

    def write(self) -> bool:
        return self._edit is not None and update_file(
            self._repository,
            location_of(self._repository, self.path),
            self.path,
            self._change,
            has_change=self._is_in,
            already_read=self._before,
        )

    def _plan_for(self, document: Document) -> None:
        self._before = document.source.data
        self._edit = self._plan(document)
        self.result = _edited(self._repository, document, self._edit) if self._edit else document

    def _change(self, current: bytes | None) -> bytes:
        if current is None:
            raise FileError(
                "another program has just removed the file, so this change was not written",
                path=self.path,
                hint="find the thread with `gitthreads list --everywhere`, and try again there",
            )
        if current != self._before:
            self._plan_for(parse_thread(self._repository, self.path, current))
        return self.result.source.data

    def _is_in(self, data: bytes) -> bool:
        document = parse_thread(self._repository, self.path, data)
        if found := self._edit is not None and self._edit.entry in document.thread.entries:
            self.result = document
        return found


def _edited(repository: Repository, document: Document, edit: Edit) -> Document:
    before = document.thread
    result = reread(repository, before.path, document.apply(edit))
    wanted = [*before.entries, edit.entry] if edit.entry else before.entries
    if not reads_back(edit, before, result.thread, wanted, result.thread.entries):
        raise FileError(
            "this change would not read back as written, so nothing was written",
            path=before.path,
            hint="look for unusual front matter or an unclosed code fence",
        )
    return result


def reread(repository: Repository, path: str, data: bytes) -> Document:
    """Parse the bytes before writing them, so that no unreadable file is ever written."""
    if len(data) > limits.THREAD_BYTES:
        raise too_large(path, limits.THREAD_BYTES, "nothing was written: the file would be")
    try:
        return parse_thread(repository, path, data)
    except FileError as error:
        cause = f"nothing was written: after this change {error.message}"
        raise FileError(cause, path=path, hint=error.hint) from error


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
