"""What the handoff says about the branch, the remote and the last commits."""

import re

from gitthreads.errors import GitthreadsError
from gitthreads.git.process import Process, ask
from gitthreads.git.refs import current_branch, operation_in_progress
from gitthreads.git.remotes import push_addresses
from gitthreads.git.repository import Repository
from gitthreads.git.work_tree.status import changed_outside
from gitthreads.store import paths
from gitthreads.store.fragments.folder import FOLDER
from gitthreads.store.ledger_location import DEFAULT_PATH
from gitthreads.text import one_line, plural

_LOG = ("log", "--no-show-signature", "--format=%h %s")
_REAL_WORK = ("--", ".", *(f":(exclude){path}" for path in (*paths.FOLDERS, FOLDER, DEFAULT_PATH)))


def git_state(repository: Repository, threads: dict[str, str], leave_out: str | None) -> list[str]:
    """`threads` is git's status of the threads' folders, which is slow to ask for twice."""
    try:
        changed = changed_outside(repository, *paths.FOLDERS, FOLDER) | threads
        dirty = [path for path, state in changed.items() if path != leave_out and state != "!!"]
        return _lines(repository, dirty)
    except GitthreadsError as error:
        return [f"unknown: {one_line(str(error), 160)}"]


def _lines(repository: Repository, dirty: list[str]) -> list[str]:
    named = ", ".join(one_line(path, 80) for path in dirty[:5]) + (", …" if dirty[5:] else "")
    describing = Process(repository, ["describe", "--tags", "--abbrev=0"])
    log = ask(repository, *_LOG, "-3", *_REAL_WORK)
    tag = describing.wait()
    operation = operation_in_progress(repository)
    branch = one_line(current_branch(repository) or "none (detached HEAD)", 100)
    commits = "; ".join(one_line(line, 72) for line in log.text.split("\n"))
    return [
        f"- Branch: {branch}" + (f", with a {operation} in progress" if operation else ""),
        f"- Uncommitted: {plural(len(dirty), 'file')}" + (f" ({named})" if dirty else ""),
        f"- Remote: {_remote(repository)}",
        f"- Last commits: {commits or 'none outside the threads'}",
        f"- Last tag: {one_line(tag.text, 60) if tag.ok else 'none'}",
        "- Tests: unknown (none were run for this handoff)",
    ]


def _remote(repository: Repository) -> str:
    """As of the last fetch: no remote is asked."""
    if not (addresses := push_addresses(repository)):
        return "none, so nothing is pushed"
    upstream = ask(repository, "rev-parse", "--abbrev-ref", "@{upstream}")
    tracked = (name for name in addresses if upstream.ok and upstream.text.startswith(f"{name}/"))
    name = next(tracked, next(iter(addresses)))
    address = re.sub(r"(?<=://)[^/]*@", "", addresses[name])  # it may hold a token
    facts = [f"{one_line(name)} ({one_line(address, 120)})"]
    if upstream.ok:
        behind = ask(repository, "rev-list", "--count", "HEAD..@{upstream}").text
        lag = f", {behind} behind it" if behind.strip("0") else ""
        facts.append(f"follows {one_line(upstream.text, 100)}{lag}")
    else:
        facts.append("this branch has no upstream")
    unpushed = ask(repository, "rev-list", "--count", "HEAD", "--not", "--remotes")
    if unpushed.ok:
        real = ask(repository, *_LOG, "-3", "HEAD", "--not", "--remotes", *_REAL_WORK).text
        ids = ", ".join(line.partition(" ")[0] for line in real.split("\n"))
        count = int(unpushed.text)
        which = f" (newest: {ids})" if ids else ", to threads only" if count else ""
        facts.append(plural(count, "unpushed commit") + which)
    return "; ".join(facts)
