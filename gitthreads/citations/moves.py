"""Following cited lines that left their file for another."""

import os

from gitthreads.citations.fingerprint import Code
from gitthreads.citations.locator import Locator
from gitthreads.citations.reference import ROOT
from gitthreads.citations.work_tree import is_code_in
from gitthreads.errors import FileError
from gitthreads.knowledge.statement import Span

_FILES_SEARCHED = 200


class Moves:
    def __init__(self, locator: Locator) -> None:
        self._locator = locator
        self._changed: dict[str, list[str]] = {}

    def find(self, path: str, commit: str, old: Code, was: Span) -> tuple[str, Span] | None:
        """Where the lines of `old`, which `path` held in `commit`, are now.

        A file that had them all along is no destination, nor is a copy of lines that were edited.
        """
        locator, fingerprint = self._locator, old.fingerprint(was)
        if not old.is_distinctive(was) or not old.was_cut(was, locator.work_tree.code(path)):
            return None
        # Which of several copies they were means nothing in another file.
        fingerprint = ".".join(fingerprint.split(".")[:2])
        found = {}
        for other in self._candidates(path, commit):
            locator.git.check_time()
            try:
                if lines := locator.work_tree.code(other).find(fingerprint):
                    found[other] = lines
            except FileError:
                continue
        for name, data in locator.git.read_blobs([f"{commit}:{one}" for one in found]).items():
            if Code(data).holds(fingerprint):
                del found[name.partition(":")[2]]
        return found.popitem() if len(found) == 1 else None

    def _candidates(self, path: str, commit: str) -> list[str]:
        """The files of its type that were added or edited since, the nearest first."""
        if commit not in self._changed:
            options = ("--name-only", "-z", "-M", "--diff-filter=AM", "--no-relative")
            edited = self._locator.git.ask("diff", "--cached", *options, commit, "--").fields
            self._changed[commit] = sorted({*edited, *self._locator.work_tree.unstaged})
        extension = os.path.splitext(path)[1]
        alike = [
            other
            for other in self._changed[commit]
            if other != path and other.endswith(extension) and is_code_in(ROOT, other)
        ]
        alike.sort(key=lambda other: -len(os.path.commonpath([path, other])))
        return alike[:_FILES_SEARCHED]
