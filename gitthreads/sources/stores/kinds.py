"""Each kind of store. It says which threads it has, and gives their files. None is written to."""

import marshal
import os
from abc import ABC, abstractmethod
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from typing import Protocol, cast

from gitthreads.errors import FileError, GitError
from gitthreads.formats import limits
from gitthreads.git.default_branch import UNKNOWN, landed_ref
from gitthreads.git.history_key import refs_stamp
from gitthreads.git.refs import other_worktrees
from gitthreads.git.repository import Repository, confined
from gitthreads.git.timed import TimedGit
from gitthreads.index.memos import read_memo, write_memo
from gitthreads.index.source import digest_of, packed
from gitthreads.knowledge.statement import LINKS, WORKTREES
from gitthreads.sources import threads
from gitthreads.sources.stores.witness import holds, witness_of
from gitthreads.store import paths
from gitthreads.store.fragments import folder as fragments
from gitthreads.store.links import Link, clone_of, read_links
from gitthreads.store.packages import visible_folders
from gitthreads.store.scan import Scan
from gitthreads.system.files import read_file, read_plain_file
from gitthreads.text import UNMERGED

# The bytes of a thread's file and of its fragments, by path. One that has gone is left out.
Files = dict[str, bytes]


class OtherStore(Protocol):
    name: str  # it starts its threads' ids
    root: str

    @property
    def token(self) -> object:
        """Quick to get, and equal only while the store is unchanged. None if that is in doubt."""

    def versions(self) -> dict[str, int]:
        """For each thread's path in the store, a digest of its content."""

    def files(self, path: str) -> Files: ...


def stores_of(repository: Repository, kind: str) -> list[OtherStore]:
    if kind == WORKTREES:
        return [Worktree(repository, other) for other in other_worktrees(repository)]
    if kind == LINKS:
        return [LinkedClone(repository, link) for link in read_links(repository)]
    from gitthreads.store import yours  # a hook that has only worktrees does without

    if not (folder := yours.folder_of(repository, kind)):
        return []
    yours.note_reader(repository)
    return [Folder(repository, kind, folder)]


class _OnDisk(ABC):
    """Every file's times are looked at each time, and its content only when they have changed."""

    def __init__(self, reader: Repository, name: str, root: str) -> None:
        self.reader, self.name, self.root = reader, name, root

    @cached_property
    def token(self) -> object:
        folders = [f"{self.root}/{folder}" for folder in self._folders()]
        witness = read_memo(self.reader, memo := f"witness {self.root!a}", folders)
        if not holds(witness):
            witness = witness_of(folders)
            if witness and any(names for _, names, _ in witness):
                write_memo(self.reader, memo, folders, witness)
        return witness and [total for *_, total in witness]

    def versions(self) -> dict[str, int]:
        memo = f"versions {self.root!a}"
        if not (found := self.token and read_memo(self.reader, memo, self.token)):
            found = self.digests(self._stamps())
            if self.token and found:
                write_memo(self.reader, memo, self.token, found)
        return cast(dict[str, int], found)

    def digests(self, stamps: dict[str, int]) -> dict[str, int]:
        memo = f"digests {self.root!a}"
        known = read_memo(self.reader, memo) or {} if stamps else {}
        found = {path: known.get(stamp) or self._digest(path) for path, stamp in stamps.items()}
        if not all(map(known.__contains__, filter(None, stamps.values()))):
            settled = {stamp: found[path] for path, stamp in stamps.items() if stamp}
            write_memo(self.reader, memo, None, settled)
        return found

    @abstractmethod
    def _folders(self) -> tuple[str, ...]: ...

    @abstractmethod
    def _stamps(self) -> dict[str, int]: ...

    def _digest(self, path: str) -> int:
        try:
            return digest_of(self._bytes(path))
        except FileError as error:
            return digest_of(ascii(str(error)).encode())

    def _bytes(self, path: str) -> bytes:
        return read_file(f"{self.root}/{path}", limits.THREAD_BYTES) or b""


class Folder(_OnDisk):
    """Your private or personal threads."""

    def _folders(self) -> tuple[str, ...]:
        return (".",)

    def _stamps(self) -> dict[str, int]:
        above, name = os.path.split(os.path.realpath(self.root))
        scan = Scan(Repository(above, above), name)
        if scan.errors:
            raise FileError(scan.errors[0].message, path=self.root, hint=scan.errors[0].hint)
        inside = ((path[len(name) + 1 :], stamp) for path, stamp in scan.stamps.items())
        return {path: stamp for path, stamp in inside if "/" not in path}

    def files(self, path: str) -> Files:
        return {path: self._bytes(path)}


