"""What the hot paths import, which is most of their time."""

import json
import sys
import time

SCRIPT = """
import sys
from gitthreads.cli.main import main

status = main(sys.argv[1:])
print(*sys.modules, file=sys.stderr)
sys.exit(status)
"""
LIBRARIES = {"git", "yaml", "frontmatter", "rich", "mcp", "argcomplete", "jinja2", "markdown_it"}
ANY = LIBRARIES | {"psutil", "chardet", "gitthreads.api"}
NO_PARSER = ANY | {"gitthreads.formats.parse"}
# Each of these would add a tenth or more to a hook that runs before every prompt or tool call.
HOOK = NO_PARSER | {"argparse", "dataclasses", "subprocess", "pathlib", "gitthreads.ledger"}
HOOK |= {"pathspec", "re2"}
UNWANTED = {
    **dict.fromkeys(("hook warn", "hook prompt", "hook file", "hook before-tool"), HOOK),
    **dict.fromkeys(("list", "search text", "recall text"), NO_PARSER),
    **dict.fromkeys(("surface", "hook session-start"), NO_PARSER),
    **dict.fromkeys(("show plain", "show KT-001", "show tagged", "handoff"), ANY),
    **dict.fromkeys(("append tagged text", "append KT-001 text", "open Another"), ANY),
}


def test_a_warm_command_imports_nothing_slow(repo, store):
    store.open("Plain", context="text")
    store.open("Tagged", tags=["api"])
    store.open("Other", format="kt")
    repo.run("add", "--what=CI", "--why=ship", "--until=file-exists:ok", "--expected-by=2h")
    store.append("plain", "No aaa", type="constraint", applies_to="src/", forbid="aaa")
    repo.commit_all()
    time.sleep(2.2)  # a newer file is never cached
    edit = {"tool_name": "Write", "tool_input": {"file_path": "README.md", "content": "aaa"}}
    event = {"prompt": "plain text", **edit}
    before = repo.call(sys.executable, "-c", "import sys; print(*sys.modules)").stdout.split()
    for command, unwanted in UNWANTED.items():
        stdin = json.dumps({"cwd": str(repo.path), "session_id": command, **event})
        repo.run(*command.replace("Another", "First").split(), stdin=stdin)
        said = repo.call(sys.executable, "-c", SCRIPT, *command.split(), stdin=stdin).stderr
        imported = set(said.split()) - set(before)
        assert "gitthreads.cli.main" in imported
        assert unwanted & imported == set(), command
