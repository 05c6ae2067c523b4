"""Letting an agent read and write threads without asking."""

import os

from gitthreads.agents.adapters.base import ASKING_FLAGS
from gitthreads.agents.install.manifest import allowed_with, features_of, record, recorded
from gitthreads.agents.install.plan import InstallPlan
from gitthreads.agents.install.scope import Scope
from gitthreads.text import shell_word

_NOTE = (
    "{} may now read and write threads without asking. "
    "It still asks before any gitthreads command that can run a program"
)


def add_permissions(plan: InstallPlan, *, tools: bool) -> None:
    scope, agent = plan.scope, plan.scope.agent
    allowed = allowed_with(features_of(plan, scope))
    if agent.allow_option and plan.result().changes:
        plan.next_steps.append(
            f"{agent.title} asks before it writes to a thread; {agent.allow_option}"
        )
    if not agent.permissions_key:
        return
    if agent.user_policy and scope.repository:
        remove_permissions(plan)
        is_new = False
        if plan.result().changes:
            policy = f"{scope.paths.folder}/{agent.user_policy}"
            folder = shell_word(
                os.path.dirname(f"{Scope(agent, None).paths.folder}/{agent.user_policy}")
            )
            command = f"mkdir -p {folder} && cp {policy} {folder}"
            plan.next_steps.append(
                f"{agent.title} asks before it writes to a thread; to stop that, run `{command}`"
            )
    elif agent.user_policy:  # copied in with the skills
        is_new = any(change.path.endswith(agent.user_policy) for change in plan.result().changes)
    else:
        rules = list(map(agent.command_rule.format, allowed.commands))
        if tools:
            rules += map(agent.tool_rule.format, allowed.tools)
        is_new = keep_in_list(plan, scope, agent.permissions_key, rules, "permission")
    if agent.asking_key:
        asking = list(map(agent.flag_rule.format, ASKING_FLAGS))
        keep_in_list(plan, scope, agent.asking_key, asking, "permission prompt")
    if is_new:
        plan.next_steps.append(_NOTE.format(agent.title))


def remove_permissions(plan: InstallPlan) -> None:
    for key in filter(None, (plan.scope.agent.asking_key, plan.scope.agent.permissions_key)):
        keep_in_list(plan, plan.scope, key, [], "permission")


def keep_in_list(plan: InstallPlan, scope: Scope, key: str, wanted: list[str], noun: str) -> bool:
    """Make `wanted` our items in a list of settings, and say whether any was added.

    An item that was there already stays the user's.
    """
    lists, keys = recorded(plan, scope, "settings"), tuple(key.split("."))
    ours = lists.get(key, [])
    if not ours and not wanted:
        return False
    with plan.editing(scope.paths.settings, scope) as settings:
        present = settings.get(keys, list) or []
        added = [item for item in wanted if item not in present]
        dropped = [item for item in present if item in ours and item not in wanted]
        for item in added:
            settings.append(keys, item)
        for item in reversed(dropped):
            settings.remove((*keys, settings.get(keys, list).index(item)))
        settings.describe("add", len(added), noun)
        settings.describe("remove", len(dropped), noun)
    lists = {**lists, key: [item for item in wanted if item in ours or item in added]}
    record(plan, scope, "settings", {name: items for name, items in lists.items() if items})
    return bool(added)
