"""Checks on the hooks in each agent's settings. No command from those files is run."""

import os
import re
from collections.abc import Iterator
from functools import partial

from gitthreads.agents.adapters import ADAPTERS
from gitthreads.agents.adapters.base import Adapter
from gitthreads.agents.install.hook_entries import (
    WARN_CAUSE,
    WARN_HINT,
    HookEntry,
    add_hooks,
    find_entries,
)
from gitthreads.agents.install.installer import run_steps
from gitthreads.agents.install.instructions import has_instructions
from gitthreads.agents.install.plan import InstallPlan
from gitthreads.agents.install.scope import Scope
from gitthreads.agents.install.survey import Survey
from gitthreads.setup.checks.finding import Finding, from_error
from gitthreads.setup.checks.snapshot import Snapshot
from gitthreads.text import plural

_MIN_HOOK_TIMEOUT = 5  # the prompt hook alone may take four


def hooks(snapshot: Snapshot) -> Iterator[Finding]:
    has_hooks = any(survey.errors for survey in snapshot.surveys)  # unknown, so do not warn
    for survey in snapshot.surveys:
        yield from (from_error("hooks", error) for error in survey.errors)
        if survey.entries or survey.plugin:
            has_hooks = True
            yield from _hooks_of(survey)
            yield from _in_subfolder(snapshot, survey)
        has_hooks = has_hooks or survey.has_hooks_script
    if snapshot.files and not has_hooks and not _has_block(snapshot):
        cause = "no agent is shown the threads when its session starts"
        first, *others = ADAPTERS
        hint = f"run `gitthreads install {first}` (or {', '.join(others)})"
        yield Finding("hooks", "warning", cause, hint)


def _has_block(snapshot: Snapshot) -> bool:
    scopes = (Scope(agent, snapshot.repository) for agent in ADAPTERS.values())
    return any(has_instructions(InstallPlan(s)) for s in scopes if not s.agent.has_hooks)


def _hooks_of(survey: Survey) -> Iterator[Finding]:
    agent = survey.agent
    if switch := survey.switched_off:
        cause = f"no hook runs while {switch[1]}"
        yield Finding("hooks", "error", cause, "remove that setting", switch[0])
    for scope, path, entry in survey.entries:
        if fault := _fault(agent, entry):
            hint = f"remove that entry, then run `{scope.command('install')}`"
            yield Finding("hooks", "error", fault, hint, path)
        elif entry.hook == "warn":
            yield Finding("hooks", "warning", WARN_CAUSE, WARN_HINT, path)
    # Only a committed file reaches a teammate.
    committed = (row for row in survey.entries if row[1] == agent.project_paths().settings)
    outdated = {path: scope for scope, path, entry in committed if entry.is_outdated}
    for path, scope in outdated.items():
        cause = "its hooks can fail for a teammate without gitthreads, and stop tools on Windows"
        fix = partial(run_steps, scope, [add_hooks])
        yield Finding("hooks", "warning", cause, f"run `{scope.command('install')}`", path, fix=fix)
    if not survey.entries or survey.plugin:
        return
    scope, path, _ = survey.entries[-1]
    wired = {(entry.role, entry.event) for _, _, entry in survey.entries}
    misplaced = {entry.role for _, _, entry in survey.entries if _fault(agent, entry)}
    absent = (wiring.hook for wiring in agent.wiring if wiring[:2] not in wired)
    missing = dict.fromkeys(hook for hook in absent if hook not in misplaced)
    if missing and path not in outdated:
        cause = f"lacks {plural(len(missing), 'hook')}: {', '.join(missing)}"
        yield Finding("hooks", "warning", cause, f"run `{scope.command('install')}`", path)


def _in_subfolder(snapshot: Snapshot, survey: Survey) -> Iterator[Finding]:
    folder = snapshot.repository.start
    if not folder or not survey.needs_the_root:
        return
    scope = survey.scopes[-1]
    with InstallPlan(scope).editing(os.path.join(folder, scope.paths.settings)) as settings:
        if find_entries(settings):
            return
    cause = f"{survey.agent.title} runs none of these hooks when it is started in {folder}"
    hint = f"start it at the repository's root, or run `{survey.scopes[0].command('install')}`"
    yield Finding("hooks", "warning", cause, hint, scope.paths.settings)


def _fault(agent: Adapter, entry: HookEntry) -> str | None:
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
    if hook == "session-start" and not agent.start_matcher_is_pattern and "|" in str(entry.matcher):
        return f"the matcher of the {hook} hook never matches: {agent.title} takes it as one word"
    if hook == "session-start" and not _matches(entry.matcher, "startup"):
        return f"the matcher of the {hook} hook leaves out startup"
    return None


def _matches(matcher: object, word: str) -> bool:
    try:
        return matcher in (None, "", "*") or re.search(str(matcher), word) is not None
    except re.error:
        return False
