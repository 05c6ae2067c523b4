"""Which waits this user has approved, in which repository.

Approvals live outside the repository, so that no pull can add one. Each predicate has a file that
lists its grants.
"""

import json
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from hashlib import sha256
from typing import Any

from gitthreads.config.folders import state_folder
from gitthreads.errors import FileError
from gitthreads.git.clone import came_by_git
from gitthreads.git.repository import Repository
from gitthreads.index.index import Index
from gitthreads.sources import threads
from gitthreads.system.files import file_errors, read_file, replace_file
from gitthreads.system.lock import WriteLock
from gitthreads.waits import claims
from gitthreads.waits.builtin import Builtin
from gitthreads.waits.checkout import Checkout
from gitthreads.waits.grants import Grant, hash_programs, owner_of

# A thread's path, and the fields of its wait.
Placed = tuple[str, Mapping[str, Any]]

NOT_APPROVED = "it is not approved"
_MARKS_KEPT = 8  # for several worktrees and branches


class Approvals:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._folder = os.path.join(state_folder(), "approved", _digest(repository.common_dir))

    def refusal(self, path: str, wait: Mapping[str, Any]) -> str | None:
        """Why the wait in this thread is not approved, or None if it is. Every caller asks here."""
        predicate = wait["predicate"] or ""
        if claims.is_claimed(self._repository, path, wait):
            return None
        if not (grants := self._grants(predicate)):
            return NOT_APPROVED
        if any(grant.path is None for grant in grants):
            grants = self._bind(predicate, grants, (path, wait))
        repository = self._repository
        own = [g for g in grants if g.is_for(repository, path, wait["opened_at"], wait["what"])]
        if not own:
            return NOT_APPROVED
        if Builtin.in_predicate(predicate):  # nothing runs: the approval only marks it as yours
            return None
        if not (own := [grant for grant in own if not grant.has_ended(repository, path)]):
            return "its approval ended when it was closed"
        changed = self._changed_programs(predicate, own)
        return f"{', '.join(changed)} changed since it was approved" if changed else None

    def may_run_unattended(self, predicate: str, checkout: Checkout) -> bool:
        """Whether nothing has been pulled since this text was approved, or checked on request."""
        marks = (mark for grant in self._grants(predicate) for mark in grant.marks)
        with suppress(FileError):
            return any(map(checkout.is_own_work_since, marks))
        return False

    def note_check(self, predicate: str, checkout: Checkout) -> None:
        """Record that a person ran it on these files, so that a hook may run it on them too."""

        def marked(grant: Grant) -> Grant:
            older = [mark for mark in grant.marks if mark != checkout.mark]
            return grant._replace(marks=[checkout.mark, *older][:_MARKS_KEPT])

        with suppress(FileError):  # read-only, as in a sandbox
            if any(marked(grant) != grant for grant in self._grants(predicate)):
                self._update(predicate, lambda old: list(map(marked, old)))

    def covers_text(self, predicate: str) -> bool:
        """Whether an active wait with this text is approved, or the next one would be."""
        if not (grants := self._grants(predicate)):
            return False
        if waits := self.waits_with(predicate):
            return any(self.refusal(*placed) is None for placed in waits)
        unused = [grant for grant in grants if grant.path is None]
        return bool(unused) and not self._changed_programs(predicate, unused)

    def add(self, predicate: str, waits: list[Placed]) -> None:
        """Approve these waits, or with none the first that has this text."""
        grant = Grant(hash_programs(self._repository, predicate))
        new = self._given(grant, waits) or [grant]
        if any(old.path is None for old in self._grants(predicate)):
            for placed in self.waits_with(predicate)[:1]:
                self.refusal(*placed)  # so that no grant is left over for a later wait
        self._update(
            predicate, lambda old: [*(g for g in old if g._replace(marks=()) not in new), *new]
        )
        if not Builtin.in_predicate(predicate):
            self.note_check(predicate, Checkout(self._repository))

    def approve_claims(self) -> None:
        """Record the waits that were added in a sandbox. Inside it, the claims stay."""
        with suppress(FileError, OSError):
            for path, (_, wait) in Index(self._repository, threads).facts("waits").items():
                if claims.is_claimed(self._repository, path, wait):
                    self.add(wait["predicate"], [(path, wait)])
                    claims.discard(self._repository, path, wait)

    def waits_with(self, predicate: str) -> list[Placed]:
        waits = Index(self._repository, threads).facts("waits")
        return [(path, wait) for path, (_, wait) in waits.items() if wait["predicate"] == predicate]

    def remove(self, predicate: str | None) -> int:
        """Withdraw one approval, or with None all of this repository's, and count them."""
        known = os.listdir(self._folder) if os.path.isdir(self._folder) else []
        names = [name for name in known if predicate is None or name == _digest(predicate)]
        with file_errors("withdraw the approval", self._folder):
            for name in names:
                os.unlink(os.path.join(self._folder, name))
        return len(names)

    def _changed_programs(self, predicate: str, grants: list[Grant]) -> list[str]:
        """The tracked programs that differ from the nearest of these grants."""

        def is_tracked(name: str) -> bool:
            location = self._repository.path(name)
            return came_by_git(owner_of(self._repository, location) or self._repository, location)

        now = hash_programs(self._repository, predicate)
        differing = ([name for name in now if now[name] != g.programs.get(name)] for g in grants)
        return min(([name for name in names if is_tracked(name)] for names in differing), key=len)

    def _given(self, grant: Grant, waits: list[Placed]) -> list[Grant]:
        return [
            grant.given_to(self._repository, path, wait["opened_at"], wait["what"])
            for path, wait in waits
        ]

    def _bind(self, predicate: str, grants: list[Grant], asking: Placed) -> list[Grant]:
        """Give the grants that name no wait to those that have this text now."""
        waits = list(dict([asking, *self.waits_with(predicate)]).items())

        def bound(old: list[Grant]) -> list[Grant]:
            return [new for one in old for new in ([one] if one.path else self._given(one, waits))]

        try:
            return self._update(predicate, bound)
        except FileError:  # read-only, as in a sandbox
            return bound(grants)

    def _grants(self, predicate: str) -> list[Grant]:
        location = self._location(predicate)
        if not os.path.isfile(location) or came_by_git(self._repository, location):
            return []
        try:
            return [Grant(**each) for each in json.loads(read_file(location, 64 << 20) or b"[]")]
        except (FileError, OSError, TypeError, ValueError):  # a damaged file approves nothing
            return []

    def _update(self, predicate: str, change: Callable[[list[Grant]], list[Grant]]) -> list[Grant]:
        with file_errors("record the approval", self._folder):
            os.makedirs(self._folder, mode=0o700, exist_ok=True)
            with WriteLock(self._folder):
                grants = change(self._grants(predicate))
                data = json.dumps([grant._asdict() for grant in grants]).encode()
                replace_file(self._location(predicate), data, None)
        return grants

    def _location(self, predicate: str) -> str:
        return os.path.join(self._folder, _digest(predicate))


def _digest(text: str) -> str:
    return sha256(text.encode("utf-8", "surrogatepass")).hexdigest()
