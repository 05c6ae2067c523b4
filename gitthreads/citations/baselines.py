"""The commit that brought a statement into its thread."""

import re
from collections.abc import Sequence

from gitthreads.citations.git_log import History
from gitthreads.git.process import literal
from gitthreads.knowledge.statement import Statement

UNCOMMITTED = "uncommitted"
_NOT_WORDS = bytes(code for code in range(256) if not bytes([code]).isalnum())


def find_baselines(history: History, statements: Sequence[Statement]) -> list[str | None]:
    """For each statement a commit, UNCOMMITTED, or None where history does not go back that far."""
    versions = {one.path: history.versions(one.path) for one in statements}
    added = _added_words(history, [change for each in versions.values() for change in each])
    found: list[str | None] = []
    for statement in statements:
        marks = _marks(statement)
        bringing = (
            commit
            for commit, _, blob, _, _ in versions[statement.path]
            if all(mark in added.get(blob, b"") for mark in marks)
        )
        found.append(next(bringing, UNCOMMITTED))
    # The log shows nothing of a merge, so text that a merge brought would look uncommitted.
    pairs = list(zip(statements, found, strict=True))
    unseen = [f"HEAD:{one.path}" for one, at in pairs if at == UNCOMMITTED and history.head]
    in_head = {name[5:]: _words(data) for name, data in history.git.read_blobs(unseen).items()}

    def is_lost(statement: Statement, commit: str | None) -> bool:
        if commit != UNCOMMITTED:
            return commit in history.shallow
        return all(mark in in_head.get(statement.path, b"") for mark in _marks(statement))

    return [None if is_lost(statement, commit) else commit for statement, commit in pairs]


def _added_words(
    history: History, changes: list[tuple[str, str, str, str, str]]
) -> dict[str, bytes]:
    """The words that each version of a thread added, by its blob."""
    if not changes:
        return {}
    commits = "".join({f"{commit}\n" for commit, *_ in changes})
    paths = {literal(path) for _, _, _, path, _ in changes}
    if len(paths) > 200:  # git compares each with every file
        paths = {literal(path.rpartition("/")[0]) for _, _, _, path, _ in changes}
    options = ("--stdin", "--root", "-r", "-U0", "--text", "--full-index", "--no-renames")
    patch = history.git.ask("diff-tree", *options, "--", *paths, stdin=commits).output
    parts = re.split(rb"\nindex [0-9a-f]+\.\.([0-9a-f]+)", patch)
    added: dict[str, bytes] = {}
    for blob, text in zip(parts[1::2], parts[2::2], strict=True):
        words = _words(b"\n".join(re.findall(rb"\n\+(.*)", text)))
        added[blob.decode()] = added.get(blob.decode(), b"") + words
    return added


def _marks(statement: Statement) -> list[bytes]:
    """What a version of the thread must hold to be the one."""
    return [_words(text.encode("utf-8", "replace")) for text in statement.cited_with]


def _words(data: bytes) -> bytes:
    """ASCII letters and digits, which no formatter, encoding or JSON escape changes."""
    return re.sub(rb"\\+(?:u[0-9a-fA-F]{4}|[nrt])", b"", data.replace(b"\t", b"")).translate(
        None, _NOT_WORDS
    )
