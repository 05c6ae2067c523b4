"""One agent's hook settings, gathered from the user's files and the repository's."""

import os
from typing import Any

from gitthreads.agents.install.hook_entries import HookEntry, find_entries
from gitthreads.agents.install.plan import InstallPlan
from gitthreads.agents.install.scopes import Agent, Scope
from gitthreads.errors import FileError
from gitthreads.git.repository import Repository
from gitthreads.text import shell_word

_SWITCHES = {
    "claude": (("disableAllHooks",), True, "disableAllHooks is true"),
    "gemini": (("hooksConfig", "enabled"), False, "hooksConfig.enabled is false"),
}


class Survey:
    """`entries` holds (scope, file as shown, entry); `errors` the files that cannot be read."""

    def __init__(self, agent: Agent, repository: Repository | None) -> None:
        self.agent = agent
        self.scopes = [Scope(agent, None)]
        # Where the home is itself the repository, the two are one set of files.
        if repository and repository.root != os.path.realpath(self.scopes[0].root):
            self.scopes.append(Scope(agent, repository))
        self.entries: list[tuple[Scope, str, HookEntry]] = []
        self.errors: list[FileError] = []
        self._values: dict[str, dict[str, Any]] = {}  # lowest precedence first
        for scope in self.scopes:
            if agent.wiring:
                self._read(scope, scope.hooks_file)
            if agent.name == "claude" and scope.repository:
                self._read(scope, ".claude/settings.local.json")

    @property
    def plugin(self) -> str | None:
        """The name under which Claude Code has our plugin enabled, quoted for a shell."""
        enabled: dict[str, object] = {}
        for values in self._values.values():
            if isinstance(plugins := values.get("enabledPlugins"), dict):
                enabled |= plugins
        ours = (name for name, on in enabled.items() if on and name.startswith("gitthreads."))
        return next(map(shell_word, ours), None)

    @property
    def switched_off(self) -> tuple[str, str] | None:
        """The file that turns all hooks off, and how."""
        if self.agent.name not in _SWITCHES:
            return None
        keys, off, in_words = _SWITCHES[self.agent.name]
        for path, values in reversed(self._values.items()):
            value: object = values
            for key in keys:
                value = value.get(key) if isinstance(value, dict) else None
            if value is not None:
                return (path, in_words) if value is off else None
        return None

    @property
    def needs_the_root(self) -> bool:
        """Whether a session that starts in a subfolder would run none of our hooks."""
        home, *project = self.scopes
        values = self._values.get(home.shown(home.hooks_file), {})
        for_user = bool(self.plugin) and "gitthreads." in str(values.get("enabledPlugins"))
        for_user = for_user or any(scope is home for scope, _, _ in self.entries)
        return bool(project) and not for_user and not self.agent.finds_root_from_subfolder

    @property
    def hides_allowed_tools(self) -> bool:
        """Gemini CLI does not join a project's list to the user's."""
        home, *project = self.scopes
        tools = self._values.get(home.shown(home.hooks_file), {}).get("tools")
        has_own = isinstance(tools, dict) and bool(tools.get("allowed"))
        return self.agent.name == "gemini" and bool(project) and has_own

    def _read(self, scope: Scope, name: str) -> None:
        try:
            with InstallPlan(scope).editing(name) as settings:
                self.entries += [(scope, settings.path, entry) for entry in find_entries(settings)]
                self._values[settings.path] = settings.get((), dict)
        except FileError as error:
            self.errors.append(error)
