"""The attributes with which a new entry cites code, or confirms an older entry."""

import os
from collections.abc import Callable, Iterable

from gitthreads.citations.locator import Locator
from gitthreads.citations.reference import from_argument, is_folder, on_disk
from gitthreads.citations.states import located, with_states
from gitthreads.citations.work_tree import folder_fingerprint
from gitthreads.errors import UsageError
from gitthreads.git.repository import Repository
from gitthreads.git.timed import TimedGit
from gitthreads.knowledge.citing import to_attributes
from gitthreads.knowledge.statement import Reference, Statement
from gitthreads.text import plural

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
        self, text: str, corrects: list[Statement], confirms: Statement | None
    ) -> dict[str, str]:
        """A confirmation cites its target's code as it is now. So does a correction, by default."""
        if confirms:
            return to_attributes(self._renewed(confirms))
        inherited = (one if "file" in one.attributes else _not_in(text, one) for one in corrects)
        # A whole file that was only mentioned is inherited as the thread is read.
        citing = [
            one
            for one in inherited
            if "file" in one.attributes or any(place.lines for place in one.citations)
        ]
        return to_attributes(self._given or [each for one in citing for each in self._renewed(one)])

    def _renewed(self, statement: Statement) -> list[Reference]:
        own = located(self._locator, [statement._replace(state="standing")])
        replaced = {reference.name for reference in self._given}
        kept = []
        for citation in with_states(self._locator, own):
            if citation.path in replaced:
                continue
            if on_disk(self._repository, citation.path):
                if citation.reference.lines and not citation.lines:
                    self._notify(
                        f"the lines of {citation.cited_as} were not found, "
                        "so the whole file is cited; see --file"
                    )
                lines = self._fingerprinted(Reference(citation.path, citation.lines))
                kept.append(
                    lines if lines.fingerprint else self._fingerprinted(Reference(lines.name))
                )
            elif self._locator.work_tree.leaves_out(citation.path):
                kept.append(citation.reference)
            elif not self._given:
                self._notify(f"{citation.path} is gone, and is no longer cited; see --file")
        return [*self._given, *kept]

    def _checked(self, argument: str | os.PathLike[str]) -> Reference:
        reference = from_argument(self._repository, argument)
        name, lines = reference.name, reference.lines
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
        fingerprint = work_tree.code(reference.name).with_nesting(reference.name, reference.lines)
        return reference._replace(fingerprint=fingerprint)

    def _suggestion(self, name: str) -> str:
        base = os.path.basename(name)
        alike = sorted(
            path for path in self._locator.work_tree.files if os.path.basename(path) == base
        )
        if alike:
            return f"did you mean {os.path.relpath(self._repository.path(alike[0]))}?"
        return "give PATH, PATH:LINE or PATH:LINE-LINE, counting from the current folder"


def _not_in(text: str, statement: Statement) -> Statement:
    """With only the citations of files that the text does not name itself."""
    others = (one for one in statement.citations if os.path.basename(one.name) not in text)
    return statement._replace(citations=tuple(others))
