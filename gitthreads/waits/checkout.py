"""Whether anything has arrived in the work tree since a person last had a predicate run there.

No one can tell what a command will source, import or discover, so every tracked file counts.
"""

import os
from contextlib import suppress
from functools import cached_property
from hashlib import sha256

from gitthreads.git.process import ask
from gitthreads.git.refs import resolve_commit
from gitthreads.git.repository import Repository
from gitthreads.store import paths
from gitthreads.store.fragments.folder import is_fragment_path

_OWN_COMMIT = ("commit", "commit (amend)", "commit (initial)")
_MOVES_READ = 1000


class Checkout:
    """The work tree as it is now. git is asked when it is first needed, and once."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository

    @cached_property
    def mark(self) -> list[str]:
        """What to remember of it: its files, its commit, and the last merge or reset."""
        listed = ask(self._repository, "ls-files", "-sz", "--recurse-submodules").checked().fields
        code = "\0".join(row for row in listed if not _is_ours(row.partition("\t")[2]))
        head = resolve_commit(self._repository, "HEAD") or ""
        return [sha256(os.fsencode(code)).hexdigest(), head, self._last_merge()]

    def is_own_work_since(self, mark: list[str]) -> bool:
        """Whether it has the same files as then, or differs only by commits made here."""
        (files, head, merge), (files_now, _, merge_now) = mark, self.mark
        if files == files_now:
            return True
        return merge == merge_now and head in self._own_history and not self._has_staged_files

    def _last_merge(self) -> str:
        """The time of ORIG_HEAD, which is the only sign of a squash merge once it is committed."""
        with suppress(OSError):
            return str(os.stat(os.path.join(self._repository.git_dir, "ORIG_HEAD")).st_mtime_ns)
        return ""

    @cached_property
    def _own_history(self) -> set[str]:
        """The commits from which only `git commit` has led here; "" is before the first."""
        found = {at := self.mark[1]}
        log = ask(
            self._repository, "log", "-g", "-z", f"-{_MOVES_READ}", "--format=%H %gs", "HEAD", "--"
        )
        moves = [move.partition(":")[0].partition(" ")[::2] for move in log.fields]
        for (commit, action), (before, _) in zip(moves, [*moves[1:], ("", "")], strict=False):
            if commit != at or (before != commit and action not in _OWN_COMMIT):
                break
            found.add(at := before)
        return found

    @cached_property
    def _has_staged_files(self) -> bool:
        """As after a merge that stopped, or `git checkout REV FILE`. A moved submodule counts."""
        options = ("--porcelain", "-z", "-uno", "--no-renames", "--ignore-submodules=dirty")
        return any(
            not _is_ours(row[3:])
            and (row[0] != " " or os.path.isdir(self._repository.path(row[3:])))
            for row in ask(self._repository, "status", *options).checked().fields
        )


def _is_ours(path: str) -> bool:
    if ".planning/" not in path and ".aether/" not in path and ".gitthreads/" not in path:
        return False  # at once, since there may be 100,000 files
    return paths.is_thread_path(path) or paths.is_index_path(path) or is_fragment_path(path)
