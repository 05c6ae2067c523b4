"""GitHub Copilot: its CLI, VS Code and the cloud agent. The CLI runs Claude Code's hooks too."""

from collections.abc import Sequence

from gitthreads.agents.adapters.base import (
    Adapter,
    Fields,
    Json,
    Paths,
    Wiring,
    shell_call,
)
from gitthreads.agents.event import Action, Edit, Event, Read
from gitthreads.agents.patch import edits_in

_SETUP_STEPS = """\
# Gives Copilot's cloud agent gitthreads. `gitthreads install copilot --cloud` wrote it.
name: Copilot setup steps
on: workflow_dispatch
jobs:
  copilot-setup-steps:
    runs-on: ubuntu-latest
    permissions: {{}}
    steps:
      - run: {}
"""


class Copilot(Adapter):
    name = "copilot"
    title = "GitHub Copilot"

    # Under these names its events are those that it sends to Claude Code's hooks.
    wiring = (
        Wiring("session-start", "SessionStart", timeout_seconds=30),
        Wiring("prompt", "UserPromptSubmit"),
        Wiring("before-tool", "PreToolUse", "Edit|Write|Bash"),
        Wiring("stop", "Stop"),
        Wiring("file", "PostToolUse", "Read|Edit|Write|Bash"),
        Wiring("subagent", "SubagentStart", timeout_seconds=30),
        Wiring("compress", "PreCompact"),
    )
    may_miss_briefing = True
    deaf_hooks = ("stop",)  # it shows no `systemMessage`

    def is_ignored(self, hook: str, sent: Fields) -> bool:
        """A subagent's task comes as a prompt, and its end as the end of a turn."""
        return hook in ("prompt", "stop") and sent.flag("parent_agent_id")

    def parse(self, hook: str, sent: Fields) -> Event:
        if patch := sent.text("tool_input"):
            sent = Fields({**sent.values, "tool_input": {"input": patch}})
        event = super().parse(hook, sent)
        return event._replace(
            session=sent.text("parent_agent_id") or event.session,
            restart="compact" if hook == "compress" else event.restart,
        )

    def actions(self, tool: str, given: Fields) -> Sequence[Action]:
        """The names in lower case are VS Code's, which calls a hook for every tool."""
        path = given.text("path", "filePath", "file_path")
        match tool:
            case "Read" | "Edit" if tool == "Read" or given.text("command") == "view":
                lines = Fields(dict(zip("ab", given.items("view_range"), strict=False)))
                return [Read(path, lines.number("a") or 1, lines.number("b") or None)]
            case "read_file":
                return [Read(path, given.number("startLine") or 1, given.number("endLine") or None)]
            case "Edit" | "apply_patch" if not path:
                return edits_in(given.text("input", "patch"))
            case "Write" | "Edit" | "create_file" if tool != "Edit" or "file_text" in given.values:
                return [Edit(path, None, given.text("file_text", "content"))]
            case "Edit" | "replace_string_in_file":
                return [_edit(given)]
            case "multi_replace_string_in_file":
                return [_edit(Fields(each)) for each in given.items("replacements")]
            case "Bash" | "run_in_terminal":
                return shell_call(given.text("command"))
        return []

    # The CLI reads most replies at the top, and VS Code inside `hookSpecificOutput`.

    def context_reply(self, event: Event, text: str) -> Json:
        return {"additionalContext": text, **super().context_reply(event, text)}

    def continue_reply(self, event: Event, reason: str) -> Json:
        reply = super().continue_reply(event, reason)
        return {**reply, "hookSpecificOutput": {"hookEventName": event.name, **reply}}

    shell_variable = "COPILOT_CLI"
    session_variables = ("COPILOT_AGENT_SESSION_ID",)

    home_variable = "COPILOT_HOME"
    project_signs = (".github/copilot-instructions.md", ".github/copilot", ".github/instructions")
    after_install = "restart Copilot, and say yes if it asks whether you trust this folder"
    finds_root_from_subfolder = True
    groups_hooks = False
    # A hook could say yes for it, but would override the user's own --deny-tool.
    allow_option = (
        "to stop that for new entries, install with --mcp and start it with "
        "`--allow-tool='gitthreads(append_entry)'`"
    )
    cloud_file = ".github/workflows/copilot-setup-steps.yml"

    def project_paths(self) -> Paths:
        return Paths(".github/hooks/gitthreads.json", ".github", ".mcp.json")

    def user_paths(self, home: str, custom: str) -> Paths:
        folder = custom or f"{home}/.copilot"
        return Paths(f"{folder}/hooks/gitthreads.json", folder, f"{folder}/mcp-config.json")

    def cloud_text(self, command: str) -> str:
        return _SETUP_STEPS.format(command)


def _edit(given: Fields) -> Edit:
    old = given.text("old_str", "oldString", "old_string")
    new = given.text("new_str", "newString", "new_string")
    return Edit(given.text("path", "filePath", "file_path"), old, new)


ADAPTER = Copilot()
