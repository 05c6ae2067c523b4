"""Where one agent's files are: in a repository, or in the user's home."""

import os

from gitthreads.agents.adapters.base import Adapter
from gitthreads.config.environment import Variable
from gitthreads.config.folders import state_folder
from gitthreads.git.clone import worktree_state_dir
from gitthreads.git.repository import Repository, confined, in_work_tree


class Scope:
    """With no repository it is the home. A file's name is absolute there, else root-relative."""

    def __init__(self, agent: Adapter, repository: Repository | None) -> None:
        self.agent = agent
        self.repository = repository
        if repository:
            self.root, self.custom_home = repository.root, ""
            self.paths = agent.project_paths()
        else:
            custom = Variable(agent.home_variable).read()
            self.root = os.path.expanduser("~")
            self.custom_home = custom and os.path.abspath(os.path.expanduser(custom))
            self.paths = agent.user_paths(self.root.rstrip("/"), self.custom_home)

    def locate(self, name: str) -> str:
        """The real file. The user's links may lead anywhere, as into a dotfiles repository."""
        if not self.repository:
            return os.path.realpath(name)
        # Agents share files through links, under any name and in any folder.
        real = in_work_tree(self.repository, name)
        is_alike = os.path.splitext(real)[1] == os.path.splitext(name)[1]
        return real if is_alike else confined(self.repository, name)

    def shown(self, name: str) -> str:
        home = os.path.join(self.root, "")
        return f"~/{name.removeprefix(home)}" if name.startswith(home) else name

    def command(self, verb: str) -> str:
        return f"gitthreads {verb} {self.agent.name}{'' if self.repository else ' --user'}"

    @property
    def state_dir(self) -> str:
        return worktree_state_dir(self.repository) if self.repository else state_folder()
