"""Our hooks' entries in an agent's settings."""

import re
from typing import Any, NamedTuple

from gitthreads.agents.adapters.base import OTHER_HOOK_NAMES
from gitthreads.agents.install.cloud import cloud_command
from gitthreads.agents.install.hook_command import (
    hook_command,
    is_current,
    is_outdated,
    where_missing,
)
from gitthreads.agents.install.manifest import record, recorded
from gitthreads.agents.install.plan import InstallPlan
from gitthreads.agents.install.scope import Scope
from gitthreads.agents.install.settings_file import JsonSettings, Keys

WARN_CAUSE = "it calls the warn hook, which recalls no threads"
WARN_HINT = "make it call `gitthreads hook prompt`"
_CLOUD_SECONDS = 180  # to install gitthreads first
_VERSION = ("version",)
_CALL = re.compile(
    r"""\bgit[ -]?threads["']? +hook +([\w-]+)|\bgitthreads/hooks/threads-([\w-]+)\.py"""
)


class HookEntry(NamedTuple):
    """A handler that calls one of our hooks. `keys` leads to it in the settings."""

    hook: str
    event: str
    keys: Keys
    matcher: object
    handler: dict[str, Any]

    @property
    def command(self) -> str:
        return str(self.handler["command"])

    @property
    def role(self) -> str:
        """The hook that it counts as: `warn` counts as `prompt`."""
        return OTHER_HOOK_NAMES.get(self.hook, self.hook)

    @property
    def is_standard(self) -> bool:
        """False when the user has wrapped the call in a command of their own."""
        return is_current(self.command, self.hook) or self.is_outdated

    @property
    def is_outdated(self) -> bool:
        return is_outdated(self.command, self.hook)


def find_entries(settings: JsonSettings) -> list[HookEntry]:
    entries = []
    for event, groups in (settings.get(("hooks",), dict) or {}).items():
        for at, group in _objects(groups):
            top: Keys = ("hooks", event, at)
            inner = [((*top, "hooks", place), each) for place, each in _objects(group.get("hooks"))]
            for keys, handler in inner or [(top, group)]:
                entries += [
                    HookEntry(call[1] or call[2], event, keys, group.get("matcher"), handler)
                    for call in _CALL.finditer(str(handler.get("command")))
                ]
    return entries


def has_hook_entries(plan: InstallPlan, scope: Scope) -> bool:
    """By the file's text, so that another agent's broken settings stop nothing."""
    return b"gitthreads hook" in (plan.read(scope.paths.settings) or b"")


def add_hooks(plan: InstallPlan, requirement: str = "") -> None:
    """With a `requirement`, the session's start installs that in the agent's cloud, if it can."""
    agent = plan.scope.agent
    if not agent.wiring:
        return
    in_cloud = cloud_command(agent, requirement) if agent.in_cloud else ""

    def command_for(hook: str) -> str:
        is_shared_start = hook == "session-start" and plan.scope.repository
        return hook_command(hook, where_missing(agent, in_cloud) if is_shared_start else "")

    with plan.editing(plan.scope.paths.settings) as settings:
        added = renewed = 0
        if not (agent.groups_hooks or _has_any_hook(settings) or settings.get(_VERSION, object)):
            settings.set(_VERSION, 1)
            record(plan, plan.scope, "settings", {"version": [1]})
        for wiring in agent.wiring:
            for entry in reversed(find_entries(settings)):
                if (entry.hook, wiring.hook) == ("gate-pr", "before-tool") and entry.is_standard:
                    settings.remove(_keys_to_remove(settings, entry))  # it sees only the shell
            present = [e for e in find_entries(settings) if (e.role, e.event) == wiring[:2]]
            installs = in_cloud and wiring.hook == "session-start"
            if not present:
                timed = wiring._replace(timeout_seconds=_CLOUD_SECONDS) if installs else wiring
                handler = agent.hook_entry(timed, command_for(wiring.hook))
                matcher = {"matcher": wiring.matcher} if wiring.matcher else {}
                rest = {"hooks": [handler]} if agent.groups_hooks else handler
                # At the end: an agent may tie its approval of the user's hooks to their positions.
                settings.append(("hooks", wiring.event), {**matcher, **rest})
                added += 1
            for entry in present:
                if installs and not entry.is_standard:
                    plan.next_steps.append(f"add this to the cloud's setup script: {in_cloud}")
                elif entry.is_outdated or (installs and entry.command != command_for(entry.hook)):
                    settings.set((*entry.keys, "command"), command_for(entry.hook))
                    if installs:
                        settings.set((*entry.keys, "timeout"), _CLOUD_SECONDS)
                    renewed += 1
                if entry.hook == "warn":
                    plan.warnings.append(f"{settings.path}: {WARN_CAUSE}; {WARN_HINT}")
        settings.describe("add", added, "hook")
        settings.describe("renew", renewed, "hook")
    if settings.details:
        plan.next_steps.append(agent.after_install)


def _has_any_hook(settings: JsonSettings) -> bool:
    return any((settings.get(("hooks",), dict) or {}).values())


def _keys_to_remove(settings: JsonSettings, entry: HookEntry) -> Keys:
    """The entry's group, if it is alone there."""
    is_alone = len(entry.keys) == 3 or len(settings.get(entry.keys[:4], list)) == 1
    return entry.keys[:3] if is_alone else entry.keys


def remove_hooks(plan: InstallPlan) -> None:
    with plan.editing(plan.scope.paths.settings) as settings:
        entries = find_entries(settings)
        ours = [entry for entry in entries if entry.is_standard]
        shifts_others = False
        for entry in reversed(ours):
            keys = _keys_to_remove(settings, entry)
            shifts_others |= keys[-1] != len(settings.get(keys[:-1], list)) - 1
            settings.remove(keys)
        if "version" in recorded(plan, plan.scope, "settings"):
            record(plan, plan.scope, "settings", {})
            if ours and not _has_any_hook(settings) and settings.get(_VERSION, object):
                settings.remove(_VERSION)
        settings.describe("remove", len(ours), "hook")
    if shifts_others and plan.scope.agent.after_hooks_move:
        plan.next_steps.append(plan.scope.agent.after_hooks_move)
    plan.warnings += [
        f"{settings.path}: kept your own {entry.event} command, which calls gitthreads"
        for entry in entries
        if not entry.is_standard
    ]


def _objects(value: object) -> list[tuple[int, dict[str, Any]]]:
    items = enumerate(value if isinstance(value, list) else [])
    return [(at, item) for at, item in items if isinstance(item, dict)]
