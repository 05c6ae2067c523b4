"""Cursor, from its hooks reference. It runs Claude Code's hooks too, with these same events."""

import json
from collections.abc import Sequence

from gitthreads.agents.adapters.base import (
    Adapter,
    Fields,
    Json,
    Paths,
    Wiring,
    read_from,
    shell_call,
)
from gitthreads.agents.event import Action, Edit, Event


class Cursor(Adapter):
    name = "cursor"
    title = "Cursor"

    # One event that it does not know makes it skip the whole file.
    wiring = (
        Wiring("session-start", "sessionStart", timeout_seconds=30),
        Wiring("prompt", "beforeSubmitPrompt"),
        Wiring("before-tool", "preToolUse", "Write|Delete|Shell"),
        Wiring("stop", "stop"),
        Wiring("file", "postToolUse", "Read|Write|Shell"),
        Wiring("compress", "preCompact"),
    )
    may_miss_briefing = True
    deaf_hooks = ("prompt", "before-tool", "stop")

    def is_ignored(self, hook: str, sent: Fields) -> bool:
        return hook == "subagent"  # any reply but a permission would stop the subagent

    def parse(self, hook: str, sent: Fields) -> Event:
        # A user's own hooks run in ~/.cursor, and only a tool's events say where the agent is.
        root = next((each for each in sent.items("workspace_roots") if isinstance(each, str)), "")
        session = sent.text("conversation_id", "session_id")
        known = {"cwd": sent.text("cwd") or root, "session_id": session}
        event = super().parse(hook, Fields({**sent.values, **known}))
        return event._replace(
            restart="compact" if hook == "compress" else event.restart,
            can_continue=sent.text("status") == "completed" and not sent.number("loop_count"),
        )

    def actions(self, tool: str, given: Fields) -> Sequence[Action]:
        path = given.text("file_path", "path")
        match tool:
            case "Shell":
                return shell_call(given.text("command"), given.text("working_directory", "cwd"))
            case "Read":
                return [read_from(path, given.number("offset"), given.number("limit"))]
            case "Write" if "new_string" in given.values or "edits" in given.values:
                edits = map(Fields, given.items("edits") or [given.values])
                return [Edit(path, e.text("old_string"), e.text("new_string")) for e in edits]
            case "Write" | "Delete":
                return [Edit(path, None, given.text("content", "contents"))]
        return []

    def context_reply(self, event: Event, text: str) -> Json:
        return {"additional_context": text}

    def denial_reply(self, event: Event, reason: str) -> Json:
        return {"permission": "deny", "agent_message": reason, "user_message": reason}

    def continue_reply(self, event: Event, reason: str) -> Json:
        return {"followup_message": reason}

    shell_variable = "CURSOR_AGENT"
    program_pattern = "cursor-agent"

    project_signs = (".cursor", ".cursorrules")
    after_install = (
        "start a new chat in Cursor, and say yes if it asks whether you trust this folder"
    )
    finds_root_from_subfolder = True
    groups_hooks = False
    reads_skills_of = ("claude", "codex")
    allow_option = "to stop that for new entries, add `gitthreads append` to its Command Allowlist"
    cloud_file = ".cursor/environment.json"
    cloud_command = "sudo python3 -m pip install --break-system-packages --ignore-installed {}"
    after_cloud = "Cursor will use .cursor/environment.json, and not any set-up in its dashboard"

    def project_paths(self) -> Paths:
        return Paths(".cursor/hooks.json", ".cursor", ".cursor/mcp.json")

    def user_paths(self, home: str, custom: str) -> Paths:
        return Paths(f"{home}/.cursor/hooks.json", f"{home}/.cursor", f"{home}/.cursor/mcp.json")

    def server_entry(self) -> Json:
        """It starts a server in the home folder."""
        return {"command": "gitthreads", "args": ["-C", "${workspaceFolder}", "mcp"]}

    def cloud_text(self, command: str) -> str:
        return json.dumps({"install": command}, indent=2) + "\n"


ADAPTER = Cursor()
