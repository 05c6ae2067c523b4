"""Google's Gemini CLI."""

import json
from collections.abc import Sequence

from gitthreads.agents.adapters.base import (
    ROUTER_SKILL,
    Adapter,
    Allowed,
    Fields,
    Json,
    Paths,
    Wiring,
    description_and_body,
    read_from,
    shell_call,
)
from gitthreads.agents.event import Action, Edit, Event, Read

_SUMMARY_TAG = "<state_snapshot>"
# It quotes the words and runs this itself. It would ask about a here-document.
_ROUTE = """
The user's words went to `gitthreads route`, which printed:

!{gitthreads route -- {{args}}}

"""


class Gemini(Adapter):
    name = "gemini"
    title = "Gemini CLI"
    precedence = 3

    wiring = (
        Wiring("session-start", "SessionStart", timeout_seconds=30),
        Wiring("prompt", "BeforeAgent"),
        Wiring("before-tool", "BeforeTool", "replace|write_file|run_shell_command"),
        Wiring("stop", "AfterAgent"),
        Wiring("file", "AfterTool", "read_file|replace|write_file|run_shell_command"),
        Wiring("compress", "PreCompress", "manual"),
        Wiring("compress", "BeforeModel"),
    )
    # It puts text from SessionStart in front of a `-p` prompt, which is then no longer a /command,
    # and after /clear it drops that text.
    briefs_with_prompt = True

    def parse(self, hook: str, sent: Fields) -> Event:
        event = super().parse(hook, sent)
        # PreCompress fires before every request, so it counts only when the user asked for it.
        # Otherwise a compression shows as a new summary at the start of the next request.
        first_messages = map(ascii, sent.inside("llm_request").items("messages")[:3])
        return event._replace(
            restart="compact" if sent.text("trigger") == "manual" else event.restart,
            summary=next((text for text in first_messages if _SUMMARY_TAG in text), ""),
            takes_context=event.takes_context and event.name != "BeforeTool",
        )

    def actions(self, tool: str, given: Fields) -> Sequence[Action]:
        path = given.text("file_path", "absolute_path")
        match tool:
            case "read_file" if "offset" in given.values or "limit" in given.values:
                return [read_from(path, given.number("offset") + 1, given.number("limit"))]
            case "read_file":
                return [
                    Read(path, given.number("start_line") or 1, given.number("end_line") or None)
                ]
            case "replace":
                old, new = given.text("old_string"), given.text("new_string")
                return [Edit(path, old, new, given.flag("allow_multiple"))]
            case "write_file":
                return [Edit(path, None, given.text("content"))]
            case "run_shell_command":
                return shell_call(given.text("command"), given.text("dir_path"))
        return super().actions(tool, given)

    def denial_reply(self, event: Event, reason: str) -> Json:
        return {"decision": "deny", "reason": reason}

    shell_variable = "GEMINI_CLI"
    session_variables = ("GEMINI_SESSION_ID",)
    has_unattended_terminal = True

    home_variable = "GEMINI_CLI_HOME"
    after_install = (
        "restart Gemini CLI; if it warns of new hooks, those are its calls to gitthreads"
    )
    project_signs = (".gemini", "GEMINI.md")
    shows_message = "true"
    has_cloud = False
    allows_comments = True
    timeout_units_per_second = 1000
    start_matcher_is_pattern = False
    off_switch = ("hooksConfig.enabled", False)
    # It reads no policy from a project. One command in `tools.allowed` makes it deny all others,
    # so ours are only ever taken out of that.
    user_policy = "policies/gitthreads.toml"
    permissions_key = "tools.allowed"
    reads_skills_of = ("codex",)
    minds_two_copies = True
    hidden_skills_key = "skills.disabled"

    def project_paths(self) -> Paths:
        return Paths(".gemini/settings.json", ".gemini", ".gemini/settings.json")

    def user_paths(self, home: str, custom: str) -> Paths:
        folder = f"{custom or home}/.gemini"
        return Paths(f"{folder}/settings.json", folder, f"{folder}/settings.json")

    def hook_entry(self, wiring: Wiring, command: str) -> Json:
        return {"name": f"gitthreads-{wiring.hook}", **super().hook_entry(wiring, command)}

    def server_entry(self) -> Json:
        """A seat's name reaches the server only if its entry asks for it."""
        return {**super().server_entry(), "env": {"GITTHREADS_AUTHOR": "${GITTHREADS_AUTHOR:-}"}}

    def files(self, skills: dict[str, str], allowed: Allowed) -> dict[str, str]:
        files = dict(skills)
        description, body = description_and_body(files.pop(ROUTER_SKILL))
        prompt = _ROUTE + body.rpartition("```\n\n")[2]
        command = f"description = {json.dumps(description)}\nprompt = '''{prompt}'''\n"
        files["commands/thread.toml"] = command
        files[self.user_policy] = _policy(allowed)
        return files


def _policy(allowed: Allowed) -> str:
    # Without allowRedirection, which would let `gitthreads show ID > FILE` overwrite any file.
    commands = [f"gitthreads {name}" for name in allowed.commands]
    # A rule of the user's with a higher priority wins.
    shell, allow = {"toolName": "run_shell_command"}, {"decision": "allow", "priority": 1}
    rules = [
        {**shell, "commandPrefix": commands, **allow},
        {"mcpName": "gitthreads", "toolName": allowed.tools, **allow},
        {**shell, "commandRegex": "gitthreads .*--personal", "decision": "ask_user", "priority": 2},
    ]
    lines = ["# Lets Gemini CLI read and write threads without asking."]
    for fields in rules:
        lines += ["", "[[rule]]", *(f"{k} = {json.dumps(v)}" for k, v in fields.items())]
    return "\n".join([*lines, ""])


ADAPTER = Gemini()
