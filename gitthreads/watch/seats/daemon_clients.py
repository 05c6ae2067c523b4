"""Which window a session of an agent's shared daemon belongs to, and so which seat.

A hook's input does not say, so the window is found by the folder that it was started in.
"""

import contextlib
import os
from itertools import pairwise

from gitthreads.agents.adapters.base import Adapter, Daemon
from gitthreads.config import environment
from gitthreads.config.agent import read_session, session_file
from gitthreads.errors import UsageError
from gitthreads.git.repository import Repository
from gitthreads.store.atomic_write import write_file
from gitthreads.system.identity import identity_of, is_alive
from gitthreads.text import one_line

_SESSIONS_KEPT = 200


def find_client(
    repository: Repository, agent: Adapter, daemon: Daemon, session: str, *, may_look: bool
) -> tuple[str, str, str]:
    """The seat's name, the window's process, and a remark for the agent. Each may be empty."""
    inherited = environment.AUTHOR.read().strip()
    stored = read_session(repository, agent, session)
    if stored and (is_alive(stored[2]) or not may_look):
        return stored[1], stored[2], ""
    if not may_look:
        return "", "", ""
    windows = _windows(repository, agent.name, daemon)
    names = sorted(set(windows.values()))
    # Better git's user than another seat's name.
    name, client = (names[0], list(windows)[-1]) if len(names) == 1 else ("", "")
    if stored != [inherited, name, client]:
        _store(session_file(repository, agent, session), "\n".join([inherited, name, client]))
    remark = ""
    if len(names) != 1 and (inherited or any(names)) and not stored:
        remark = (
            f"gitthreads cannot tell which seat this is: {agent.title} sessions share one daemon. "
            f"Tell the user to start each seat with `{daemon.command_without}`, or in a worktree "
            "of its own."
        )
    elif name != inherited and stored[1:2] != [name] and not daemon.keeps_shells_apart:
        own = f"Your gitthreads seat is {one_line(name, 200)}" if name else "You have no seat"
        whose = f"another {agent.title} session's"
        remark = f"{own}. $GITTHREADS_AUTHOR and $TMUX_PANE here are {whose}."
    return name, client, remark


def _windows(repository: Repository, program: str, daemon: Daemon) -> dict[str, str]:
    """GITTHREADS_AUTHOR of each window that works in this worktree, by its process."""
    import psutil  # slow to import, and needed once for each session

    found = {}
    for process in psutil.process_iter(["name"]):
        with contextlib.suppress(psutil.Error, UsageError):
            if process.info["name"].removesuffix(".exe") != program:  # as npm names one on Linux
                continue
            if not (process.terminal() or daemon.serves_headless):
                continue
            words, folder = process.cmdline(), process.cwd()
            for flag, value in pairwise(words):
                folder = os.path.join(folder, value) if flag in daemon.folder_flags else folder
            is_here = Repository.discover(folder).root == repository.root
            if is_here and daemon.not_a_client.isdisjoint(words):
                name = process.environ().get(environment.AUTHOR.name, "")
                found[identity_of(process.pid)] = " ".join(name.strip().splitlines())
    return found


def _store(location: str, text: str) -> None:
    write_file(location, os.fsencode(text))
    with contextlib.suppress(OSError):
        files = sorted(os.scandir(os.path.dirname(location)), key=lambda it: it.stat().st_mtime)
        for file in files[:-_SESSIONS_KEPT]:
            os.unlink(file)
