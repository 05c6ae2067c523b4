"""Our hooks' entries in an agent's settings."""

import re
from typing import Any, NamedTuple

from gitthreads.agents.adapters.base import OTHER_HOOK_NAMES
from gitthreads.agents.install.plan import InstallPlan
from gitthreads.agents.install.settings_file import JsonSettings, Keys

WARN_CAUSE = "it calls the warn hook, which recalls no threads"
WARN_HINT = "make it call `gitthreads hook prompt`"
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
        """The hook whose place it fills."""
        return OTHER_HOOK_NAMES.get(self.hook, self.hook)

    @property
    def is_standard(self) -> bool:
        """False when the user has wrapped the call in a command of their own."""
        bare = f"gitthreads hook {self.hook}"
        return self.command in (hook_command(self.hook), bare, f"{bare} || true")


def hook_command(hook: str) -> str:
    """Silent, with exit 0, where gitthreads is missing: a teammate's prompt is never blocked."""
    return f"command -v gitthreads >/dev/null 2>&1 && gitthreads hook {hook} || true"


def find_entries(settings: JsonSettings) -> list[HookEntry]:
    entries = []
    for event, groups in (settings.get(("hooks",), dict) or {}).items():
        for at, group in _objects(groups):
            for place, handler in _objects(group.get("hooks")):
                keys = ("hooks", event, at, "hooks", place)
                entries += [
                    HookEntry(call[1] or call[2], event, keys, group.get("matcher"), handler)
                    for call in _CALL.finditer(str(handler.get("command")))
                ]
    return entries


def add_hooks(plan: InstallPlan) -> None:
    agent = plan.scope.agent
    if not agent.wiring:
        return
    with plan.editing(plan.scope.paths.settings) as settings:
        added = guarded = 0
        for wiring in agent.wiring:
            for entry in reversed(find_entries(settings)):
                if (entry.hook, wiring.hook) == ("gate-pr", "before-tool") and entry.is_standard:
                    settings.remove(_keys_to_remove(settings, entry))  # it sees only the shell
            present = [e for e in find_entries(settings) if (e.role, e.event) == wiring[:2]]
            if not present:
                handler = agent.hook_entry(wiring, hook_command(wiring.hook))
                matcher = {"matcher": wiring.matcher} if wiring.matcher else {}
                # At the end: an agent may tie its approval of the user's hooks to their positions.
                settings.append(("hooks", wiring.event), {**matcher, "hooks": [handler]})
                added += 1
            for entry in present:
                if entry.is_standard and entry.command != hook_command(entry.hook):
                    settings.set((*entry.keys, "command"), hook_command(entry.hook))
                    guarded += 1
                if entry.hook == "warn":
                    plan.warnings.append(f"{settings.path}: {WARN_CAUSE}; {WARN_HINT}")
        settings.describe("add", added, "hook")
        settings.describe("guard", guarded, "hook")
    if settings.details:
        plan.next_steps.append(agent.after_install)


def _keys_to_remove(settings: JsonSettings, entry: HookEntry) -> Keys:
    """The entry's group, if it is alone there."""
    return entry.keys[:3] if len(settings.get(entry.keys[:4], list)) == 1 else entry.keys


def remove_hooks(plan: InstallPlan) -> None:
    with plan.editing(plan.scope.paths.settings) as settings:
        entries = find_entries(settings)
        ours = [entry for entry in entries if entry.is_standard]
        shifts_others = False
        for entry in reversed(ours):
            keys = _keys_to_remove(settings, entry)
            shifts_others |= keys[-1] != len(settings.get(keys[:-1], list)) - 1
            settings.remove(keys)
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
