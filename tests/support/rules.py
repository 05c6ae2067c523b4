"""Recording a rule, and calling the hooks that enforce it as Claude Code does."""

import json


def add_rule(store, text, **terms):
    """Its entry's number."""
    if not store.list(status="all"):
        store.open("Style")
    return store.append("style", text, **{"type": "constraint", **terms}).entry_count


class Session:
    def __init__(self, repo, name="one"):
        self.repo, self.name = repo, name

    def send(self, hook, **fields):
        event = {"cwd": str(self.repo.path), "session_id": self.name, **fields}
        result = self.repo.run("hook", hook, stdin=json.dumps(event))
        assert result.stderr == ""
        return json.loads(result.stdout or "{}")

    def told(self, hook, **fields):
        return self.send(hook, **fields).get("hookSpecificOutput", {}).get("additionalContext", "")

    def denial(self, tool, **given):
        """The reason, or nothing if the tool may run."""
        reply = self.send("before-tool", tool_name=tool, tool_input=given)
        assert "systemMessage" not in reply
        return reply.get("hookSpecificOutput", {}).get("permissionDecisionReason", "")

    def edit(self, path, old, new):
        return self.denial("Edit", file_path=path, old_string=old, new_string=new)

    def write(self, path, content):
        return self.denial("Write", file_path=path, content=content)

    def shell(self, command):
        return self.denial("Bash", command=command)

    def read(self, path, **lines):
        return self.told("file", tool_name="Read", tool_input={"file_path": path, **lines})

    def start(self):
        return self.told("session-start")

    def stop(self, **fields):
        reply = self.send("stop", **fields)
        assert "systemMessage" not in reply
        return reply.get("reason", "")
