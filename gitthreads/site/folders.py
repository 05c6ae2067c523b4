"""The folders in which each decision holds: those for which `why FOLDER` gives it."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from gitthreads.citations.locator import Locator
from gitthreads.citations.reference import ROOT, covers, is_folder
from gitthreads.git.repository import Repository
from gitthreads.git.timed import TimedGit
from gitthreads.knowledge.patterns import in_scope, scopes_of
from gitthreads.site.thread_page import StandingDecision


class Folders:
    """Only the folders that some decision names are known. `./` stands for the top's own files."""

    def __init__(self, repository: Repository, decisions: Sequence[StandingDecision]) -> None:
        self._locator = Locator(TimedGit(repository))
        paths = {citation.path for one in decisions for citation in one.citations}
        globs = {glob for one in decisions for glob in one.statement.scope if glob[:1] != "!"}
        paths |= {re.split(r"[*?\[]", glob)[0].lstrip("/") for glob in globs}
        self._known = {folder for path in paths for folder in _around(path)}

    def of(self, decision: StandingDecision) -> set[str]:
        paths = [citation.path for citation in decision.citations]
        below = {f for path in paths if is_folder(path) for f in self._known if covers(path, f)}
        for scope in scopes_of([decision.statement]).values():
            files = (*self._known, *self._locator.work_tree.files)
            paths += [file for file in files if in_scope(scope, file)]
        return below | (self._known & {folder for path in paths for folder in _around(path)})


def _around(path: str) -> list[str]:
    """Those above a file, or a folder and those above it."""
    inside = PurePosixPath(path + "x" if is_folder(path) else path)
    return [f"{folder}/" for folder in inside.parents[:-1]] or [ROOT]
