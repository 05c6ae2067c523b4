"""What an adapter can say about its agent. The defaults are what most agents do."""

import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from gitthreads.agents.event import Action, Edit, Event, Read, Shell
from gitthreads.agents.patch import edits_in, is_patch

Json = dict[str, object]

ROUTER_SKILL = "skills/thread/SKILL.md"
# Names that users' settings have, and the hook that each is a part or the whole of.
OTHER_HOOK_NAMES = {"warn": "prompt", "gate-pr": "before-tool"}
# What an agent may run without asking. Not all can leave out a flag, so a command is here only
# if none of its flags runs or approves a command, or writes elsewhere. That rules out `add`
# (--predicate) and `handoff` (--check).
ALLOWED_COMMANDS = (
    *("list", "show", "status", "search", "recall", "why", "log", "surface", "suggest-close"),
    *("open", "append", "retire", "resume", "edit", "close", "reopen", "snooze", "route"),
    *("rules", "lint"),
)
WATCH_COMMANDS = ("inbox", "ack", "roster")
# These ask all the same, in an agent that has rules for it.
ASKING_FLAGS = ("--commit", "--allow-secret", "--personal")
ALLOWED_TOOLS = (
    *("list_threads", "read_thread", "search_threads", "recall", "why", "read_log"),
    "get_handoff",
    *(
        "open_thread",
        "append_entry",
        "retire_entries",
        "edit_thread",
        "close_thread",
        "reopen_thread",
    ),
)
REVIEW_TOOLS = ("read_ledger",)


class Fields:
    """A JSON object from an agent. A value of the wrong type counts as missing."""

    def __init__(self, values: object) -> None:
        self.values: Mapping[str, object] = values if isinstance(values, dict) else {}

    def text(self, *keys: str) -> str:
        """The first of these that has any."""
        found = map(self.values.get, keys)
        return next((value for value in found if value and isinstance(value, str)), "")

    def number(self, key: str) -> int:
        value = self.values.get(key)
        return value if type(value) is int and value > 0 else 0

    def flag(self, key: str) -> bool:
        return bool(self.values.get(key))

    def items(self, key: str) -> list[object]:
        value = self.values.get(key)
        return value if isinstance(value, list) else []

    def inside(self, key: str) -> "Fields":
        return Fields(self.values.get(key))


class Wiring(NamedTuple):
    """One of our hooks, the agent's name for the event that calls it, and that event's matcher."""

    hook: str
    event: str
    matcher: str | None = None
    timeout_seconds: int = 10


class Paths(NamedTuple):
    """`folder` takes the skills and other copied files, and `server` the MCP entry.

    The first of `instructions` gets our AGENTS.md block, and so does any other that has text.
    """

    settings: str = ""
    folder: str = ""
    server: str = ""
    instructions: tuple[str, ...] = ()


class Allowed(NamedTuple):
    """Our commands and MCP tools that the agent may run without asking."""

    commands: tuple[str, ...]
    tools: tuple[str, ...]


class Daemon(NamedTuple):
    """One process that runs all of an agent's sessions, with the environment of the first."""

    # The words that mark its command line, and those of a process that is not its client.
    flag: str
    not_a_client: frozenset[str]
    # How a client is given its folder, and how to start the agent without the daemon.
    folder_flags: tuple[str, ...]
    command_without: str
    # Whether each session's shell has its own client's environment all the same.
    keeps_shells_apart: bool = False
    # Whether a run with no terminal is its client too.
    serves_headless: bool = False


