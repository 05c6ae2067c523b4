"""Claude Code."""

from collections.abc import Sequence

from gitthreads.agents.adapters.base import Adapter, Fields, Paths, Wiring, read_from
from gitthreads.agents.event import Action, Edit, Event


class Claude(Adapter):
    name = "claude"
    title = "Claude Code"
    precedence = 0

    wiring = (
        Wiring("session-start", "SessionStart", timeout_seconds=30),
        Wiring("prompt", "UserPromptSubmit"),
        Wiring("before-tool", "PreToolUse", "Edit|Write|NotebookEdit|Bash"),
        Wiring("stop", "Stop"),
        Wiring("file", "PostToolUse", "Read|Edit|Write|NotebookEdit|Bash"),
        Wiring("subagent", "SubagentStart", timeout_seconds=30),
        Wiring("stop", "StopFailure"),
        Wiring("compress", "PreCompact"),  # for the other agents that run these hooks
    )

    def parse(self, hook: str, sent: Fields) -> Event:
        event = super().parse(hook, sent)
        return event._replace(can_continue=False) if event.name == "StopFailure" else event

    def actions(self, tool: str, given: Fields) -> Sequence[Action]:
        path = given.text("file_path")
        match tool:
            case "Read":
                return [read_from(path, given.number("offset"), given.number("limit"))]
            case "Edit":
                return [_edit(path, given)]
            case "MultiEdit":
                return [_edit(path, Fields(each)) for each in given.items("edits")]
            case "Write":
                return [Edit(path, None, given.text("content"))]
            case "NotebookEdit":  # it does not say what the cell held
                return [Edit(given.text("notebook_path"), "", given.text("new_source"))]
        return super().actions(tool, given)

    shell_variable = "CLAUDECODE"
    session_variables = ("CLAUDE_CODE_SESSION_ID",)
    program_pattern = r"claude|[\d.]+"  # it may be named by its version

    home_variable = "CLAUDE_CONFIG_DIR"
    after_install = "restart Claude Code, and say yes if it asks whether you trust this folder"
    local_settings = (".claude/settings.local.json",)
    off_switch = ("disableAllHooks", True)
    permissions_key = "permissions.allow"
    command_rule = "Bash(gitthreads {} *)"
    tool_rule = "mcp__gitthreads__{}"
    asking_key = "permissions.ask"
    flag_rule = "Bash(gitthreads *{}*)"
    project_signs = (".claude", "CLAUDE.md")
    shows_message = 'test -n "$CLAUDECODE"'
    in_cloud = 'test "$CLAUDE_CODE_REMOTE" = true'
    # Beside uv, so that it is on the PATH of the hooks that follow.
    cloud_command = 'UV_TOOL_BIN_DIR="$(dirname "$(command -v uv)")" uv tool install {}'

    def project_paths(self) -> Paths:
        return Paths(".claude/settings.json", ".claude", ".mcp.json")

    def user_paths(self, home: str, custom: str) -> Paths:
        folder = custom or f"{home}/.claude"
        return Paths(f"{folder}/settings.json", folder, f"{custom or home}/.claude.json")

    def plugins(self, settings: Fields) -> dict[str, bool]:
        listed = settings.inside("enabledPlugins")
        return {name: listed.flag(name) for name in listed.values if name.startswith("gitthreads@")}


def _edit(path: str, given: Fields) -> Edit:
    return Edit(path, given.text("old_string"), given.text("new_string"), given.flag("replace_all"))


ADAPTER = Claude()
