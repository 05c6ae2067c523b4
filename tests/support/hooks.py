"""What a hook tells an agent."""

import json


def hook(repo, name, session="one", **event):
    sent = json.dumps({"cwd": str(repo.path), "session_id": session, **event})
    said = repo.run("hook", name, stdin=sent).stdout
    return json.loads(said)["hookSpecificOutput"]["additionalContext"] if said else ""
