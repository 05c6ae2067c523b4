"""Asking git where a repository keeps its documents."""

import os
import re
from contextlib import suppress

from gitthreads.errors import GitthreadsError
from gitthreads.git.repository import Repository, in_work_tree
from gitthreads.git.timed import TimedGit
from gitthreads.sources.documents.places import (
    DECISIONS,
    INSTRUCTIONS,
    LOG,
    MARKDOWN,
    NOTES,
    USUAL,
    Places,
)
from gitthreads.store import paths
from gitthreads.store.settings import Settings
from gitthreads.system.files import read_file

_ADR_DIR = ".adr-dir"
_ADR_FOLDER = (
    r"(?i)(?:.*?/)??(?:adrs?|decisions|decision[-_]records|architecture[-_]decisions?[\w-]*)/"
)
_LOG = r"(?i)(?:.*/)?(?:(?:architecture|design)[-_])?(?:decisions|decision[-_]?log|adrs?)\.md"
# Such folders hold other projects' records, or made-up ones.
_NOT_OURS = (
    r"(?i)(?:^|/)(?:node_modules|vendor|third[-_]?party|(?:__)?(?:tests?|fixtures?)(?:__)?"
    r"|[\w-]+[-_]tests|testdata|examples?|samples?|templates?)/"
)


def find_places(repository: Repository, known: Places, seconds: float | None) -> Places:
    """With `seconds`, git looks only at what it tracks, and the `known` places are kept."""
    settings = Settings(repository, in_hook=seconds is not None)
    git, found = TimedGit(repository, seconds), dict(USUAL)
    listing = ["ls-files", "-zc", *(["-o", "--exclude-standard"] if seconds is None else []), "--"]
    is_on = dict.fromkeys(USUAL.values(), True)
    with suppress(GitthreadsError):  # `doctor` names a bad setting, and the usual places remain
        is_on = dict.fromkeys(is_on, settings.get("sources.documents"))
        is_on[INSTRUCTIONS] = settings.get("sources.instructions")
        for path in git.ask(*listing, "*.md", "*.mdc", "*.jsonl", f"*{_ADR_DIR}").fields:
            if (place := _place_of(repository, path)) and not re.search(_NOT_OURS, place[0]):
                found.setdefault(*place)
        if globs := [f":(glob){glob}" for glob in settings.get("sources.include")]:
            named = (path for path in git.ask(*listing, *globs).fields if path.endswith(MARKDOWN))
            found |= {p: NOTES for p in named if p not in found and not paths.is_thread_path(p)}
    if seconds is not None:  # a file of notes is there only while a glob names it
        found |= {place: kind for place, kind in known.items() if kind != NOTES or place[-1] == "/"}
    return {place: kind for place, kind in found.items() if is_on[kind]}


def _place_of(repository: Repository, path: str) -> tuple[str, str] | None:
    folder, _, name = path.rpartition("/")
    if name == _ADR_DIR:
        with suppress(GitthreadsError):
            named = os.fsdecode(read_file(in_work_tree(repository, path), 4096, path) or b"")
            place = os.path.normpath(os.path.join(folder, named.strip()))
            if named.strip() and place[0] != "/" and place.split("/")[0] not in (".", ".."):
                return f"{place}/", DECISIONS
        return None
    if paths.is_thread_path(path):
        return None
    if found := re.match(_ADR_FOLDER, path):
        return found[0], DECISIONS
    for place, kind in USUAL.items():
        before, is_in, rest = f"/{path}".partition(f"/{place}")
        if is_in and (place[-1] == "/" or not rest):
            return f"{before}/{place}"[1:], kind
    return (path, LOG) if re.fullmatch(_LOG, path) else None