class Worktree(_OnDisk):
    """A checkout of this clone, with its uncommitted work."""

    def __init__(self, reader: Repository, repository: Repository) -> None:
        head = os.fsdecode(read_plain_file(f"{repository.git_dir}/HEAD", 1 << 16) or b"")
        branch = head.strip().partition("ref: refs/heads/")[2].removeprefix(".invalid")
        name = branch or os.path.basename(repository.root).replace(":", "-")
        super().__init__(reader, UNMERGED + name, repository.root)
        self.repository, repository.start = repository, reader.start

    def _folders(self) -> tuple[str, ...]:
        return (*visible_folders(self.repository), fragments.FOLDER)

    def _stamps(self) -> dict[str, int]:
        return Scan(self.repository).stamps

    def files(self, path: str) -> Files:
        repository = self.repository
        names = (*fragments.fragment_paths(repository, path), path)
        held = ((n, read_file(confined(repository, n), limits.THREAD_BYTES, n)) for n in names)
        return {name: data for name, data in held if data is not None}

    def files_in_common(self, path: str) -> Files:
        """The thread's file in the last commit that both checkouts have."""
        with suppress(GitError):
            name = f"{self._common_commit}:{path}"
            blobs = TimedGit(self.reader).read_blobs([name] if self._common_commit else [])
            return dict.fromkeys([path] if blobs else [], blobs.get(name, b""))
        return {}

    @cached_property
    def _common_commit(self) -> str:
        with suppress(GitError):
            theirs = TimedGit(self.repository).ask("rev-parse", "HEAD").text
            return TimedGit(self.reader).ask("merge-base", "HEAD", theirs).text
        return ""

    def _bytes(self, path: str) -> bytes:
        return threads.read_bytes(self.repository, path)


class LinkedClone:
    """The threads and ledger on another clone's default branch, or else at `otherwise`."""

    def __init__(self, reader: Repository, link: Link, otherwise: str | None = None) -> None:
        self.reader, self.name, self.root = reader, link.name, link.path
        self._link, self._otherwise = link, otherwise

    @cached_property
    def token(self) -> object:
        return None if self._link.gone else refs_stamp(self._git.repository)

    def versions(self) -> dict[str, int]:
        return self._listing[0]

    def files(self, path: str) -> Files:
        blobs, held = self._blobs.get(path, {}), self._contents
        if not held.keys() >= set(blobs.values()):
            held = self._read(blobs.values())
        if not held.keys() >= set(blobs.values()):
            error = FileError("that clone does not have its content", hint="run `git pull` there")
            raise error from FileNotFoundError()  # so that the index tries again
        return {name: held[blob] for name, blob in blobs.items()}

    @cached_property
    def _git(self) -> TimedGit:
        if repository := clone_of(self._link):
            return TimedGit(repository)
        hint = f"link it where it is now, or run `gitthreads link --remove {self.name}`"
        raise FileError(f"the link {self.name} has gone", path=self.root, hint=hint)

    @cached_property
    def _listing(self) -> tuple[dict[str, int], bytes]:
        """Each thread's digest, and the blob of each of its files. git runs if a ref has moved."""
        memo, key = f"link {self.root!a}", self.token
        if saved := key and read_memo(self.reader, memo, key):
            return saved[0], saved[1]
        if not (ref := landed_ref(self._git.repository) or self._otherwise):
            raise FileError(f"the link {self.name} is not read: {UNKNOWN}", path=self.root)
        wanted = (*paths.FOLDERS, fragments.FOLDER, paths.LEDGER)
        rows = (row.split(None, 3) for row in self._git.ask("ls-tree", "-rz", ref, *wanted).fields)
        blobs = {path: blob for mode, _, blob, path in rows if mode.startswith("100")}
        waiting = fragments.by_key(filter(fragments.is_fragment_path, blobs))
        files = {}
        for path in (*filter(paths.is_thread_path, blobs), paths.LEDGER):
            names = [*waiting.get(fragments.key_of(path, ledger=path == paths.LEDGER), ()), path]
            files[path] = {name: blobs[name] for name in names if name in blobs}
        digests = {path: digest_of(ascii(own).encode()) for path, own in files.items() if own}
        listing = digests, packed(files)
        if not self._otherwise:
            write_memo(self.reader, memo, key, listing)
        return listing

    @cached_property
    def _blobs(self) -> dict[str, dict[str, str]]:
        return dict(marshal.loads(self._listing[1]))

    @cached_property
    def _contents(self) -> dict[str, bytes]:
        """All at once, which costs less than a process for each of a few."""
        return self._read(blob for own in self._blobs.values() for blob in own.values())

    def _read(self, blobs: Iterable[str]) -> dict[str, bytes]:
        with suppress(GitError):  # a partial clone gives none if it lacks one
            return self._git.read_blobs([*blobs])
        return {}
