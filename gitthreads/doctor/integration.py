"""Checks on how agents and git call gitthreads. No command from a settings file is run."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from functools import partial

from gitthreads import __version__
from gitthreads.agents.install.hook_entries import (
    OWN_WARN,
    UPGRADE_OWN_WARN,
    HookEntry,
    find_entries,
)
from gitthreads.agents.install.installer import run_steps
from gitthreads.agents.install.plan import InstallPlan
from gitthreads.agents.install.scopes import Agent, Scope
from gitthreads.agents.install.server_entry import (
    can_serve,
    find_server,
    install_mcp_command,
    is_outdated,
)
from gitthreads.agents.install.skill_files import OPENCODE_PLUGIN, add_skills, installed_files
from gitthreads.agents.install.survey import Survey
from gitthreads.agents.install.text_blocks import has_instructions, tell_codex
from gitthreads.config.environment import VIRTUAL_ENV
from gitthreads.doctor.finding import Finding, from_error
from gitthreads.doctor.snapshot import Snapshot
from gitthreads.errors import FileError
from gitthreads.text import one_line, plural

_INSTALL_GLOBALLY = "in a clone of gitthreads, run `pipx install .` or `uv tool install .`"
_SERVER_COMMANDS = ("gitthreads", ["gitthreads", "mcp"])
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
            yield from _in_subfolder(snapshot, survey)
        elif not survey.agent.wiring:
            plugins = (
                os.path.join(s.root, s.skills_parent, OPENCODE_PLUGIN) for s in survey.scopes
            )
            has_hooks = has_hooks or any(map(os.path.isfile, plugins))
    any_scope = Scope(snapshot.surveys[0].agent, snapshot.repository)
    if snapshot.files and not has_hooks and not has_instructions(InstallPlan(any_scope)):
        cause = "no agent is shown the threads when its session starts"
        hint = "run `gitthreads install claude` (or codex, gemini, opencode, agents-md)"
        yield Finding("hooks", "warning", cause, hint)


def skills(snapshot: Snapshot) -> Iterator[Finding]:
    for scope in (scope for survey in snapshot.surveys for scope in survey.scopes):
        try:
            if not installed_files(InstallPlan(scope)):
                continue
            outcome = run_steps(scope, [add_skills], dry_run=True)
            instructions = run_steps(scope, [tell_codex], dry_run=True).changes
        except FileError as error:
            yield from_error("skills", error)
            continue
        install = f"`{scope.command('install')}`"
        if outcome.changes:
            folder = scope.shown(os.path.join(scope.skills_parent, "skills"))
            cause = f"the skills are not those of gitthreads {__version__}"
            fix = partial(run_steps, scope, [add_skills])
            yield Finding("skills", "warning", cause, f"run {install}", folder, fix=fix)
        for change in instructions:
            cause = "lacks the current gitthreads block, which tells Codex when to write"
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
        if is_outdated(InstallPlan(scope), entry):
            cause, hint = "a seat's name does not reach the MCP server", scope.command("install")
            yield Finding("mcp", "warning", cause, f"run `{hint}`", scope.shown(scope.server_file))
        if isinstance(entry, dict) and entry.get("command") in _SERVER_COMMANDS and not can_serve():
            cause = "the MCP server cannot start without the mcp extra"
            path = scope.shown(scope.server_file)
            yield Finding("mcp", "error", cause, f"run `{install_mcp_command()}`", path)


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
        elif entry.hook == "warn" and not entry.is_standard:
            yield Finding("hooks", "warning", OWN_WARN, UPGRADE_OWN_WARN, path)
    outdated = {path: s for s, path, e in survey.entries if e.hook == "warn" and e.is_standard}
    for path, scope in outdated.items():
        cause = "is due an upgrade: it was set up by 0.1.0, so no thread is recalled by a prompt"
        yield Finding("hooks", "warning", cause, f"run `{scope.command('install')}`", path)
    if not survey.entries:
        return
    scope, path, _ = survey.entries[-1]
    if plugin := survey.plugin:
        cause = "the plugin has these hooks too, so each runs twice"
        hint = f"run `claude plugin disable {plugin}`, or `{scope.command('uninstall')}`"
        yield Finding("hooks", "warning", cause, hint, path)
        return
    calls = {
        wiring: [row for row in survey.entries if (row[2].role, row[2].event) == wiring[:2]]
        for wiring in agent.wiring
    }
    misplaced = {entry.role for _, _, entry in survey.entries if _fault(agent, entry)}
    missing = dict.fromkeys(w.hook for w in calls if not calls[w] and w.hook not in misplaced)
    if missing and not outdated:
        cause = f"lacks {plural(len(missing), 'hook')}: {', '.join(missing)}"
        yield Finding("hooks", "warning", cause, f"run `{scope.command('install')}`", path)
    if doubled := {w.hook: rows for w, rows in calls.items() if _run_count(agent, rows) > 1}:
        files = dict.fromkeys(path for rows in doubled.values() for _, path, _ in rows)
        cause = f"{', '.join(doubled)} will run twice, from {' and '.join(files)}"
        hint = f"remove one of each, or run `{scope.command('uninstall')}`"
        yield Finding("hooks", "warning", cause, hint)


def _in_subfolder(snapshot: Snapshot, survey: Survey) -> Iterator[Finding]:
    folder = snapshot.repository.start
    if not folder or not survey.needs_the_root:
        return
    scope = survey.scopes[-1]
    with InstallPlan(scope).editing(os.path.join(folder, scope.hooks_file)) as settings:
        if find_entries(settings):
            return
    cause = f"{survey.agent.title} runs none of these hooks when it is started in {folder}"
    hint = f"start it at the repository's root, or run `{survey.scopes[0].command('install')}`"
    yield Finding("hooks", "warning", cause, hint, scope.hooks_file)


def _run_count(agent: Agent, rows: list[tuple[Scope, str, HookEntry]]) -> int:
    """Claude Code and Gemini CLI run an identical handler once."""
    return len(rows if agent.name == "codex" else {entry.command for _, _, entry in rows})


def _fault(agent: Agent, entry: HookEntry) -> str | None:
    hook, timeout = entry.hook, entry.handler.get("timeout")
    needed = {wiring.event: wiring for wiring in agent.wiring if wiring.hook == entry.role}
    if not needed:
        return f"there is no hook called {hook}"
    if entry.event not in needed:
        return f"the {hook} hook is under {entry.event}; {agent.title} needs {' or '.join(needed)}"
    shortest = min(_MIN_HOOK_TIMEOUT, needed[entry.event].timeout_seconds)
    if isinstance(timeout, int | float) and timeout < shortest * agent.timeout_units_per_second:
        return f"the {hook} hook is cut off after {timeout / agent.timeout_units_per_second:g} s"
    # The first is the one that matters: a user may well narrow the others away.
    word = (needed[entry.event].matcher or "").partition("|")[0]
    if word and not _matches(entry.matcher, word):
        return f"the matcher of the {hook} hook leaves out {word}"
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
