"""Two logs: the versions of each thread, and the files that were renamed or deleted.

Each walks the history once. It is cached, and from then on only new commits are read.
"""

from functools import cached_property

from gitthreads.errors import GitError
from gitthreads.git.clone import shallow_commits
from gitthreads.git.history_key import history_key
from gitthreads.git.timed import TimedGit
from gitthreads.index.memos import read_memo, write_memo
from gitthreads.store import paths
from gitthreads.store.fragments import folder as fragments

# The commit, the status letter, the new blob, the path, and the path before a rename.
Change = tuple[str, str, str, str, str]

# Whatever the user's settings, the log has this form.
_LOG = (
    *("-c", "log.follow=false", "-c", "log.showRoot=true", "log", "--format=%H", "--raw", "-z"),
    *("-M", "--no-abbrev", "--no-relative", "--no-show-signature", "--no-color"),
)
# A thread may be committed some time after it was written, and its files renamed in between.
_COMMITS_BEFORE_THREADS = 200


class History:
    """Its properties raise GitError when they cannot be read in time."""

    def __init__(self, git: TimedGit, *also_from: str) -> None:
        """Renames are followed from the first thread on, or the first of the files `also_from`."""
        self.git = git
        self._also_from = also_from

    @cached_property
    def head(self) -> str:
        """Empty before the first commit."""
        return self.git.ask("rev-list", "--ignore-missing", "--max-count=1", "HEAD", "--").text

    @cached_property
    def shallow(self) -> list[str]:
        return shallow_commits(self.git.repository)

    @cached_property
    def thread_changes(self) -> list[Change]:
        """Newest first."""
        return self._log("thread-log", ["--", *paths.FOLDERS, fragments.FOLDER])

    def versions(self, path: str) -> list[Change]:
        """Each version of a thread, oldest first, under its earlier names too.

        Its fragments count as versions, even once they are folded: they brought the text.
        """
        found: list[Change] = []
        waiting = [path]
        for name in waiting:
            changes = self._by_thread.get(fragments.key_of(name), [])
            found += changes
            waiting += [old for *_, old in changes if old and old not in waiting]
        return found[::-1]

    @cached_property
    def removals(self) -> dict[str, tuple[str, list[str]]]:
        """For each path that was removed: its new name, or else what its last commit added."""
        oldest = [change[0] for change in self.thread_changes[-1:]]
        if self._also_from and self.head:
            added = ["--", *self._also_from]
            oldest += [change[0] for change in self._log("ledger-log", added)[-1:]]
        if len(set(oldest)) > 1:
            oldest = self.git.ask("merge-base", "--octopus", *oldest).text.split()
        limit = f"^{oldest[0] if oldest else self.head}~{_COMMITS_BEFORE_THREADS}"
        changes = self._log("rename-log", ["--diff-filter=ADR", "--ignore-missing", limit, "--"])
        added_by: dict[str, list[str]] = {}
        for commit, status, _, path, _ in changes:
            if status == "A":
                added_by.setdefault(commit, []).append(path)
        return {
            old or path: (path, []) if old else ("", added_by.get(commit, []))
            for commit, status, _, path, old in reversed(changes)
            if status != "A"
        }

    @cached_property
    def _by_thread(self) -> dict[str, list[Change]]:
        found: dict[str, list[Change]] = {}
        for change in self.thread_changes:
            if change[1] == "D":
                continue
            if fragments.is_fragment_path(path := change[3]):
                found.setdefault(fragments.key_in(path) or "", []).append((*change[:4], ""))
            else:
                found.setdefault(fragments.key_of(path), []).append(change)
        return found

    def _log(self, name: str, selection: list[str]) -> list[Change]:
        if not self.head:
            return []
        repository = self.git.repository
        key = (selection, history_key(repository))
        saved = read_memo(repository, name, key)
        changes: list[Change] | None = None
        if saved:
            if saved["head"] == self.head:
                return list(saved["changes"])
            changes = self._updated(saved["changes"], saved["head"], selection)
        if changes is None:
            changes = _parsed(self.git.ask(*_LOG, self.head, *selection).fields)
        write_memo(repository, name, key, {"head": self.head, "changes": changes})
        return changes

    def _updated(self, known: list[Change], was: str, selection: list[str]) -> list[Change] | None:
        try:
            dropped = set(self.git.ask("rev-list", f"{self.head}..{was}", "--").text.split())
        except GitError:  # the old commit has been pruned
            return None
        added = _parsed(self.git.ask(*_LOG, f"{was}..{self.head}", *selection).fields)
        return [*added, *(change for change in known if change[0] not in dropped)]


def _parsed(fields: list[str]) -> list[Change]:
    changes, commit, rest = [], "", iter(fields)
    for field in rest:
        if not field.lstrip().startswith(":"):
            commit = field.strip()
            continue
        *_, blob, status = field.split()
        old = next(rest) if status[0] == "R" else ""
        changes.append((commit, status[0], blob, next(rest), old))
    return changes
