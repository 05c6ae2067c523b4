"""What the hooks have told one conversation."""

import os
from collections.abc import Iterable
from zlib import adler32, crc32

from gitthreads.agents.event import Event
from gitthreads.config.folders import state_folder
from gitthreads.git.repository import Repository
from gitthreads.knowledge.statement import Statement
from gitthreads.system.files import discard, make_folder, open_for_user_only, open_without_blocking

_FILES_KEPT, _MOST_FILES = 600, 700


class Conversation:
    """The subjects, such as `thread:ID`, that one session or one of its subagents was told about.

    The record is safe to lose, and never raises. An event that names no session has none.
    """

    def __init__(self, repository: Repository, event: Event) -> None:
        self._repository, session = repository, event.session
        key = ascii((session, event.subagent or None)).encode()
        # Shared by the worktrees, since an agent may move between them.
        folder = repository.shared_state_dir
        if not os.access(repository.common_dir, os.W_OK):
            folder = state_folder()
            key += os.fsencode(repository.common_dir)
        self._folder = os.path.join(folder, "conversations")
        self.location = f"{self._folder}/{crc32(key):08x}{adler32(key):08x}" if session else None
        self._told: set[bytes] | None = None

    def __contains__(self, subject: str) -> bool:
        return _encoded(subject) in self._read()

    def starting_with(self, prefix: str) -> list[str]:
        """The rest of each subject that has this prefix. For subjects of plain ASCII."""
        start = _encoded(prefix)[:-1]
        return [told[len(start) : -1].decode() for told in self._read() if told.startswith(start)]

    def remember(self, *subjects: str) -> bool:
        """False if a later hook will not know."""
        return self._add(set(map(_encoded, subjects)))

    def receipt(self, what: str, said: Iterable[Statement] = (), characters: int = 0) -> None:
        from gitthreads.audit.receipts import write_receipt  # a silent hook has none

        name = os.path.basename(self.location or "")
        write_receipt(self._repository, name, what, said, characters)

    def _add(self, subjects: set[bytes]) -> bool:
        new = subjects - self._read()
        is_first = not self._read()
        self._read().update(new)
        if not new or not self.location:
            return bool(self.location)
        try:
            make_folder(self._folder)
            # One append, so that hooks running side by side lose nothing.
            with open(self.location, "ab", buffering=0, opener=open_for_user_only) as file:
                file.write(b"".join(subject + b"\n" for subject in new))
            if is_first:
                self._drop_oldest()
        except OSError:
            return False
        return True

    def forget(self) -> None:
        """After a compaction the agent no longer has what it was told."""
        self._told = set()
        try:
            if self.location:
                discard(self.location)
        except OSError:
            return

    def drop(self, subject: str) -> None:
        """For session start, when no other hook is writing."""
        if subject in self:
            others = self._read() - {_encoded(subject)}
            self.forget()
            self._add(others)

    def _read(self) -> set[bytes]:
        if self._told is None:
            try:
                with open(self.location or "", "rb", opener=open_without_blocking) as file:
                    self._told = set((file.read() or b"").splitlines())
            except OSError:
                self._told = set()
        return self._told

    def _drop_oldest(self) -> None:
        if len(os.listdir(self._folder)) > _MOST_FILES:
            records = sorted(os.scandir(self._folder), key=lambda one: one.stat().st_mtime_ns)
            for record in records[:-_FILES_KEPT]:
                discard(record.path)


def subject_of(statement: Statement, how: str = "note") -> str:
    """`note` is told at its code, `rule` at session start, and `passed` was left out for room."""
    return f"{how}:{statement.thread}:{statement.id}"


def _encoded(subject: str) -> bytes:
    return ascii(subject).encode()
