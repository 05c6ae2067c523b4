"""Decision records, other tools' memory and agents' instructions, read where they are.

git says where they are once for each commit, so a hook only looks into the folders on record.
"""

import os
import time
from collections.abc import Iterator
from contextlib import suppress

from gitthreads.formats.limits import THREAD_BYTES
from gitthreads.git.history_key import head_key
from gitthreads.git.repository import Repository, confined
from gitthreads.index.database import exists
from gitthreads.index.memos import read_memo, write_memo
from gitthreads.index.source import UNSETTLED, Record, Stamps
from gitthreads.sources.documents.places import INSTRUCTIONS, MARKDOWN, MULCH, NOTES, USUAL, Places
from gitthreads.store.paths import TEAM_FILE
from gitthreads.store.scan import SETTLE_NANOSECONDS, settings_key
from gitthreads.system.files import as_file_error, read_file

_MEMO = "document places"
_GIT_SECONDS = 0.3
_DEEPEST = 3
_OUTLINE_DEPTH, _OUTLINE_FOLDERS = 2, 200
_NOT_WALKED = (".git", "node_modules", ".planning", ".aether", ".gitthreads")


class Documents:
    """Instructions are a source of their own, which hooks leave out: the agent has them."""

    def __init__(self, name: str, *, in_hook: bool = False, at_a_tool: bool = False) -> None:
        self.NAME = name
        self._in_hook = in_hook or at_a_tool
        self._at_a_tool = at_a_tool
        self._kinds: dict[str, Places] = {}  # of each worktree's files, when they were last seen

    def stamps(self, repository: Repository) -> Stamps:
        found = Stamps({}, errors := [])
        kinds: Places = {}
        settled_before = time.time_ns() - SETTLE_NANOSECONDS
        for place, kind in self.places(repository).items():
            if (kind == INSTRUCTIONS) != (self.NAME == INSTRUCTIONS):
                continue
            try:
                for path, info in _files(repository, place, kind):
                    kinds.setdefault(path, kind)
                    facts = (info.st_size, info.st_ctime_ns, info.st_ino, len(kinds[path]))
                    is_settled = info.st_ctime_ns < settled_before
                    found.files[path] = hash(facts) if is_settled else UNSETTLED
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError as error:
                errors.append(as_file_error("read", place, error))
        self._kinds[repository.root] = kinds
        return found

    def read_bytes(self, repository: Repository, path: str) -> bytes:
        kind = self._kinds[repository.root].get(path, NOTES)
        return f"{kind}\0".encode() + (
            read_file(confined(repository, path), THREAD_BYTES, path) or b""
        )

    def read(self, repository: Repository, path: str) -> Record | None:
        # The parsers would double the time of a hook that has nothing new to read.
        from gitthreads.sources.documents.records import read_document

        kind, _, data = self.read_bytes(repository, path).partition(b"\0")
        return read_document(repository, self.NAME, path, kind.decode(), data)

    def places(self, repository: Repository) -> Places:
        """Some may not exist. A repository with no sign of gitthreads costs a hook no process."""
        key = [
            head_key(repository),
            settings_key(repository),
            b"" if self._in_hook else _outline_key(repository),
        ]
        saved_key, saved = read_memo(repository, _MEMO) or ([], {})
        # At a tool only a changed setting counts, since the next prompt will look.
        compared = slice(self._at_a_tool, 2 if self._in_hook else 3)
        if saved_key[compared] != key[compared]:
            may_ask = exists(repository) and not self._at_a_tool
            if self._in_hook and not (may_ask or saved_key or _has_a_sign(repository)):
                return {}
            from gitthreads.sources.documents.finding import find_places  # it starts git

            found = find_places(repository, saved, _GIT_SECONDS if self._in_hook else None)
            if (saved_key, saved) != (key, found) and (
                self._in_hook or exists(repository) or found != USUAL
            ):
                write_memo(repository, _MEMO, None, (key, found))
            return found
        return dict(saved)


def forget_places(repository: Repository) -> None:
    """So that git is asked again, however deep a new folder is."""
    write_memo(repository, _MEMO, None, None)


def _outline_key(repository: Repository) -> bytes:
    """It changes when git's index does, or the names in a folder near the root.

    Having git look for untracked files every time would add a tenth to `recall`, or far more.
    """
    folders = [repository.root]
    near = [*folders, f"{repository.git_dir}/index"]
    for _ in range(_OUTLINE_DEPTH):
        inside: list[str] = []
        for folder in folders[:_OUTLINE_FOLDERS]:
            with suppress(OSError), os.scandir(folder) as listing:
                inside += [
                    entry.path
                    for entry in listing
                    if entry.is_dir(follow_symlinks=False) and entry.name not in _NOT_WALKED
                ]
        near += (folders := inside)[:_OUTLINE_FOLDERS]
    stamps = []
    for location in near:
        with suppress(OSError):
            stamps.append(os.stat(location).st_mtime_ns)
    return b"%d" % hash(tuple(stamps))


def _has_a_sign(repository: Repository) -> bool:
    usual = (place for place, kind in USUAL.items() if kind != INSTRUCTIONS)
    return any(os.path.exists(repository.path(one)) for one in (*usual, ".adr-dir", TEAM_FILE))


def _files(repository: Repository, place: str, kind: str) -> Iterator[tuple[str, os.stat_result]]:
    """A link to a file is left out, since it is usually a second name, as CLAUDE.md often is."""
    if not place.endswith("/"):
        if not os.path.islink(location := f"{repository.root}/{place}"):
            yield place, os.stat(location)
        return
    pending, endings = [place], (".jsonl",) if kind == MULCH else MARKDOWN
    for folder in pending:
        with os.scandir(f"{repository.root}/{folder}") as listing:
            for entry in listing:
                if entry.name.endswith(endings) and entry.is_file(follow_symlinks=False):
                    yield folder + entry.name, entry.stat()
                elif entry.is_dir(follow_symlinks=False) and entry.name != "node_modules":
                    is_near = folder.count("/") - place.count("/") < _DEEPEST
                    pending += [f"{folder}{entry.name}/"] * is_near
