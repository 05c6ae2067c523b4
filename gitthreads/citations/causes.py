"""The commit that changed or removed cited code."""

from collections.abc import Collection
from typing import NamedTuple

from gitthreads.citations.citation import GONE, Citation
from gitthreads.citations.fingerprint import Code
from gitthreads.citations.locator import Locator
from gitthreads.citations.lookup import folders_above
from gitthreads.git.process import literal
from gitthreads.git.timed import TimedGit
from gitthreads.knowledge.statement import Reference

_COMMITS = 2000
_MOST_PATHSPECS = 200  # git compares each with every file
_LOG = (
    *("-c", "log.follow=false", "log", "--format=%H %ct %s", "--raw", "-z", "--no-renames"),
    *("--no-abbrev", "--no-relative", "--no-show-signature", "--no-color", "--ignore-missing"),
)


class FileEdit(NamedTuple):
    """What one commit did to one file. `old` and `new` are blobs."""

    commit: str
    time: int
    subject: str
    old: str
    new: str
    is_removal: bool


def edits_of(git: TimedGit, paths: Collection[str], *selection: str) -> dict[str, list[FileEdit]]:
    """For each of these files and folders, the newest first."""
    found: dict[str, list[FileEdit]] = {path: [] for path in paths}
    named = map(literal, found) if len(found) <= _MOST_PATHSPECS else ()
    rest = iter(git.ask(*_LOG, *selection, "HEAD", "--", *named).fields)
    commit = time = subject = ""
    for field in rest:
        if not field.lstrip().startswith(":"):
            commit, time, subject = field.lstrip().split(" ", 2)
            continue
        *_, old, new, status = field.split()
        path = next(rest)
        for name in found.keys() & {path, *folders_above(path)}:
            found[name].append(FileEdit(commit, int(time), subject, old, new, status == "D"))
    return found


def find_causes(locator: Locator, citations: list[Citation]) -> None:
    """Tell each outdated citation what happened, as far as history shows. It raises GitError."""
    git, versions = locator.git, _Versions(locator.git)
    names = {one: dict.fromkeys([one.path, one.reference.name]) for one in citations}
    versions.read([f"HEAD:{name}" for one in citations for name in names[one]])
    for one in citations:
        if one.state == GONE:
            one.uncommitted = locator.work_tree.has_deleted(one.path)
            continue
        for name in names[one]:
            if head := versions.holding(f"HEAD:{name}", one):
                one.uncommitted, one.before = True, _cited_text(head, one.reference)
    if not (waiting := [one for one in citations if not one.uncommitted]):
        return
    edits = edits_of(git, {name for one in waiting for name in names[one]}, f"^HEAD~{_COMMITS}")
    for one in waiting:
        if one.state == GONE and (removals := [e for e in edits[one.path] if e.is_removal]):
            _blame(one, removals[0])
    own = {
        one: [edit for name in names[one] for edit in edits[name]]
        for one in waiting
        if one.state != GONE
    }
    depth = 4  # the cause is usually recent, and a file may have thousands of versions
    while own:
        versions.read([b for each in own.values() for e in each[:depth] for b in (e.old, e.new)])
        own = {
            one: each
            for one, each in own.items()
            if not _find_among(versions, one, each[:depth]) and each[depth:]
        }
        depth *= 4


class _Versions:
    def __init__(self, git: TimedGit) -> None:
        self._git = git
        self._blobs: dict[str, bytes] = {}
        self._codes: dict[str, Code] = {}

    def read(self, names: list[str]) -> None:
        self._blobs |= self._git.read_blobs([name for name in names if name not in self._blobs])

    def code(self, name: str) -> Code:
        if name not in self._codes:
            self._git.check_time()
            self._codes[name] = Code(self._blobs.get(name, b""))
        return self._codes[name]

    def holding(self, name: str, citation: Citation) -> Code | None:
        code, (_, lines, fingerprint, _) = self.code(name), citation.reference
        span = code.find(fingerprint, lines)
        is_held = code.holds(fingerprint) and code.is_nested_as(fingerprint, citation.path, span)
        return code if is_held else None


def _find_among(versions: _Versions, citation: Citation, edits: list[FileEdit]) -> bool:
    """The last edit that found the code as it was cited, or the next that did more than format."""
    for at, edit in enumerate(edits):
        if (code := versions.holding(edit.old, citation)) is None:
            continue
        citation.before = _cited_text(code, citation.reference)
        span = code.find(citation.reference.fingerprint, citation.reference.lines)
        for later in reversed(edits[: at + 1]):
            newer = versions.code(later.new)
            if not (span := span and code.reformatted(citation.path, span, newer)):
                _blame(citation, later)
                return True
            code = newer
        citation.uncommitted = True
        return True
    return False


def _cited_text(code: Code, reference: Reference) -> list[str]:
    return code.text(code.find(reference.fingerprint, reference.lines))


def _blame(citation: Citation, edit: FileEdit) -> None:
    citation.changed_in, citation.changed_at, citation.subject = edit[:3]
