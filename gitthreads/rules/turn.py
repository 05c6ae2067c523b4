"""What has changed in the work tree since a moment, leaving out what git brought meanwhile."""

import re
import time
from typing import NamedTuple
from zlib import crc32

from gitthreads.git.refs import resolve_commit
from gitthreads.git.timed import TimedGit
from gitthreads.knowledge.patterns import utf8
from gitthreads.rules import diffs
from gitthreads.rules.change import FileChange, Line, only_new, texts_of

_OWN_COMMIT = r"(?m)^(\w+) HEAD@\{(\d+)\} commit(?: \((?:amend|initial)\))?:"
_MOST_COMMITS = 200


class Moment(NamedTuple):
    """`files` has checksums for each uncommitted file: of all removed lines, and each added one."""

    time: float
    head: str | None
    files: dict[str, tuple[int, list[int]]]


def look(git: TimedGit) -> tuple[Moment, list[FileChange]]:
    """This moment, and what is uncommitted."""
    now, head = time.time(), resolve_commit(git.repository, "HEAD")
    uncommitted = diffs.since(git, head)
    return Moment(now, head, {one.path: _checksums(one) for one in uncommitted}), uncommitted


def changes_since(git: TimedGit, start: Moment) -> tuple[Moment, list[FileChange]]:
    """This moment, and each file that was changed here since `start`, with only its new lines."""
    now, changes = look(git)
    if now.head != start.head:
        own = [*changes, *_committed_since(git, start.time)]
        paths = diffs.paths_in(own)
        texts = {text for one in own for text in texts_of(one.added)}
        changes = [
            one._replace(added=[line for line in one.added if line.text.strip() in texts])
            for one in diffs.since(git, start.head)
            if one.path in paths
        ]
    # A line that was uncommitted then is as old as one that was committed.
    present = {crc32(utf8(text)): text for one in changes for text in texts_of(one.added)}
    old = {
        path: [Line(0, present[line]) for line in lines if line in present]
        for path, (_, lines) in start.files.items()
    }
    changed = {one.path for one in changes if _checksums(one) != start.files.get(one.path)}
    every = [one._replace(removed=one.removed + old.pop(one.path, [])) for one in changes]
    fresh = only_new(every, (line.text for lines in old.values() for line in lines))
    return now, [one for one in fresh if one.path in changed]


def _checksums(change: FileChange) -> tuple[int, list[int]]:
    removed = crc32(utf8("\n".join(texts_of(change.removed))))
    return removed, [crc32(utf8(text)) for text in texts_of(change.added)]


def _committed_since(git: TimedGit, start: float) -> list[FileChange]:
    """By the reflog, which tells a commit made here from a pull, a merge or a checkout."""
    options = ("--walk-reflogs", "--no-show-signature", "--date=unix", "--format=%H %gd %gs")
    moves = git.ask("log", *options, f"--max-count={_MOST_COMMITS}", "HEAD").text
    own = [commit for commit, at in re.findall(_OWN_COMMIT, moves) if int(at) >= int(start)]
    found = diffs.commits(git, "--no-walk", *own) if own else []
    return [change for commit in found for change in commit.changes]
