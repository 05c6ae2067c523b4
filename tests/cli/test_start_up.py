"""What the hot paths import, which is most of their time."""

import json
import sys
import time

import pytest

SCRIPT = """
import sys
from gitthreads.cli.main import main

status = main(sys.argv[1:])
print(*sys.modules, file=sys.stderr)
sys.exit(status)
"""
LIBRARIES = {"git", "ruamel", "frontmatter", "rich", "mcp", "argcomplete", "jinja2", "markdown_it"}
HEAVY = LIBRARIES | {"pathlib", "subprocess", "typing", "shutil", "psutil", "threading"}
READER = HEAVY | {"sqlite3", "ctypes"}
# The overdue check runs before every prompt, so it does without ordinary modules too.
ORDINARY = {"argparse", "ctypes", "dataclasses", "hashlib", "gitthreads.model"}
LISTING = HEAVY | {"gitthreads.model", "hashlib", "json"}
UNWANTED = {
    "hook warn": READER | ORDINARY,
    "hook prompt": HEAVY | ORDINARY,
    "hook file": READER | ORDINARY,
    "recall text": LISTING,
    "show plain": READER,
    "show KT-001": READER,
    "list": READER | LISTING,
    "search text": LISTING,
    "surface": HEAVY,
    "hook session-start": HEAVY,
    "handoff": HEAVY - {"pathlib"},
    "append tagged text": HEAVY | {"sqlite3"},
    "append KT-001 text": HEAVY | {"sqlite3"},
    "open Another": HEAVY,
}


def test_a_warm_command_imports_nothing_slow(repo, store):
    store.open("Plain", context="text")
    store.open("Tagged", tags=["api"])
    store.open("Other", format="kt")
    repo.run("add", "--what=CI", "--why=ship", "--until=file-exists:ok", "--expected-by=2h")
    repo.commit_all()
    time.sleep(2.2)  # a newer file is never cached
    event = {"prompt": "plain text", "tool_input": {"file_path": "README.md"}}
    stdin = json.dumps({"cwd": str(repo.path), "session_id": "one", **event})
    before = repo.call(sys.executable, "-c", "import sys; print(*sys.modules)").stdout.split()
    for command, unwanted in UNWANTED.items():
        repo.run(*command.replace("Another", "First").split(), stdin=stdin)
        said = repo.call(sys.executable, "-c", SCRIPT, *command.split(), stdin=stdin).stderr
        imported = set(said.split()) - set(before)
        assert "gitthreads.cli.main" in imported
        assert unwanted & imported == set(), command
    repo.git("config", "gitthreads.promptRecall", "false")
    said = repo.call(sys.executable, "-c", SCRIPT, "hook", "prompt", stdin=stdin).stderr.split()
    assert "gitthreads.agents.hooks.prompt" in said and "sqlite3" not in said


@pytest.mark.parametrize(
    "before", ["print('kept')", "import atexit; atexit.register(print, 'kept')"]
)
def test_the_quick_exit_loses_no_output_status_or_exit_handler(repo, before):
    script = f"from gitthreads.cli.main import program; {before}; raise SystemExit(program())"
    env = {"PYTHONUNBUFFERED": ""}
    result = repo.call(sys.executable, "-c", script, "show", "--no-such-flag", env=env, status=2)
    assert result.stdout == "kept\n" and result.stderr.startswith("error: ")
