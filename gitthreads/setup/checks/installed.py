"""Checks on what agents and git need installed: the program, the skills and the MCP server."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from functools import partial

from gitthreads import __version__
from gitthreads.agents.install.installer import run_steps
from gitthreads.agents.install.instructions import add_instructions
from gitthreads.agents.install.plan import InstallPlan
from gitthreads.agents.install.server_entry import can_serve, find_server, install_mcp_command
from gitthreads.agents.install.skill_files import add_skills, installed_files
from gitthreads.config.environment import VIRTUAL_ENV
from gitthreads.errors import FileError
from gitthreads.setup.checks.finding import Finding, from_error
from gitthreads.setup.checks.snapshot import Snapshot
from gitthreads.text import one_line

_INSTALL_GLOBALLY = "in a clone of gitthreads, run `pipx install .` or `uv tool install .`"
_SERVER_COMMANDS = ("gitthreads", ["gitthreads", "mcp"])


def on_path(snapshot: Snapshot) -> Iterator[Finding]:
    program = shutil.which("gitthreads")
    if program is None:
        cause = "gitthreads is not on the PATH, so hooks and the merge driver do nothing"
        yield Finding("path", "error", cause, _INSTALL_GLOBALLY)
        return
    try:
        answer = subprocess.run(
            [program, "--version"], stdin=subprocess.DEVNULL, capture_output=True, timeout=30
        )
        version = answer.stdout.decode(errors="replace").strip() if answer.returncode == 0 else ""
    except (OSError, subprocess.TimeoutExpired):
        version = ""
    if not version:
        cause = "hooks and the merge driver call this, and it does not start"
        yield Finding("path", "error", cause, "remove it, or install gitthreads again", program)
    elif version != f"gitthreads {__version__}":
        cause = f"hooks and the merge driver call this, {one_line(version, 40)}, not {__version__}"
        yield Finding("path", "warning", cause, "upgrade it, or remove it", program)
    if environment := VIRTUAL_ENV.read():
        own = os.path.join(environment, "bin")
        others = [folder for folder in os.get_exec_path() if os.path.normpath(folder) != own]
        if shutil.which("gitthreads", path=os.pathsep.join(others)) is None:
            cause = "agents and git find gitthreads only while this virtual environment is active"
            yield Finding("path", "warning", cause, _INSTALL_GLOBALLY, environment)


def skills(snapshot: Snapshot) -> Iterator[Finding]:
    for scope in (scope for survey in snapshot.surveys for scope in survey.scopes):
        try:
            if not installed_files(InstallPlan(scope)):
                continue
            outcome = run_steps(scope, [add_skills], dry_run=True)
            instructions = run_steps(scope, [add_instructions], dry_run=True).changes
        except FileError as error:
            yield from_error("skills", error)
            continue
        install = f"`{scope.command('install')}`"
        if outcome.changes:
            folder = scope.shown(os.path.join(scope.paths.folder, "skills"))
            cause = f"the skills are not those of gitthreads {__version__}"
            fix = partial(run_steps, scope, [add_skills])
            yield Finding("skills", "warning", cause, f"run {install}", folder, fix=fix)
        for change in instructions:
            cause = (
                f"lacks the current gitthreads block, which tells {scope.agent.title} when to write"
            )
            yield Finding("skills", "warning", cause, f"run {install}", change.path)
        for warning in outcome.warnings:
            hint = f"to get the current one, remove it and run {install}"
            yield Finding("skills", "warning", warning.rpartition("; ")[0], hint)


def server(snapshot: Snapshot) -> Iterator[Finding]:
    for scope in (scope for survey in snapshot.surveys for scope in survey.scopes):
        try:
            entry = find_server(InstallPlan(scope))
        except FileError as error:
            yield from_error("mcp", error)
            continue
        if isinstance(entry, dict) and entry.get("command") in _SERVER_COMMANDS and not can_serve():
            cause = "the MCP server cannot start without the mcp extra"
            path = scope.shown(scope.paths.server)
            yield Finding("mcp", "error", cause, f"run `{install_mcp_command()}`", path)
