"""`install` and `uninstall`."""

import os
import shutil
from collections.abc import Callable
from contextlib import nullcontext

from gitthreads.agents.install.hook_entries import add_hooks, remove_hooks
from gitthreads.agents.install.plan import InstallPlan, InstallResult
from gitthreads.agents.install.scopes import AGENTS, Scope
from gitthreads.agents.install.server_entry import add_server, remove_server
from gitthreads.agents.install.skill_files import add_skills, remove_skills
from gitthreads.agents.install.survey import Survey
from gitthreads.agents.install.text_blocks import add_instructions, remove_instructions
from gitthreads.errors import GitthreadsError, UsageError
from gitthreads.git.repository import Repository
from gitthreads.store.secret_guard import refuse_from_now_on
from gitthreads.system.lock import WriteLock

INSTRUCTIONS = "agents-md"
TARGETS = (*AGENTS, INSTRUCTIONS)

Step = Callable[[InstallPlan], None]
Folder = str | os.PathLike[str] | None


def install(
    agent: str, path: Folder = None, *, user: bool = False, mcp: bool = False, dry_run: bool = False
) -> InstallResult:
    """Add the hooks and skills to the repository that holds `path`, or for the `user`.

    `agent` is "claude", "codex", "gemini", or "agents-md" for a block in AGENTS.md alone.
    """
    scope = _scope(agent, path, user)
    if agent == INSTRUCTIONS and mcp:
        hint = "tell your agent to start `gitthreads mcp`"
        raise UsageError(f"{INSTRUCTIONS} has no place for an MCP server", hint=hint)
    steps: list[Step] = [
        add_hooks,
        add_skills,
        *([add_server] if mcp else []),
        _warn_if_hooks_cannot_work,
    ]
    if agent == INSTRUCTIONS:
        steps = [add_instructions]
    result = run_steps(scope, steps, dry_run=dry_run)
    try:
        if scope.repository:
            result.next_steps.extend(refuse_from_now_on(scope.repository, dry_run=dry_run))
    except GitthreadsError as error:  # the hooks are in place, so only warn
        result.warnings.append(f"secrets are not refused in this clone: {error}")
    return result


def uninstall(
    agent: str, path: Folder = None, *, user: bool = False, dry_run: bool = False
) -> InstallResult:
    """Take out all that `install` added. What the user has changed since stays, with a warning."""
    steps: list[Step] = [remove_hooks, remove_skills, remove_server]
    if agent == INSTRUCTIONS:
        steps = [remove_instructions]
    return run_steps(_scope(agent, path, user), steps, dry_run=dry_run)


def run_steps(scope: Scope, steps: list[Step], *, dry_run: bool = False) -> InstallResult:
    with nullcontext() if dry_run else WriteLock(scope.root):
        plan = InstallPlan(scope)
        for step in steps:
            step(plan)
        if not dry_run:
            plan.apply()
    return plan.result()


def _scope(agent: str, path: Folder, user: bool) -> Scope:
    if agent not in TARGETS:
        raise UsageError(f"no such agent: {agent}", hint=f"use one of {', '.join(TARGETS)}")
    if user and agent == INSTRUCTIONS:
        raise UsageError("AGENTS.md belongs to a repository", hint="leave out --user")
    try:
        repository = None if user else Repository.discover(path)
    except UsageError as error:
        if agent != INSTRUCTIONS:
            error.hint = "change to one, or add --user for all your repositories"
        raise
    # AGENTS.md is at the root whichever agent reads it.
    return Scope(AGENTS.get(agent, AGENTS["codex"]), repository)


def _warn_if_hooks_cannot_work(plan: InstallPlan) -> None:
    if shutil.which("gitthreads") is None:
        plan.warnings.append("gitthreads is not on the PATH, so the hooks will do nothing")
    survey = Survey(plan.scope.agent, plan.scope.repository)
    if plugin := survey.plugin:
        plan.warnings.append(
            "the plugin has these hooks too, so they will run twice; "
            f"run `claude plugin disable {plugin}`"
        )
    if switch := survey.switched_off:
        plan.warnings.append(f"{switch[0]}: no hook runs while {switch[1]}")
