"""Registering the merge driver in a clone's own git dir, at its first write."""

import os
from collections.abc import Callable
from contextlib import suppress

from gitthreads.errors import GitthreadsError, Note
from gitthreads.git.process import ask
from gitthreads.git.repository import Repository
from gitthreads.store import paths
from gitthreads.store.atomic_write import write_if_unchanged
from gitthreads.store.settings import Settings
from gitthreads.system.files import read_file

DRIVER_KEY = "merge.gitthreads.driver"
# `--version`, not `command -v`: a script whose virtualenv is gone is found but fails, and git would
# then report a conflict in a file that has no conflict markers.
DRIVER_COMMAND = (
    "if gitthreads --version >/dev/null 2>&1; then gitthreads merge-driver %O %A %B %P %L; "
    "else git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B; fi"
)
ATTRIBUTE = "merge=gitthreads"
_BEGIN = b"# Added by gitthreads; `gitthreads init --undo` takes these lines out.\n"
_END = b"# End of gitthreads' lines.\n"
# Each pattern, with a file that it matches.
_PATTERNS = {
    f"**/{paths.SILVER_FOLDER}/**/*.md": f"{paths.SILVER_FOLDER}/a.md",
    f"**/{paths.index_path(paths.SILVER_FOLDER)}": paths.index_path(paths.SILVER_FOLDER),
    f"**/{paths.KT_FOLDER}/**/*.json": f"{paths.KT_FOLDER}/KT-001.json",
    **{f"/{path}": path for path in (*paths.LEARNINGS, paths.LEDGER)},
}
_NOTE = Note(
    "this clone now merges threads with gitthreads. No tracked file changed; "
    "`gitthreads init --undo` turns it off"
)


def register_driver(
    repository: Repository, notify: Callable[[str], None], settings: Callable[[], Settings]
) -> None:
    """Once it is done, this costs one read. If it fails, the next write tries again."""
    with suppress(GitthreadsError, OSError):
        location, before = _local_attributes(repository)
        if _BEGIN in (before or b"") or not os.access(repository.common_dir, os.W_OK):
            return
        if not settings().get("mergeDriver"):
            return
        if is_new := not ask(repository, "config", "--get", DRIVER_KEY).ok:
            ask(repository, "config", "--local", DRIVER_KEY, DRIVER_COMMAND).checked()
        # These lines would win over .gitattributes, so what that has chosen is left alone.
        chosen = ask(repository, "check-attr", "-z", "merge", "--", *_PATTERNS.values()).checked()
        pairs = zip(_PATTERNS, chosen.fields[2::3], strict=True)
        lines = "".join(f"{name} {ATTRIBUTE}\n" for name, now in pairs if now == "unspecified")
        # Ours go first, so that the user's own lines win.
        write_if_unchanged(location, _BEGIN + lines.encode() + _END + (before or b""), before)
        if is_new or lines:
            notify(_NOTE)


def remove_local_attributes(repository: Repository) -> None:
    location, before = _local_attributes(repository)
    head, found, rest = (before or b"").partition(_BEGIN)
    if found and _END in rest:
        write_if_unchanged(location, head + rest.partition(_END)[2], before)


def _local_attributes(repository: Repository) -> tuple[str, bytes | None]:
    location = os.path.realpath(os.path.join(repository.common_dir, "info", "attributes"))
    return location, read_file(location, 8 << 20)
