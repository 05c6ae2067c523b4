"""The attributes with which a new entry cites code, or confirms an older entry."""

from __future__ import annotations

import os

from gitthreads.citations.locator import Locator
from gitthreads.citations.reference import (
    Reference,
    from_argument,
    from_attributes,
    is_folder,
    on_disk,
    to_attributes,
)
from gitthreads.citations.work_tree import folder_fingerprint
from gitthreads.errors import ThreadError, UsageError
from gitthreads.git.repository import Repository
from gitthreads.git.timed import TimedGit
from gitthreads.knowledge.standing import Standing
from gitthreads.text import plural

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from gitthreads.model import Entry, Thread

    Files = Iterable[str | os.PathLike[str]] | str | os.PathLike[str]


class Citing:
    """The files given for one new entry, which are checked before anything is locked."""

    def __init__(self, repository: Repository, files: Files, notify: Callable[[str], None]) -> None:
        self._repository = repository
        self._notify = notify
        self._locator = Locator(TimedGit(repository))
        arguments = [files] if isinstance(files, str | os.PathLike) else files
        self._given = [self._checked(argument) for argument in arguments]

    def attributes(
        self, thread: Thread, corrects: str | None, confirms: str | None
    ) -> dict[str, str]:
        """A confirmation cites its target's code as it is now. So does a correction, by default."""
        by_id = {entry.id: entry for entry in thread.entries} if corrects or confirms else {}
        if confirms and corrects:
            hint = "use --confirms if it still holds, or --corrects if it does not"
            raise UsageError("an entry cannot both confirm and correct", hint=hint)
        if confirms:
            target = by_id[confirms]
            target = by_id.get(next(iter(target.targets("confirms")), ""), target)
            _require_standing(thread, target)
            return {"confirms": target.id, **to_attributes(self._renewed(thread, target))}
        if corrects and not self._given and from_attributes(by_id[corrects].attributes):
            return to_attributes(self._renewed(thread, by_id[corrects]))
        return to_attributes(self._given)

    def _renewed(self, thread: Thread, entry: Entry) -> list[Reference]:
        from gitthreads.citations.states import located, with_states

        own = [one for one in located(self._locator, [thread]) if one.entry == entry.number]
        if not own and not self._given:
            self._notify(f"entry {entry.number} cites no code; name some with --file")
        replaced = {reference.name for reference in self._given}
        kept = []
        for citation in with_states(self._locator, own):
            if citation.path in replaced:
                continue
            if on_disk(self._repository, citation.path):
                lines = self._fingerprinted(Reference(citation.path, citation.lines))
                kept.append(
                    lines if lines.fingerprint else self._fingerprinted(Reference(lines.name))
                )
            elif not self._given:
                self._notify(f"{citation.path} is gone, and is no longer cited; see --file")
        return [*self._given, *kept]

    def _checked(self, argument: str | os.PathLike[str]) -> Reference:
        reference = from_argument(self._repository, argument)
        name, lines, _ = reference
        if not on_disk(self._repository, name):
            raise UsageError(f"no such file or folder: {name}", hint=self._suggestion(name))
        if not name.isprintable():
            raise UsageError(f"cannot cite {name!r}", hint="rename it, or cite its folder")
        if lines and lines[1] > (count := self._locator.work_tree.code(name).line_count):
            hint = "give lines that it has, or none for the whole file"
            raise UsageError(
                f"no such lines: {reference} ({plural(count, 'line')} in all)", hint=hint
            )
        reference = self._fingerprinted(reference)
        if not reference.fingerprint:
            raise UsageError(f"{reference} is blank", hint="give lines that hold code")
        return reference

    def _fingerprinted(self, reference: Reference) -> Reference:
        work_tree = self._locator.work_tree
        if is_folder(reference.name):
            return Reference(
                reference.name, None, folder_fingerprint(work_tree.blobs(reference.name))
            )
        fingerprint = work_tree.code(reference.name).fingerprint(reference.lines)
        return reference._replace(fingerprint=fingerprint)

    def _suggestion(self, name: str) -> str:
        base = os.path.basename(name)
        alike = sorted(
            path for path in self._locator.work_tree.files if os.path.basename(path) == base
        )
        if alike:
            return f"did you mean {os.path.relpath(self._repository.path(alike[0]))}?"
        return "give PATH, PATH:LINE or PATH:LINE-LINE, counting from the current folder"


def _require_standing(thread: Thread, entry: Entry) -> None:
    standing = Standing(thread)
    if standing.is_corrected(entry):
        numbers = " or ".join(str(later.number) for later in standing.latest(entry))
        hint = f"confirm its correction, entry {numbers}"
        raise ThreadError(f"entry {entry.number} of {thread.id} has been corrected", hint=hint)
