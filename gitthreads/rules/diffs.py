"""The `FileChange`s of a work tree, of what is staged, and of commits, as git gives them."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from gitthreads.git.clone import shallow_commits
from gitthreads.git.timed import TimedGit
from gitthreads.rules.change import FileChange, Line, lines_of, text_of
from gitthreads.store import paths

# Whatever the user's settings, no program of theirs runs and the text has one form.
_PATCH = (
    *("--patch", "--unified=0", "--inter-hunk-context=0", "--no-color", "--no-ext-diff"),
    *("--no-textconv", "--no-relative", "--no-renames", "--submodule=short"),
    *("--src-prefix=a/", "--dst-prefix=b/", "--diff-algorithm=myers"),
)
_HUNK = re.compile(rb"@@ -(\d+)\S* \+(\d+)")


class Commit(NamedTuple):
    id: str
    subject: str
    changes: list[FileChange]


def since(git: TimedGit, commit: str | None, *, staged: bool = False) -> list[FileChange]:
    """From a commit, or from nothing, to what is staged or else the work tree with new files."""
    start = commit or git.ask("hash-object", "-t", "tree", "--stdin").text
    if staged:
        return of_tracked(git, "--cached", start)
    return [*of_tracked(git, start), *_new_files(git)]


def of_tracked(git: TimedGit, *states: str) -> list[FileChange]:
    return _changes_in(git.ask("diff", *_PATCH, *states, "--").output)


def paths_in(changes: list[FileChange]) -> set[str]:
    return {change.path for change in changes}


def commits(git: TimedGit, *revisions: str) -> list[Commit]:
    """A merge is all that it brought to its first parent."""
    options = ("--no-show-signature", "--diff-merges=first-parent", "--root")
    log = git.ask("log", *options, *_PATCH, "--format=%x00%H %s", *revisions, "--").output
    # The oldest commit of a shallow clone only seems to add everything.
    cut = shallow_commits(git.repository)
    found = []
    for record in (b"\n" + log).split(b"\n\0")[1:]:
        title, _, patch = record.partition(b"\n")
        commit, _, subject = title.decode("utf-8", "replace").partition(" ")
        if commit not in cut:
            found.append(Commit(commit, subject, _changes_in(patch)))
    return found


def _new_files(git: TimedGit) -> Iterator[FileChange]:
    for path in git.ask("ls-files", "-z", "--others", "--exclude-standard").fields:
        git.check_time()
        if not paths.is_ours(path):
            yield FileChange(path, lines_of(text_of(git.repository.path(path))), [])


def _changes_in(patch: bytes) -> list[FileChange]:
    files = (part.split(b"\n") for part in (b"\n" + patch).split(b"\ndiff --git ")[1:])
    return [one for one in map(_of_file, files) if not paths.is_ours(one.path)]


def _of_file(lines: list[bytes]) -> FileChange:
    # Its first line has the one name twice.
    change = FileChange(_unquoted(lines[0][len(lines[0]) // 2 + 1 :]).removeprefix("b/"), [], [])
    numbers: dict[bytes, int] = {}
    for line in lines[1:]:
        sign = line[:1]
        if sign == b"@" and (hunk := _HUNK.match(line)):
            numbers = {b"-": int(hunk[1]), b"+": int(hunk[2])}
        elif sign in numbers:
            text = line[1:].removesuffix(b"\r").decode("utf-8", "replace").removeprefix("\ufeff")
            side = change.added if sign == b"+" else change.removed
            # To git, a file whose lines end in CR alone is one line.
            side += [Line(numbers[sign], part) for part in text.split("\r")]
            numbers[sign] += 1
    return change


def _unquoted(name: bytes) -> str:
    """git writes an unusual name as a C string."""
    if name.startswith(b'"'):
        name = name[1:-1].decode("unicode_escape").encode("latin-1")
    return os.fsdecode(name)
