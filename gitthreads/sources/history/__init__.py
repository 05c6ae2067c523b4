"""What commits state outright: reverts, and `Constraint:` and `Rejected:` trailers.

Each such commit is a file of the index, whose path is its id.
"""

from typing import Any

from gitthreads.errors import FileError, GitthreadsError
from gitthreads.git.history_key import head_key, history_key
from gitthreads.git.repository import Repository
from gitthreads.index.database import exists
from gitthreads.index.memos import read_memo, write_memo
from gitthreads.index.source import Record, Stamps, digest_of
from gitthreads.knowledge.statement import HISTORY
from gitthreads.store.scan import settings_key

# The first is small, since every hook loads it.
_STAMPS, _FINDINGS = "history stamps", "history"
_HOOK_SECONDS = 0.2
# A repository with no more, and nothing else to index, gets no file.
_FEW_COMMITS = 100


class History:
    """A hook starts git only once HEAD has moved.

    Where history is still unread, a hook reads only the `newest` commits, and a command all.
    """

    NAME = HISTORY

    def __init__(self, *, in_hook: bool = False, newest: int = -1) -> None:
        self._in_hook = in_hook
        self._newest = newest
        self._findings: dict[str, Any] = {}  # of each worktree, in case they cannot be saved

    def stamps(self, repository: Repository) -> Stamps:
        self._findings.pop(repository.root, None)
        key = [head_key(repository), *settings_key(repository)]
        saved = read_memo(repository, _STAMPS) or {"key": None, "stamps": {}}
        if saved["key"] == key and (
            self._in_hook or (saved["is_whole"] and saved["shape"] == history_key(repository))
        ):
            return Stamps(saved["stamps"])
        if self._in_hook and not (saved["key"] or (self._newest > 0 and exists(repository))):
            return Stamps({})
        from gitthreads.sources.history.reading import Findings  # it starts git

        shape, errors = history_key(repository), []
        findings = Findings(read_memo(repository, _FINDINGS, shape))
        try:
            findings.catch_up(repository, _HOOK_SECONDS if self._in_hook else None, self._newest)
            is_whole = findings.is_whole
        except GitthreadsError as error:  # saved all the same, or each hook would try again
            findings, is_whole = Findings(read_memo(repository, _FINDINGS, shape)), False
            errors = [FileError(f"cannot read it: {error.message}", path=HISTORY, hint=error.hint)]
        self._findings[repository.root] = findings.commits
        stamps = {id: digest_of(self.read_bytes(repository, id)) for id in findings.stating()}
        is_worth_saving = exists(repository) or stamps or findings.count > _FEW_COMMITS
        if is_worth_saving and write_memo(repository, _FINDINGS, shape, vars(findings)):
            saved = {"key": key, "stamps": stamps, "is_whole": is_whole, "shape": shape}
            write_memo(repository, _STAMPS, None, saved)
        return Stamps(stamps, errors)

    def read_bytes(self, repository: Repository, path: str) -> bytes:
        return ascii(self._found(repository, path)).encode()

    def read(self, repository: Repository, path: str) -> Record | None:
        from gitthreads.sources.history.records import commit_record  # with the model

        found = self._found(repository, path)
        return commit_record(path, found) if found else None

    def _found(self, repository: Repository, commit: str) -> Any:
        if repository.root not in self._findings:
            saved = read_memo(repository, _FINDINGS, history_key(repository))
            self._findings[repository.root] = saved["commits"] if saved else {}
        return self._findings[repository.root].get(commit)
