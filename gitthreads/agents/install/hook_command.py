"""The command in a hook's entry, which is committed, and so runs on every teammate's machine.

sh, bash and PowerShell all run it, print nothing where gitthreads is missing, and exit 0. `set`
silences PowerShell, which has no `eval`; in sh it only sets $1 and $2, and `eval` does the rest.
"""

import json
import re

from gitthreads.agents.adapters.base import Adapter
from gitthreads.agents.install.cloud import shareable_url

_START = "set ErrorActionPreference SilentlyContinue; eval 'exec 2>/dev/null"
_TOLD = "git config advice.gitthreads"


def hook_command(hook: str, if_missing: str = "") -> str:
    """`if_missing` is for sh, and has no single quote."""
    first = f"; command -v gitthreads >/dev/null || {if_missing}" if if_missing else ""
    return f"{_START}{first}'; gitthreads hook {hook}; exit 0"


def is_current(command: str, hook: str) -> bool:
    end = f"'; gitthreads hook {hook}; exit 0"
    return bool(re.fullmatch(f"{re.escape(_START)}[^']*{re.escape(end)}", command))


def is_outdated(command: str, hook: str) -> bool:
    """As 0.2.1 wrote it, or as it is first typed by hand."""
    bare = f"gitthreads hook {hook}"
    guarded = f"command -v gitthreads >/dev/null 2>&1 && {bare} || true"
    return command in (guarded, bare, f"{bare} || true")


def where_missing(agent: Adapter, cloud_command: str) -> str:
    """What a session's start does with no gitthreads: install it in the cloud, or say so once."""
    branches = []
    if agent.in_cloud and cloud_command:
        failure = _message(f"gitthreads could not be installed. See {agent.project_paths()[0]}.")
        branches.append(f"{agent.in_cloud}; then {cloud_command} </dev/null >&2 || {failure}")
    if agent.shows_message:
        url = shareable_url()
        how = f"To join in: pipx install {url}" if url else "Ask a teammate where to get it."
        notice = _message(f"This project keeps its memory with gitthreads, which you lack. {how}")
        is_news = f"{agent.shows_message} && ! {_TOLD} >/dev/null"
        branches.append(f"{is_news.removeprefix('true && ')}; then {_TOLD} false && {notice}")
    return f"if {'; elif '.join(branches)}; fi" if branches else ""


def _message(text: str) -> str:
    """The user sees it. A model might act on it, and so is not told."""
    return f"echo {json.dumps(json.dumps({'systemMessage': text}))}"
