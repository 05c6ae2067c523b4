"""What has changed in the work tree since a moment, leaving out what git brought meanwhile."""

import re
import time
from typing import NamedTuple
from zlib import crc32

from gitthreads.git.refs import resolve_commit
from gitthreads.git.timed import TimedGit
from gitthreads.knowledge.patterns import utf8
from gitthreads.rules import diffs
from gitthreads.rules.change import FileChange, Line, lines_of, only_new, text_of, texts_of
from gitthreads.rules.diffs import Commit
from gitthreads.rules.violations import Violation

_OWN_COMMIT = r"(?m)^(\w+) HEAD@\{(\d+)\} commit(?: \((?:amend|initial)\))?:"
_MOST_COMMITS = _MOST_TIPS = 200


class Moment(NamedTuple):
    """`files` has checksums for each uncommitted file: of all removed lines, and each added one.

    `tips` are the commits of the branches and stashes.
    """

    time: float
    head: str | None
    files: dict[str, tuple[int, list[int]]]
    tips: list[str]


def look(git: TimedGit) -> tuple[Moment, list[FileChange]]:
    """This moment, and what is uncommitted."""
    now, head = time.time(), resolve_commit(git.repository, "HEAD")
    uncommitted = diffs.since(git, head)
    files = {one.path: _checksums(one) for one in uncommitted}
    return Moment(now, head, files, _tips(git)), uncommitted


def changes_since(git: TimedGit, start: Moment) -> tuple[Moment, list[FileChange]]:
    """This moment, and each file that was changed here since `start`, with only its new lines."""
    now, changes = look(git)
    elsewhere: list[FileChange] = []
    has_moved = (now.head, now.tips) != (start.head, start.tips)
    if commits := _committed_since(git, start.time) if has_moved and now.head else []:
        # Those on a branch that has since been left.
        left = git.ask("rev-list", f"--max-count={_MOST_COMMITS}", "--branches", "^HEAD").text
        elsewhere = [change for one in commits if one.id in left for change in one.changes]
    if now.head != start.head:
        own = [*changes, *(change for one in commits for change in one.changes)]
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
    fresh = only_new(every, [FileChange(path, [], lines) for path, lines in old.items()])
    return now, [*(one for one in fresh if one.path in changed), *only_new(elsewhere)]


def not_from_git(git: TimedGit, start: Moment, found: list[Violation]) -> list[Violation]:
    """Without what another branch or a stash had, as after `stash pop` or `merge --squash`."""
    tips = [*start.tips, "FETCH_HEAD"]
    paths = {one.path for one in found}
    blobs = git.read_blobs([f"{tip}:{path}" for path in sorted(paths)[:50] for tip in tips])

    def lines(text: str) -> list[str]:
        return list(texts_of(lines_of(text)))

    here = {path: lines(text_of(git.repository.path(path))) for path in paths}
    versions: dict[str, list[list[str]]] = {path: [] for path in paths}
    for path, data in {(name.partition(":")[2], data) for name, data in blobs.items()}:
        versions[path].append(lines(data.decode("utf-8", "replace")))

    def is_brought(one: Violation) -> bool:
        now, text = here[one.path], one.text.strip()
        if not text:
            return now in versions[one.path]
        return any(old.count(text) >= max(now.count(text), 1) for old in versions[one.path])

    return [one for one in found if not is_brought(one)]


def _tips(git: TimedGit) -> list[str]:
    """A stash keeps untracked files in its third parent."""
    options = (
        "--sort=-committerdate",
        f"--count={_MOST_TIPS}",
        "--format=%(objectname) %(refname)",
    )
    refs = git.ask(
        "for-each-ref", *options, "refs/heads", "refs/remotes", "refs/stash"
    ).text.split()
    stashes = ""
    if "refs/stash" in refs:
        stashes = git.ask(
            "log", "-g", "-20", "--no-show-signature", "--format=%H %P", "refs/stash", "--"
        ).text
    return list(dict.fromkeys([*refs[::2], *stashes.split()]))


def _checksums(change: FileChange) -> tuple[int, list[int]]:
    removed = crc32(utf8("\n".join(texts_of(change.removed))))
    return removed, [crc32(utf8(text)) for text in texts_of(change.added)]


def _committed_since(git: TimedGit, start: float) -> list[Commit]:
    """By the reflog, which tells a commit made here from a pull, a merge or a checkout."""
    options = ("--walk-reflogs", "--no-show-signature", "--date=unix", "--format=%H %gd %gs")
    moves = git.ask("log", *options, f"--max-count={_MOST_COMMITS}", "HEAD").text
    own = [commit for commit, at in re.findall(_OWN_COMMIT, moves) if int(at) >= int(start)]
    return diffs.commits(git, "--no-walk", *own) if own else []
