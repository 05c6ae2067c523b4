"""OpenCode. Its settings have no hooks: the plugin in opencode.js calls them."""

import os
from collections.abc import Sequence

from gitthreads.agents.adapters.base import (
    ROUTER_SKILL,
    Adapter,
    Allowed,
    Daemon,
    Fields,
    Json,
    Paths,
    description_and_body,
    read_from,
)
from gitthreads.agents.event import Action, Edit
from gitthreads.agents.patch import edits_in

_LINES_READ = 2000  # unless the call gives a limit


class OpenCode(Adapter):
    name = "opencode"
    title = "OpenCode"
    precedence = 1

    def seconds_unique(self, hook: str, sent: Fields) -> int:
        return super().seconds_unique(hook, sent) or 2 * (hook == "session-start")

    def actions(self, tool: str, given: Fields) -> Sequence[Action]:
        path = given.text("filePath", "path")
        match tool:
            case "read":
                return [
                    read_from(path, given.number("offset"), given.number("limit") or _LINES_READ)
                ]
            case "edit":
                old, new = given.text("oldString"), given.text("newString")
                return [Edit(path, old, new, given.flag("replaceAll"))]
            case "write":
                return [Edit(path, None, given.text("content"))]
            case "apply_patch" | "patch":
                return edits_in(given.text("patchText"))
        return super().actions(tool, given)

    shell_variable = "OPENCODE"
    session_variables = ("OPENCODE_SESSION_ID",)  # in version 1, the plugin sets it
    program_pattern = r"opencode(\.exe)?"
    daemon = Daemon(  # from version 2
        flag="--service",
        not_a_client=frozenset({"serve", "--standalone", "--server"}),
        folder_flags=(),
        command_without="opencode --standalone",
        keeps_shells_apart=True,
        serves_headless=True,
    )

    def session_of_mcp_call(self, meta: Fields) -> str:
        return meta.text("ai.opencode/sessionID")

    def id_starts_with_time(self, session: str) -> bool:
        return session.startswith("ses_")

    home_variable = "XDG_CONFIG_HOME"
    after_install = "restart OpenCode, so that it starts to use gitthreads"
    project_signs = (".opencode", "opencode.json", "opencode.jsonc")
    has_cloud = False
    allows_comments = True
    finds_root_from_subfolder = True
    hooks_script = "plugins/gitthreads.js"
    server_keys = ("mcp", "gitthreads")
    asks_to_trust_server = False

    def project_paths(self) -> Paths:
        return Paths(".opencode/opencode.json", ".opencode", ".opencode/opencode.json")

    def user_paths(self, home: str, custom: str) -> Paths:
        folder = os.path.join(custom or f"{home}/.config", "opencode")
        return Paths(f"{folder}/opencode.json", folder, f"{folder}/opencode.json")

    def server_entry(self) -> Json:
        return {"type": "local", "command": ["gitthreads", "mcp"]}

    def files(self, skills: dict[str, str], allowed: Allowed) -> dict[str, str]:
        files = dict(skills)
        description, body = description_and_body(files.pop(ROUTER_SKILL))
        files["commands/thread.md"] = f"---\ndescription: {description}\n---\n{body}"
        with open(os.path.join(os.path.dirname(__file__), "opencode.js"), encoding="utf-8") as file:
            files[self.hooks_script] = file.read()
        return files


ADAPTER = OpenCode()
