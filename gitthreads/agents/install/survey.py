"""One agent's hook settings, gathered from the user's files and the repository's."""

import os

from gitthreads.agents.adapters.base import Adapter, Fields
from gitthreads.agents.install.hook_entries import HookEntry, find_entries
from gitthreads.agents.install.plan import InstallPlan
from gitthreads.agents.install.scope import Scope
from gitthreads.errors import FileError
from gitthreads.git.repository import Repository
from gitthreads.text import shell_word


class Survey:
    """`entries` holds (scope, file as shown, entry); `errors` the files that cannot be read."""

    def __init__(self, agent: Adapter, repository: Repository | None) -> None:
        self.agent = agent
        self.scopes = [Scope(agent, None)]
        # Where the home is itself the repository, the two are one set of files.
        if repository and repository.root != os.path.realpath(self.scopes[0].root):
            self.scopes.append(Scope(agent, repository))
        self.entries: list[tuple[Scope, str, HookEntry]] = []
        self.errors: list[FileError] = []
        self._values: dict[str, Fields] = {}  # lowest precedence first
        for scope in self.scopes:
            if agent.wiring:
                self._read(scope, scope.paths.settings)
            for name in agent.local_settings if scope.repository else ():
                self._read(scope, name)

    @property
    def plugin(self) -> str | None:
        """The name under which the agent has our plugin enabled, quoted for a shell."""
        enabled: dict[str, bool] = {}
        for values in self._values.values():
            enabled |= self.agent.plugins(values)
        return next((shell_word(name) for name, is_on in enabled.items() if is_on), None)

    @property
    def switched_off(self) -> tuple[str, str] | None:
        """The file that turns all hooks off, and how."""
        if not self.agent.off_switch:
            return None
        key, off = self.agent.off_switch
        for path, values in reversed(self._values.items()):
            if (value := _setting(values, key)) is not None:
                return (path, f"{key} is {str(off).lower()}") if value is off else None
        return None

    @property
    def needs_the_root(self) -> bool:
        """Whether a session that starts in a subfolder would run none of our hooks."""
        home, *project = self.scopes
        for_user = bool(self.plugin and self.agent.plugins(self._user_settings))
        for_user = for_user or any(scope is home for scope, _, _ in self.entries)
        return bool(project) and not for_user and not self.agent.finds_root_from_subfolder

    @property
    def has_hooks_script(self) -> bool:
        script = self.agent.hooks_script
        places = (os.path.join(scope.root, scope.paths.folder, script) for scope in self.scopes)
        return bool(script) and any(map(os.path.isfile, places))

    @property
    def _user_settings(self) -> Fields:
        home = self.scopes[0]
        return self._values.get(home.shown(home.paths.settings), Fields({}))

    def _read(self, scope: Scope, name: str) -> None:
        try:
            with InstallPlan(scope).editing(name) as settings:
                self.entries += [(scope, settings.path, entry) for entry in find_entries(settings)]
                self._values[settings.path] = Fields(settings.get((), dict))
        except FileError as error:
            self.errors.append(error)


def _setting(values: Fields, dotted_key: str) -> object:
    *parents, key = dotted_key.split(".")
    for parent in parents:
        values = values.inside(parent)
    return values.values.get(key)
