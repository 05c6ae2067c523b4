"""Which rules were written in this clone. The record is in the git dir, where no pull reaches."""

import os
from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256

from gitthreads.errors import FileError
from gitthreads.git.repository import Repository
from gitthreads.knowledge.statement import Statement
from gitthreads.system.files import make_folder, open_without_blocking, read_file
from gitthreads.text import bare_words


def mark_of(rule: Statement) -> str:
    """It lasts through a rebase, a formatter and a move to another thread."""
    said = (bare_words(rule.text), rule.scope, rule.checks)
    return sha256(ascii(said).encode()).hexdigest()[:32]


def own_marks(repository: Repository) -> set[str]:
    return set((read_file(_location(repository), 64 << 20) or b"").decode("latin-1").split())


def note_as_own(repository: Repository, rules: Iterable[Statement]) -> None:
    """A sandbox may forbid this. The next hook then finds the rule unstaged, and notes it."""
    if marks := "".join(f"{mark_of(rule)}\n" for rule in rules):
        with suppress(OSError, FileError):
            make_folder(repository.shared_state_dir)
            with open(_location(repository), "ab", 0, opener=open_without_blocking) as file:
                file.write(marks.encode())


def keep_as_own(repository: Repository, old: list[Statement], new: list[Statement]) -> None:
    """For a thread's statements before and after a redaction, which changes their words."""
    marks = own_marks(repository)
    pairs = zip(*([one for one in each if one.is_rule] for each in (old, new)), strict=False)
    note_as_own(repository, [now for was, now in pairs if mark_of(was) in marks])


def _location(repository: Repository) -> str:
    return os.path.join(repository.shared_state_dir, "own-rules")
