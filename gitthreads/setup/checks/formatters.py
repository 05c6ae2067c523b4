"""Checks on formatters, and on what they have done."""

from collections.abc import Iterator

from gitthreads.git.repository import Repository, confined
from gitthreads.setup.checks.finding import Finding
from gitthreads.setup.checks.snapshot import Snapshot
from gitthreads.setup.config_lines import append_lines
from gitthreads.setup.formatters import PRETTIER_IGNORE, unchecked_formatters
from gitthreads.store.atomic_write import write_if_unchanged
from gitthreads.store.reading import load


def formatters(snapshot: Snapshot) -> Iterator[Finding]:
    for found in unchecked_formatters(snapshot.repository):
        can_fix = found.file == PRETTIER_IGNORE
        fix = snapshot.locked(_ignore, found.lines) if can_fix else None
        yield Finding("formatter", "warning", found.cause, found.hint, fix=fix)
    for path in snapshot.flattened:
        cause = "a formatter turned the front matter into a heading"
        hint = (
            "restore it from git, or run `gitthreads doctor --fix`; mdformat-frontmatter avoids it"
        )
        fix = snapshot.locked(_restore, path)
        yield Finding("formatter", "warning", cause, hint, path, 1, fix=fix)


def _ignore(repository: Repository, lines: list[str]) -> None:
    append_lines(confined(repository, PRETTIER_IGNORE), lines)


def _restore(repository: Repository, path: str) -> None:
    document = load(repository, path)
    document = document and (document.unfolded or document)
    if document and (restored := document.restored()):
        write_if_unchanged(confined(repository, path), restored, document.source.data)
