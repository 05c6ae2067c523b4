"""How to set up and run each agent, and how its model calls a tool."""

import json
import os
import platform
import shutil
import socket
import subprocess
from pathlib import Path

import pytest

from tests.real_agents.model import Call

_CPU = {"x86_64": "x64", "aarch64": "arm64"}.get(platform.machine())
_KEY = "dummy"


class Agent:
    """Its environment is `os.environ`, which the `agent` fixture has built from nothing."""

    # What its terminal shows as it starts, the keys that answer that, and what it shows next.
    first_question, first_answer, ready = "", (), ""
    editing_options = unasking_options = ()
    installed_as = ""
    can_be_sent_back = True

    def __init__(self, repo, model, unpacked):
        """`unpacked` is a folder for the program's own files, which all tests share."""
        self.repo, self.model, self.unpacked = repo, model, unpacked
        self.home = Path.home()
        self._options = []

    def install(self, *options):
        self.repo.run("install", self.installed_as or self.name, *options)

    def use_options(self, *options):
        self._options = options

    def allow_edits(self):
        self._options = self.editing_options

    def allow_everything(self):
        self._options = self.unasking_options

    def ask(self, prompt, *replies, again=False, folder="."):
        """One turn with no terminal. Returns its last request. `again` continues the last turn."""
        self.model.script(prompt, *replies)
        before = len(self.model.requests)
        result = subprocess.run(
            [self.name, *self._options, *self.headless(again), prompt],
            cwd=self.repo.path / folder,
            env={**os.environ, "PWD": str(self.repo.path / folder)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=240,
        )
        self.said = result.stdout + result.stderr
        print(self.said)
        assert result.returncode == 0
        return "".join([each for each in self.model.requests[before:] if prompt in each][-1:])

    def configure(self, name, content):
        (self.home / name).parent.mkdir(parents=True, exist_ok=True)
        (self.home / name).write_text(content if isinstance(content, str) else json.dumps(content))


class Claude(Agent):
    name = "claude"
    editing_options = ("--permission-mode", "acceptEdits")
    unasking_options = ("--allowedTools", "Bash", *editing_options)
    program = f"@anthropic-ai/claude-code-linux-{_CPU}/claude"
    first_question, first_answer = "Make auto mode your default", ("Escape",)
    ready = "? for shortcuts"

    def set_up(self):
        self.configure(
            ".claude.json",
            {
                "hasCompletedOnboarding": True,
                "customApiKeyResponses": {"approved": [_KEY]},
                "projects": {str(self.repo.path): {"hasTrustDialogAccepted": True}},
            },
        )
        # The automatic mode would ask the maker's server about each command.
        settings = {"permissions": {"defaultMode": "default"}, "enableAllProjectMcpServers": True}
        self.configure(".claude/settings.json", settings)
        return {
            "ANTHROPIC_BASE_URL": self.model.url,
            "ANTHROPIC_API_KEY": _KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            "DISABLE_ERROR_REPORTING": "1",
            "DISABLE_TELEMETRY": "1",
        }

    def headless(self, again):
        return ["--continue"] * again + ["-p"]

    def shell(self, command):
        return Call("Bash", {"command": command})

    def shell_that_asks(self, command):
        return self.shell(command)

    def read(self, path):
        return Call("Read", {"file_path": str(self.repo.path / path)})

    def create(self, path):
        return Call("Write", {"file_path": str(self.repo.path / path), "content": "new\n"})

    def replace(self, path, old, new):
        change = {"old_string": old, "new_string": new}
        return Call("Edit", {"file_path": str(self.repo.path / path), **change})

    def mcp(self, tool, **arguments):
        return Call(f"mcp__gitthreads__{tool}", arguments)

    def delegate(self, task):
        about = {"description": "Look", "subagent_type": "general-purpose"}
        return Call("Agent", {**about, "prompt": task})


class Codex(Agent):
    name = "codex"
    program = "@openai/codex/bin/codex.js"
    first_question, first_answer = "Hooks need review", ("2", "Enter")
    ready = "? for shortcuts"

    def set_up(self, daemon=False):
        self.configure(
            ".codex/config.toml",
            f"""\
model_provider = "mock"
check_for_update_on_startup = false
sandbox_mode = "workspace-write"
sandbox_workspace_write.exclude_slash_tmp = true
analytics.enabled = false
feedback.enabled = false
[features]
plugins = false
apps = false
remote_plugin = false
daemon_updates = false
daemon_auto_start = {json.dumps(daemon)}
[model_providers.mock]
name = "mock"
base_url = "{self.model.url}/v1"
env_key = "MOCK_KEY"
wire_api = "responses"
[projects."{self.repo.path}"]
trust_level = "trusted"
""",
        )
        self.configure(".profile", f"PATH={os.environ['PATH']}\n")  # it uses a login shell
        return {"MOCK_KEY": _KEY}

    def headless(self, again):
        return ["exec", "--dangerously-bypass-hook-trust"] + ["resume", "--last"] * again

    def shell(self, command, **options):
        return self._script("exec_command", {"cmd": command, **options})

    def shell_that_asks(self, command):
        return self.shell(command, sandbox_permissions="require_escalated", justification="Tidy?")

    def read(self, path):
        return self.shell(f"cat {path}")

    def create(self, path):
        patch = f"*** Begin Patch\n*** Add File: {path}\n+new\n*** End Patch"
        return self._script("apply_patch", patch)

    def replace(self, path, old, new):
        patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{new}\n*** End Patch"
        return self._script("apply_patch", patch)

    def mcp(self, tool, **arguments):
        return self._script(f"mcp__gitthreads__{tool}", arguments)

    def delegate(self, task):
        arguments = {"task_name": "look", "message": task, "fork_turns": "none"}
        return Call("spawn_agent", arguments, "collaboration")

    def _script(self, tool, argument):
        return Call("exec", f"text(await tools.{tool}({json.dumps(argument)}))")


class Gemini(Agent):
    name = "gemini"
    editing_options = ("--approval-mode", "auto_edit")
    unasking_options = ("--approval-mode", "yolo")
    program = ".bin/gemini"
    ready = "Type your message"

    def set_up(self):
        self.configure(
            ".gemini/settings.json",
            {
                "security": {"auth": {"selectedType": "gemini-api-key"}},
                "privacy": {"usageStatisticsEnabled": False},
                "telemetry": {"enabled": False},
                "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
                "model": {"name": "gemini-2.5-pro"},
            },
        )
        return {
            "GEMINI_API_KEY": _KEY,
            "GOOGLE_GEMINI_BASE_URL": self.model.url,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
        }

    def headless(self, again):
        policies = self.repo.path / ".gemini/policies"
        if policies.is_dir():  # as `install` says to do
            shutil.copytree(policies, self.home / ".gemini/policies", dirs_exist_ok=True)
        return ["--resume", "latest"] * again + ["-p"]

    def shell(self, command):
        return Call("run_shell_command", {"command": command})

    def read(self, path):
        return Call("read_file", {"file_path": path})

    def create(self, path):
        return Call("write_file", {"file_path": path, "content": "new\n"})

    def replace(self, path, old, new):
        change = {"old_string": old, "new_string": new, "instruction": "Change it"}
        return Call("replace", {"file_path": path, **change})

    def mcp(self, tool, **arguments):
        return Call(f"mcp_gitthreads_{tool}", arguments)


class OpenCode(Agent):
    name = "opencode"
    program = f"opencode-linux-{_CPU}/bin/opencode"
    ready = "Ask anything"
    can_be_sent_back = False

    def set_up(self):
        provider = {
            "npm": "@ai-sdk/anthropic",
            "options": {"baseURL": f"{self.model.url}/v1", "apiKey": _KEY},
            "models": {"mock": {}},
        }
        self.configure(
            ".config/opencode/opencode.json",
            {"provider": {"mock": provider}, "model": "mock/mock", "share": "disabled"},
        )
        off = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
        # It would fetch the types for plugins from npm at each start.
        return {f"OPENCODE_DISABLE_{each}": "1" for each in off} | {"npm_config_offline": "true"}

    def headless(self, again):
        return ["run"] + ["--continue"] * again

    def shell(self, command):
        return Call("bash", {"command": command, "description": "Run"})

    def read(self, path):
        return Call("read", {"filePath": str(self.repo.path / path)})

    def create(self, path):
        return Call("write", {"filePath": str(self.repo.path / path), "content": "new\n"})

    def replace(self, path, old, new):
        change = {"oldString": old, "newString": new}
        return Call("edit", {"filePath": str(self.repo.path / path), **change})

    def mcp(self, tool, **arguments):
        return Call(f"gitthreads_{tool}", arguments)

    def delegate(self, task):
        return Call("task", {"subagent_type": "general", "description": "Look", "prompt": task})


class OpenCode2(OpenCode):
    program = f"@opencode/cli-linux-{_CPU}/bin/opencode"
    can_be_sent_back = True
    ready = "Build · mock"  # until it has its model, it drops Enter

    def set_up(self):
        with socket.create_server(("127.0.0.1", 0)) as free:  # or all tests would share one port
            self.configure(".config/opencode/service.json", {"port": free.getsockname()[1]})
        return super().set_up()

    def shell(self, command):
        return Call("shell", {"command": command})

    def read(self, path):
        return Call("read", {"path": path})

    def create(self, path):
        return Call("write", {"path": path, "content": "new\n"})

    def replace(self, path, old, new):
        return Call("edit", {"path": path, "oldString": old, "newString": new})

    def mcp(self, tool, **arguments):
        return Call("execute", {"code": f"return tools.gitthreads.{tool}({json.dumps(arguments)})"})

    def delegate(self, task):
        return Call("subagent", {"agent": "general", "description": "Look", "prompt": task})


class Copilot(Agent):
    name = "copilot"
    editing_options = ("--allow-tool=write",)
    unasking_options = ("--allow-all-tools",)
    program = f"@github/copilot-linux-{_CPU}/copilot"
    ready = "? help"

    def set_up(self):
        self.configure(".copilot/config.json", {"trustedFolders": [str(self.repo.path)]})
        return {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_PKG_CACHE_HOME": str(self.unpacked),
            "COPILOT_PROVIDER_TYPE": "anthropic",
            "COPILOT_PROVIDER_BASE_URL": self.model.url,
            "COPILOT_PROVIDER_API_KEY": _KEY,
            "COPILOT_MODEL": "claude-sonnet-4.5",
        }

    def headless(self, again):
        allowed = ["--allow-tool=shell(gitthreads:*)", "--allow-tool=gitthreads(append_entry)"]
        return allowed + ["--continue"] * again + ["-p"]

    def shell(self, command):
        return Call("bash", {"command": command, "description": "Run"})

    def shell_that_asks(self, command):
        return self.shell(command)

    def read(self, path):
        return Call("view", {"path": str(self.repo.path / path)})

    def create(self, path):
        return Call("create", {"path": str(self.repo.path / path), "file_text": "new\n"})

    def replace(self, path, old, new):
        return Call("edit", {"path": str(self.repo.path / path), "old_str": old, "new_str": new})

    def mcp(self, tool, **arguments):
        return Call(f"gitthreads-{tool}", arguments)

    def delegate(self, task):
        about = {"description": "Look", "name": "look", "agent_type": "general-purpose"}
        return Call("task", {**about, "prompt": task})


class CopilotWithClaudesFiles(Copilot):
    installed_as = "claude"


def each(*names):
    return pytest.mark.parametrize("agent", names, indirect=True)


COPILOTS = ("copilot", "copilot-as-claude")
AGENTS = {agent.name: agent for agent in (Claude, Codex, Copilot, Gemini, OpenCode)}
AGENTS |= {"opencode2": OpenCode2, "copilot-as-claude": CopilotWithClaudesFiles}
