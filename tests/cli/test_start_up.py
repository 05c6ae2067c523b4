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
HEAVY = {"git", "ruamel", "frontmatter", "rich", "mcp", "argcomplete", "pathlib"}
READER = HEAVY | {"sqlite3"}
# The overdue check runs before every prompt, so it does without ordinary modules too.
ORDINARY = {"argparse", "dataclasses", "hashlib", "subprocess", "typing", "gitthreads.model"}
UNWANTED = {
    "hook warn": READER | ORDINARY,
    "hook prompt": HEAVY | ORDINARY,
    "recall text": HEAVY,
    "show plain": READER,
    "show KT-001": READER,
    "list": READER,
    "search text": HEAVY,
    "surface": HEAVY,
    "hook session-start": HEAVY,
    "handoff": HEAVY - {"pathlib"},
    "append tagged text": HEAVY | {"sqlite3"},
    "append KT-001 text": HEAVY | {"sqlite3"},
}


def test_a_warm_command_imports_nothing_slow(repo, store):
    store.open("Plain", context="text")
    store.open("Tagged", tags=["api"])
    store.open("Other", format="kt")
    repo.run("add", "--what=CI", "--why=ship", "--until=file-exists:ok", "--expected-by=2h")
    repo.commit_all()
    time.sleep(2.2)  # a newer file is never cached
    stdin = json.dumps({"cwd": str(repo.path), "session_id": "one", "prompt": "plain text"})
    before = repo.call(sys.executable, "-c", "import sys; print(*sys.modules)").stdout.split()
    for command, unwanted in UNWANTED.items():
        repo.run(*command.split(), stdin=stdin)
        said = repo.call(sys.executable, "-c", SCRIPT, *command.split(), stdin=stdin).stderr
        imported = set(said.split()) - set(before)
        assert "gitthreads.cli.main" in imported
        assert unwanted & imported == set(), command
