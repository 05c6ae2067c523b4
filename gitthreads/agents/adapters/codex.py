"""OpenAI's Codex."""

from collections.abc import Sequence

from gitthreads.agents.adapters.base import (
    Adapter,
    Daemon,
    Fields,
    Json,
    Paths,
    Wiring,
    shell_call,
)
from gitthreads.agents.event import Action, Event
from gitthreads.agents.patch import edits_in
from gitthreads.text import shell_word

# It shows its model no skill's description, so only this block says when to write. Where the
# second file has any text, it is read in place of the first.
_INSTRUCTIONS = ("AGENTS.md", "AGENTS.override.md")


class Codex(Adapter):
    name = "codex"
    title = "Codex"

    # It asks for approval again when an entry changes at all, so keep these as they are.
    wiring = (
        Wiring("session-start", "SessionStart", timeout_seconds=30),
        Wiring("prompt", "UserPromptSubmit"),
        Wiring("before-tool", "PreToolUse", "Bash|apply_patch"),
        Wiring("stop", "Stop"),
        Wiring("file", "PostToolUse", "Bash|apply_patch"),
        Wiring("subagent", "SubagentStart", timeout_seconds=30),
        Wiring("stop", "Interrupt", timeout_seconds=3),
    )

    def parse(self, hook: str, sent: Fields) -> Event:
        event = super().parse(hook, sent)
        return event._replace(can_continue=False) if event.name == "Interrupt" else event

    def actions(self, tool: str, given: Fields) -> Sequence[Action]:
        """It has no tool for reading, and uses the shell."""
        words = (shell_word(str(word)) for word in given.items("command"))
        command = given.text("command", "cmd") or " ".join(words)
        if tool == "apply_patch":
            return edits_in(command)
        if command:
            return shell_call(command, given.text("workdir"))
        return super().actions(tool, given)

    shell_variable = "CODEX_THREAD_ID"
    session_variables = ("CODEX_SESSION_ID", "CODEX_THREAD_ID")
    sandbox_process = "codex"
    daemon = Daemon(
        flag="--managed-daemon",
        not_a_client=frozenset({"app-server", "exec", "--no-daemon"}),
        folder_flags=("-C", "--cd"),
        command_without="codex --no-daemon",
    )

    def session_of_mcp_call(self, meta: Fields) -> str:
        """It hands its server no variable, and names the conversation in each call."""
        return meta.inside("x-codex-turn-metadata").text("session_id") or meta.text("threadId")

    def id_starts_with_time(self, session: str) -> bool:
        return session[13:15] == "-7"  # UUID 7

    home_variable = "CODEX_HOME"
    after_install = 'start `codex` and approve at "Hooks need review", or it cannot call gitthreads'
    after_hooks_move = (
        "your other hooks have moved in the file, so `codex` will ask you to approve them again"
    )
    finds_root_from_subfolder = True
    project_signs = (".codex",)
    shows_message = "true"
    server_keys = ("mcp_servers", "gitthreads")
    add_server_command = "codex mcp add gitthreads -- gitthreads mcp"

    def project_paths(self) -> Paths:
        return Paths(".codex/hooks.json", ".agents", ".codex/config.toml", _INSTRUCTIONS)

    def user_paths(self, home: str, custom: str) -> Paths:
        own = custom or f"{home}/.codex"
        instructions = tuple(f"{own}/{name}" for name in _INSTRUCTIONS)
        return Paths(f"{own}/hooks.json", f"{home}/.agents", f"{own}/config.toml", instructions)

    def server_entry(self) -> Json:
        """A seat's name reaches the server only if its entry asks for it."""
        return {**super().server_entry(), "env_vars": ["GITTHREADS_AUTHOR"]}


ADAPTER = Codex()
