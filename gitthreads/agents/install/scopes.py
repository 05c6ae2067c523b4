"""What differs between agents: file names, event names and units."""

import os
from typing import NamedTuple

from gitthreads.config import environment
from gitthreads.config.folders import state_folder
from gitthreads.git.clone import worktree_state_dir
from gitthreads.git.repository import Repository, confined


class Agent(NamedTuple):
    """`events` maps each of our hooks to the agent's name for its event.

    `approval` tells the user what to do before the agent will run new hooks.
    """

    name: str
    title: str
    home_variable: environment.Variable
    hooks_file: str
    events: dict[str, str]
    shell_tool: str
    approval: str
    timeout_units_per_second: int = 1
    allows_comments: bool = False


_CLAUDE_EVENTS = {
    "session-start": "SessionStart",
    "warn": "UserPromptSubmit",
    "gate-pr": "PreToolUse",
    "stop": "Stop",
}
AGENTS = {
    "claude": Agent(
        "claude",
        "Claude Code",
        environment.CLAUDE_CONFIG_DIR,
        "settings.json",
        _CLAUDE_EVENTS,
        "Bash",
        "start a new session; Claude Code runs hooks only in a folder you trust",
    ),
    "codex": Agent(
        "codex",
        "Codex",
        environment.CODEX_HOME,
        "hooks.json",
        _CLAUDE_EVENTS,
        "Bash",
        'start `codex` and approve "Hooks need review"; until then it skips them',
    ),
    "gemini": Agent(
        "gemini",
        "Gemini CLI",
        environment.GEMINI_CLI_HOME,
        "settings.json",
        {**_CLAUDE_EVENTS, "warn": "BeforeAgent", "gate-pr": "BeforeTool", "stop": "AfterAgent"},
        "run_shell_command",
        "start a new session; Gemini CLI warns of a project's new hooks",
        timeout_units_per_second=1000,
        allows_comments=True,
    ),
}


class Scope:
    """One agent's files in a repository or, with no repository, in the user's home.

    A file's name is root-relative in a repository, and absolute in the home.
    """

    def __init__(self, agent: Agent, repository: Repository | None) -> None:
        self.agent = agent
        self.repository = repository
        self.root = repository.root if repository else os.path.expanduser("~")
        base = "" if repository else self.root
        custom = None if repository else agent.home_variable.read()
        self.custom_home = custom = custom and os.path.abspath(os.path.expanduser(custom))
        folder = os.path.join(base, f".{agent.name}")
        if custom:  # Gemini's variable replaces ~; the others replace ~/.claude or ~/.codex
            folder = os.path.join(custom, ".gemini") if agent.name == "gemini" else custom
        self.hooks_file = os.path.join(folder, agent.hooks_file)
        self.skills_parent = os.path.join(base, ".agents") if agent.name == "codex" else folder
        self.server_file = {
            "claude": ".mcp.json" if repository else os.path.join(custom or base, ".claude.json"),
            "codex": os.path.join(folder, "config.toml"),
            "gemini": self.hooks_file,
        }[agent.name]

    def locate(self, name: str) -> str:
        """The real file. The user's links may lead anywhere, as into a dotfiles repository."""
        return confined(self.repository, name) if self.repository else os.path.realpath(name)

    def shown(self, name: str) -> str:
        home = os.path.join(self.root, "")
        return f"~/{name.removeprefix(home)}" if name.startswith(home) else name

    def command(self, verb: str) -> str:
        return f"gitthreads {verb} {self.agent.name}{'' if self.repository else ' --user'}"

    @property
    def state_dir(self) -> str:
        return worktree_state_dir(self.repository) if self.repository else state_folder()