class Adapter:
    name: str
    title: str
    # Where the signs of several agents show, the highest counts. An agent that another started
    # has the variables of both, so those that usually do the starting are low.
    precedence = 2

    # Events and replies

    wiring: tuple[Wiring, ...] = ()
    # Whether the briefing must wait for the first prompt.
    briefs_with_prompt = False
    # Whether a conversation can begin, or go on after a compaction, with no call of session-start.
    may_miss_briefing = False
    # The hooks whose reply cannot carry text. What they have to say waits for the next tool's.
    deaf_hooks: tuple[str, ...] = ()

    @property
    def has_hooks(self) -> bool:
        return bool(self.wiring or self.hooks_script)

    def is_ignored(self, hook: str, sent: Fields) -> bool:
        return False

    def seconds_unique(self, hook: str, sent: Fields) -> int:
        """For how long the same input again can only be this event, from a second file."""
        turn = "" if sent.flag("tool_name") else sent.text("prompt_id", "turn_id", "generation_id")
        if turn or sent.text("tool_use_id", "timestamp"):
            return 30
        return 2 if hook in ("session-start", "subagent") and sent.text("transcript_path") else 0

    def parse(self, hook: str, sent: Fields) -> Event:
        usual_name = next((wiring.event for wiring in self.wiring if wiring.hook == hook), "")
        source, folder = sent.text("source"), sent.text("cwd")
        actions = self.actions(sent.text("tool_name"), sent.inside("tool_input"))
        shell = next((action for action in actions if isinstance(action, Shell)), None)
        base = os.path.join(folder, shell.folder) if shell and shell.folder else folder
        on_files = [
            action._replace(path=os.path.join(base, action.path))
            for action in actions
            if not isinstance(action, Shell) and action.path and "\0" not in base + action.path
        ]
        return Event(
            name=sent.text("hook_event_name")[:40] or usual_name,
            folder=folder,
            session=sent.text("session_id", "sessionId", "conversation_id", "transcript_path"),
            subagent=sent.text("agent_id"),
            prompt=sent.text("prompt"),
            reads=tuple(action for action in on_files if isinstance(action, Read)),
            edits=tuple(action for action in on_files if isinstance(action, Edit)),
            shell=shell and Shell(shell.command, base),
            restart="compact" if source == "compact" else "clear" if source == "clear" else "",
            takes_context=hook != "stop",
            can_continue=not sent.flag("stop_hook_active"),
        )

    def actions(self, tool: str, given: Fields) -> Sequence[Action]:
        """What a tool call does, with paths as they were sent. Here, a guess for any tool."""
        if command := given.text("command"):
            return shell_call(command, given.text("workdir"))
        return [Read(given.text("file_path", "path"))]

    def context_reply(self, event: Event, text: str) -> Json:
        return {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": text}}

    def denial_reply(self, event: Event, reason: str) -> Json:
        verdict = {"permissionDecision": "deny", "permissionDecisionReason": reason}
        return {"hookSpecificOutput": {"hookEventName": event.name, **verdict}}

    def notice_reply(self, event: Event, text: str) -> Json:
        """The user is told, and the model too where that is possible."""
        for_model = self.context_reply(event, text) if event.takes_context else {}
        return {"systemMessage": text, **for_model}

    def continue_reply(self, event: Event, reason: str) -> Json:
        """At the end of a turn, this sends the agent back to work."""
        return {"decision": "block", "reason": reason}

    # Its processes

    # Variables in its shell: one that is always set, and those that name the conversation.
    shell_variable = ""
    session_variables: tuple[str, ...] = ()
    # A pattern for its program's name in tmux, if that is not just `name`.
    program_pattern = ""
    # The name of the first process in its sandbox.
    sandbox_process = ""
    # Whether it runs commands on a terminal at which nobody answers.
    has_unattended_terminal = False
    daemon: Daemon | None = None

    def session_of_mcp_call(self, meta: Fields) -> str:
        return ""

    def id_starts_with_time(self, session: str) -> bool:
        """Whether this is one of its ids, and of a kind that differs only towards the end."""
        return False

    # Installing

    # The variable that moves the user's own files.
    home_variable = ""
    # Files and folders of a repository that show that it is used there.
    project_signs: tuple[str, ...] = ()
    # What the user must do before new hooks run, and after their own have moved in the file.
    after_install = ""
    after_hooks_move = ""
    allows_comments = False
    timeout_units_per_second = 1
    finds_root_from_subfolder = False
    # Whether its hooks come in groups that share a matcher. If not, their file has a `version`.
    groups_hooks = True
    # A shell test that it is the one that runs its hook, and will show the user a `systemMessage`.
    shows_message = ""
    # Whether it complains of a skill or command that both the user and the project have.
    minds_two_copies = False
    # Whether the matcher of a session's start is a pattern, and not one whole word.
    start_matcher_is_pattern = True
    # Further files of a project that may hold hooks.
    local_settings: tuple[str, ...] = ()
    # The setting that turns all hooks off, and the value that does.
    off_switch: tuple[str, bool] | None = None
    # Among `files`: one that calls the hooks in place of `wiring`, and one that holds the user's
    # permissions in place of the settings.
    hooks_script = ""
    user_policy = ""
    # The list in its settings that allows a command or an MCP tool, and how that names each.
    permissions_key = ""
    command_rule = ""
    tool_rule = ""
    # If it asks, and no file of ours can change that: what the user can do.
    allow_option = ""
    # The list of what asks even if it is allowed, and how that names a flag of ours.
    asking_key = ""
    flag_rule = ""
    # Other agents whose skills it reads too, and the list in its settings that hides one.
    reads_skills_of: tuple[str, ...] = ()
    hidden_skills_key = ""
    # Where the MCP server's entry goes, and the agent's own command for adding it.
    server_keys = ("mcpServers", "gitthreads")
    add_server_command = ""
    asks_to_trust_server = True
    # What installs a requirement in its cloud. That goes in `cloud_file`, or in the hook of a
    # session's start behind the shell test `in_cloud`, or else the user puts it in a setup script.
    has_cloud = True
    cloud_command = "pipx install {}"
    cloud_file = ""
    in_cloud = ""
    after_cloud = ""

    def project_paths(self) -> Paths:
        """Relative to the repository's root."""
        raise NotImplementedError

    def user_paths(self, home: str, custom: str) -> Paths:
        """`custom` is the value of `home_variable`, or empty."""
        raise NotImplementedError

    def hook_entry(self, wiring: Wiring, command: str) -> Json:
        timeout = wiring.timeout_seconds * self.timeout_units_per_second
        return {"type": "command", "command": command, "timeout": timeout}

    def server_entry(self) -> Json:
        return {"command": "gitthreads", "args": ["mcp"]}

    def files(self, skills: dict[str, str], allowed: Allowed) -> dict[str, str]:
        """The text of each file to copy in, by its path under `Paths.folder`."""
        return skills

    def cloud_text(self, command: str) -> str:
        """The whole of `cloud_file`."""
        raise NotImplementedError

    def plugins(self, settings: Fields) -> dict[str, bool]:
        """Each name under which the settings turn our plugin on or off."""
        return {}


def shell_call(command: str, folder: str = "") -> list[Action]:
    """Some models apply a patch through the shell."""
    return [Shell(command, folder), *(edits_in(command) if is_patch(command) else ())]


def read_from(path: str, first: int, count: int) -> Read:
    """0 stands for a number that was not given."""
    first = first or 1
    return Read(path, first, first + count - 1 if count else None)


def description_and_body(skill: str) -> tuple[str, str]:
    _, front_matter, body = skill.split("---\n", 2)
    return front_matter.partition("description: ")[2].partition("\n")[0], body
