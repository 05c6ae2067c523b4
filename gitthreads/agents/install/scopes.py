"""What differs between agents: file names, event names and units."""

import os
from typing import NamedTuple

from gitthreads.config import environment
from gitthreads.config.folders import state_folder
from gitthreads.git.clone import worktree_state_dir
from gitthreads.git.repository import Repository, confined


class Wiring(NamedTuple):
    """One of our hooks, the agent's name for the event that calls it, and that event's matcher."""

    hook: str
    event: str
    matcher: str | None = None
    # Codex asks for approval again when a handler changes at all, so these stay as they are.
    timeout_seconds: int = 10


class Agent(NamedTuple):
    """`approval` tells the user what to do before the agent will run new hooks."""

    name: str
    title: str
    home_variable: environment.Variable
    hooks_file: str
    wiring: tuple[Wiring, ...]
    approval: str
    timeout_units_per_second: int = 1
    allows_comments: bool = False
    finds_root_from_subfolder: bool = False


def _claude_wiring(file_tools: str, turn_cut_short: Wiring) -> tuple[Wiring, ...]:
    return (
        Wiring("session-start", "SessionStart", timeout_seconds=30),
        Wiring("prompt", "UserPromptSubmit"),
        Wiring("gate-pr", "PreToolUse", "Bash"),
        Wiring("stop", "Stop"),
        Wiring("file", "PostToolUse", file_tools),
        Wiring("subagent", "SubagentStart", timeout_seconds=30),
        turn_cut_short,
    )


AGENTS = {
    "claude": Agent(
        "claude",
        "Claude Code",
        environment.CLAUDE_CONFIG_DIR,
        "settings.json",
        _claude_wiring("Read|Edit|Write|NotebookEdit|Bash", Wiring("stop", "StopFailure")),
        "start a new session; Claude Code runs hooks only in a folder you trust",
    ),
    "codex": Agent(
        "codex",
        "Codex",
        environment.CODEX_HOME,
        "hooks.json",
        _claude_wiring("Bash|apply_patch", Wiring("stop", "Interrupt", timeout_seconds=3)),
        'start `codex` and approve "Hooks need review"; until then it skips them',
        finds_root_from_subfolder=True,
    ),
    "gemini": Agent(
        "gemini",
        "Gemini CLI",
        environment.GEMINI_CLI_HOME,
        "settings.json",
        (
            Wiring("session-start", "SessionStart", timeout_seconds=30),
            Wiring("prompt", "BeforeAgent"),
            Wiring("gate-pr", "BeforeTool", "run_shell_command"),
            Wiring("stop", "AfterAgent"),
            Wiring("file", "AfterTool", "read_file|replace|write_file|run_shell_command"),
            Wiring("compress", "PreCompress", "manual"),
            Wiring("compress", "BeforeModel"),
        ),
        "start a new session; Gemini CLI warns of a project's new hooks",
        timeout_units_per_second=1000,
        allows_comments=True,
    ),
    # Its settings have no hooks: a plugin calls them.
    "opencode": Agent(
        "opencode",
        "OpenCode",
        environment.XDG_CONFIG_HOME,
        "opencode.json",
        (),
        "start OpenCode again, which loads the plugin",
        allows_comments=True,
        finds_root_from_subfolder=True,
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
        if agent.name == "opencode" and not repository:
            folder = os.path.join(custom or os.path.join(base, ".config"), "opencode")
        elif custom:  # Gemini's variable replaces ~; the others replace ~/.claude or ~/.codex
            folder = os.path.join(custom, ".gemini") if agent.name == "gemini" else custom
        self.hooks_file = os.path.join(folder, agent.hooks_file)
        self.skills_parent = os.path.join(base, ".agents") if agent.name == "codex" else folder
        self.server_file = {
            "claude": ".mcp.json" if repository else os.path.join(custom or base, ".claude.json"),
            "codex": os.path.join(folder, "config.toml"),
            "gemini": self.hooks_file,
            "opencode": self.hooks_file,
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
