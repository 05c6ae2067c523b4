"""`install` and `uninstall`."""

import os
import shutil
from collections.abc import Callable, Collection
from contextlib import nullcontext, suppress

from gitthreads.agents.adapters import ADAPTERS
from gitthreads.agents.install.cloud import add_cloud, pinned_requirement, remove_cloud
from gitthreads.agents.install.hook_entries import add_hooks, remove_hooks
from gitthreads.agents.install.instructions import add_instructions, remove_instructions
from gitthreads.agents.install.manifest import FEATURES
from gitthreads.agents.install.permissions import add_permissions, remove_permissions
from gitthreads.agents.install.plan import InstallPlan, InstallResult, joined
from gitthreads.agents.install.scope import Scope
from gitthreads.agents.install.server_entry import add_server, find_server, remove_server
from gitthreads.agents.install.skill_files import (
    add_skills,
    keep_one_copy,
    remove_skills,
    update_sharers,
)
from gitthreads.agents.install.survey import Survey
from gitthreads.errors import UsageError
from gitthreads.git.repository import Repository
from gitthreads.system.lock import WriteLock

Step = Callable[[InstallPlan], None]
Folder = str | os.PathLike[str] | None


def install(
    agent: str,
    path: Folder = None,
    *,
    user: bool = False,
    mcp: bool = False,
    cloud: bool = False,
    features: Collection[str] = (),
    dry_run: bool = False,
) -> InstallResult:
    """Add the hooks and skills to the repository that holds `path`, or for the `user`."""
    scope = _scope(agent, path, user)
    if mcp and not scope.paths.server:
        hint = "tell your agent to start `gitthreads mcp`"
        raise UsageError(f"{agent} has no place for an MCP server", hint=hint)
    if unknown := sorted(set(features) - set(FEATURES)):
        raise UsageError(f"no such feature: {unknown[0]}", hint=f"use {' or '.join(FEATURES)}")
    if cloud and user:
        raise UsageError("a cloud agent has only the repository's files", hint="leave out --user")
    has_server = cloud and scope.paths.server and (mcp or find_server(InstallPlan(scope)))
    requirement = pinned_requirement(mcp=bool(has_server)) if cloud else ""
    steps: list[Step] = [add_instructions]
    if scope.agent.has_hooks:
        steps = [
            lambda plan: add_hooks(plan, requirement),
            lambda plan: add_skills(plan, features),
            lambda plan: _keep_one_copy(plan, path),
            update_sharers,
            add_instructions,
            *([add_server] if mcp else []),
            lambda plan: add_permissions(plan, tools=find_server(plan) is not None),
            _warn_if_hooks_cannot_work,
        ]
    if cloud:
        steps.append(lambda plan: add_cloud(plan, requirement))
    return run_steps(scope, steps, dry_run=dry_run)


def uninstall(
    agent: str | None = None, path: Folder = None, *, user: bool = False, dry_run: bool = False
) -> InstallResult:
    """Take out what `install` added for one agent or all. Edited files stay, with a warning."""
    if agent is None:
        names = (name for name, each in ADAPTERS.items() if each.has_hooks or not user)
        return joined(uninstall(name, path, user=user, dry_run=dry_run) for name in names)
    scope = _scope(agent, path, user)
    steps: list[Step] = [remove_instructions]
    if scope.agent.has_hooks:
        steps = [
            remove_permissions,
            remove_hooks,
            remove_skills,
            update_sharers,
            remove_instructions,
            remove_server,
            remove_cloud,
            InstallPlan.forget_folders,
        ]
    return run_steps(scope, steps, dry_run=dry_run)


def run_steps(scope: Scope, steps: list[Step], *, dry_run: bool = False) -> InstallResult:
    with nullcontext() if dry_run else WriteLock(scope.root):
        plan = InstallPlan(scope)
        for step in steps:
            step(plan)
        if not dry_run:
            plan.apply()
    return plan.result()


def _scope(agent: str, path: Folder, user: bool) -> Scope:
    if agent not in ADAPTERS:
        raise UsageError(f"no such agent: {agent}", hint=f"use one of {', '.join(ADAPTERS)}")
    try:
        return Scope(ADAPTERS[agent], None if user else Repository.discover(path))
    except UsageError as error:
        if not user and ADAPTERS[agent].has_hooks:
            error.hint = "change to one, or add --user for all your repositories"
        raise


def _keep_one_copy(plan: InstallPlan, path: Folder) -> None:
    if plan.scope.agent.minds_two_copies:
        with suppress(UsageError):  # outside a repository
            keep_one_copy(plan, Scope(plan.scope.agent, Repository.discover(path)))


def _warn_if_hooks_cannot_work(plan: InstallPlan) -> None:
    if shutil.which("gitthreads") is None:
        plan.warnings.append("gitthreads is not on the PATH, so the agent cannot run it")
    survey = Survey(plan.scope.agent, plan.scope.repository)
    if plan.result().changes and survey.needs_the_root:
        plan.next_steps.append(
            f"{survey.agent.title} uses gitthreads only when started in the top folder of this "
            f"repository; to start it anywhere, also run `{survey.scopes[0].command('install')}`"
        )
    if switch := survey.switched_off:
        plan.warnings.append(f"{switch[0]}: the agent never calls gitthreads while {switch[1]}")
