"""Checks on how agents and git call gitthreads. No command from a settings file is run."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from functools import partial

from gitthreads import __version__
from gitthreads.agents.install.hook_entries import HookEntry
from gitthreads.agents.install.installer import run_steps
from gitthreads.agents.install.plan import InstallPlan
from gitthreads.agents.install.scopes import Agent, Scope
from gitthreads.agents.install.server_entry import INSTALL_MCP_EXTRA, can_serve, find_server
from gitthreads.agents.install.skill_files import add_skills, installed_files
from gitthreads.agents.install.survey import Survey
from gitthreads.agents.install.text_blocks import has_instructions
from gitthreads.config.environment import VIRTUAL_ENV
from gitthreads.doctor.finding import Finding, from_error
from gitthreads.doctor.snapshot import Snapshot
from gitthreads.errors import FileError
from gitthreads.text import one_line, plural

_INSTALL_GLOBALLY = "install it for every shell, with `pipx install` or `uv tool install`"
_MIN_HOOK_TIMEOUT = 5  # the prompt hook alone may take four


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


def hooks(snapshot: Snapshot) -> Iterator[Finding]:
    has_hooks = any(survey.errors for survey in snapshot.surveys)  # unknown, so do not warn
    for survey in snapshot.surveys:
        yield from (from_error("hooks", error) for error in survey.errors)
        if survey.entries or survey.plugin:
            has_hooks = True
            yield from _hooks_of(survey)
    any_scope = Scope(snapshot.surveys[0].agent, snapshot.repository)
    if snapshot.files and not has_hooks and not has_instructions(InstallPlan(any_scope)):
        cause = "no agent is shown the threads when its session starts"
        hint = "run `gitthreads install claude` (or codex, gemini, agents-md)"
        yield Finding("hooks", "warning", cause, hint)


def skills(snapshot: Snapshot) -> Iterator[Finding]:
    for scope in (scope for survey in snapshot.surveys for scope in survey.scopes):
        try:
            if not installed_files(InstallPlan(scope)):
                continue
            outcome = run_steps(scope, [add_skills], dry_run=True)
        except FileError as error:
            yield from_error("skills", error)
            continue
        install = f"`{scope.command('install')}`"
        if outcome.changes:
            folder = scope.shown(os.path.join(scope.skills_parent, "skills"))
            cause = f"the skills are not those of gitthreads {__version__}"
            fix = partial(run_steps, scope, [add_skills])
            yield Finding("skills", "warning", cause, f"run {install}", folder, fix=fix)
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
        if isinstance(entry, dict) and entry.get("command") == "gitthreads" and not can_serve():
            cause = "the MCP server cannot start without the mcp extra"
            path = scope.shown(scope.server_file)
            yield Finding("mcp", "error", cause, f"run `{INSTALL_MCP_EXTRA}`", path)


def _hooks_of(survey: Survey) -> Iterator[Finding]:
    agent = survey.agent
    if switch := survey.switched_off:
        cause = f"no hook runs while {switch[1]}"
        yield Finding("hooks", "error", cause, "remove that setting", switch[0])
    for scope, path, entry in survey.entries:
        if fault := _fault(agent, entry):
            hint = f"remove that entry, then run `{scope.command('install')}`"
            yield Finding("hooks", "error", fault, hint, path)
        elif entry.is_standard and not entry.command.endswith("|| true"):
            cause = f"its {entry.event} hook fails for anyone who does not have gitthreads"
            yield Finding("hooks", "warning", cause, f"run `{scope.command('install')}`", path)
    if not survey.entries:
        return
    scope, path, _ = survey.entries[-1]
    if plugin := survey.plugin:
        cause = "the plugin has these hooks too, so each runs twice"
        hint = f"run `claude plugin disable {plugin}`, or `{scope.command('uninstall')}`"
        yield Finding("hooks", "warning", cause, hint, path)
        return
    calls = {hook: [row for row in survey.entries if row[2].hook == hook] for hook in agent.events}
    if missing := [hook for hook, rows in calls.items() if not rows]:
        cause = f"lacks {plural(len(missing), 'hook')}: {', '.join(missing)}"
        yield Finding("hooks", "warning", cause, f"run `{scope.command('install')}`", path)
    if duplicated := [hook for hook, rows in calls.items() if _run_count(agent, rows) > 1]:
        files = dict.fromkeys(path for hook in duplicated for _, path, _ in calls[hook])
        cause = f"{', '.join(duplicated)} will run twice, from {' and '.join(files)}"
        hint = f"remove one of each, or run `{scope.command('uninstall')}`"
        yield Finding("hooks", "warning", cause, hint)


def _run_count(agent: Agent, rows: list[tuple[Scope, str, HookEntry]]) -> int:
    """Claude Code and Gemini CLI run an identical handler once."""
    return len(rows if agent.name == "codex" else {entry.command for _, _, entry in rows})


def _fault(agent: Agent, entry: HookEntry) -> str | None:
    hook, timeout = entry.hook, entry.handler.get("timeout")
    if hook not in agent.events:
        return f"there is no hook called {hook}"
    if entry.event != agent.events[hook]:
        return f"the {hook} hook is under {entry.event}; {agent.title} needs {agent.events[hook]}"
    if (
        isinstance(timeout, int | float)
        and timeout < _MIN_HOOK_TIMEOUT * agent.timeout_units_per_second
    ):
        return f"the {hook} hook is cut off after {timeout / agent.timeout_units_per_second:g} s"
    if hook == "gate-pr" and not _matches(entry.matcher, agent.shell_tool):
        return f"the matcher of the {hook} hook leaves out {agent.shell_tool}"
    if hook == "session-start" and agent.name == "gemini" and "|" in str(entry.matcher):
        return f"the matcher of the {hook} hook never matches: {agent.title} takes it as one word"
    if hook == "session-start" and not _matches(entry.matcher, "startup"):
        return f"the matcher of the {hook} hook leaves out startup"
    return None


def _matches(matcher: object, word: str) -> bool:
    try:
        return matcher in (None, "", "*") or re.search(str(matcher), word) is not None
    except re.error:
        return False
