"""GSD's paused work and open debug sessions, read as threads. Nothing here writes to them."""

from __future__ import annotations

import os

from gitthreads.errors import FileError
from gitthreads.git.repository import Repository, confined

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitthreads.model import Results, Thread

_PLANNING = ".planning"
# Each holds a folder for every piece of work, in which that work may be paused.
_WORK_FOLDERS = ("phases", "spikes", "sketches", "deliberations", "quick")
_NOT_SESSIONS = ("knowledge-base.md", "readme.md", "index.md", "template.md")
_FINISHED = ("fixed", "verified", "archived", "abandoned", "wontfix", "resumed", "consumed")


def paused_paths(repository: Repository) -> list[str]:
    """The root-relative files that may hold such work. It opens none and imports no parser."""

    def inside(folder: str) -> list[str]:
        try:
            return [f"{folder}/{name}" for name in sorted(os.listdir(repository.path(folder)))]
        except OSError:
            return []

    candidates = [".continue-here.md"]
    for root in (_PLANNING, *inside(f"{_PLANNING}/workstreams")):
        groups = [f"{root}/{name}" for name in _WORK_FOLDERS]
        folders = [root, *groups, *(folder for group in groups for folder in inside(group))]
        candidates += [f"{root}/HANDOFF.json", *(f"{one}/.continue-here.md" for one in folders)]
        candidates += [
            path
            for path in inside(f"{root}/debug")
            if path.endswith(".md") and os.path.basename(path).lower() not in _NOT_SESSIONS
        ]
    return [path for path in candidates if os.path.isfile(repository.path(path))]


def paused_work(repository: Repository) -> Results[Thread]:
    """What is not finished, newest first. Each one's `id` is its path, and its format is `gsd`."""
    from gitthreads.model import Results, problem_of
    from gitthreads.times import instant

    found: Results[Thread] = Results([])
    for path in paused_paths(repository):
        try:
            found += filter(None, [read_paused(repository, path)])
        except FileError as error:
            found.problems.append(problem_of(error, path))
    found.sort(key=lambda work: -instant(work.last_activity))
    return found


def read_paused(repository: Repository, path: str) -> Thread | None:
    """None when the file is gone or empty, or its work is finished."""
    from dataclasses import replace

    from gitthreads.formats.encoding import decode
    from gitthreads.formats.limits import THREAD_BYTES
    from gitthreads.store.reading import parse_thread
    from gitthreads.system.files import read_file

    data = read_file(confined(repository, path), THREAD_BYTES, path) or b""
    if path.endswith(".json"):
        from gitthreads.formats.json.gsd_handoff import as_markdown

        data = as_markdown(decode(data, path).text, path).encode("utf-8", "replace")
    if not data.strip():
        return None
    folder, name = os.path.split(path)
    name = "Paused work" if name.startswith(".") else name.rpartition(".")[0]
    thread = parse_thread(repository, f"{_PLANNING}/threads/{name}.md", data).thread
    if not thread.active or (thread.status_as_written or "").lower().startswith(_FINISHED):
        return None
    title = thread.title
    if title == "Paused work" and os.path.basename(folder) not in ("", _PLANNING):
        title = f"Paused in {os.path.basename(folder)}"
    return replace(thread, id=path, path=path, title=title, format="gsd")
