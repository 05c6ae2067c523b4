import json
import sys
import time

import pytest

from gitthreads.text import DATA_LABEL
from tests.support.repo import Repo
from tests.support.rules import Session

SOURCE = "".join(f"limit_{number} = compute({number})\n" for number in range(1, 21))


@pytest.fixture
def cited(repo, store, built_once):
    def build():
        repo.write("src/a.py", SOURCE)
        repo.write("src/b.py", "unrelated = True\n")
        store.open("Limits")
        store.append("limits", "Keep the limits", type="decision", files=["src/a.py:3-5"])
        repo.commit_all()

    built_once("file cited", build, repo.path)
    return repo


def told(repo, tool_input, env=None, **fields):
    if isinstance(tool_input, str):
        tool_input = {"file_path": tool_input}
    event = {"cwd": str(repo.path), "tool_input": tool_input, **fields}
    result = repo.run("hook", "file", stdin=json.dumps(event), env=env)
    assert result.stderr == ""
    return result.stdout and json.loads(result.stdout)["hookSpecificOutput"]["additionalContext"]


def git_that(repo, script):
    repo.write("../bin/git", f"#!/bin/sh\n{script}\n").chmod(0o755)
    return {"PATH": f"{repo.path.parent / 'bin'}:/usr/bin:/bin"}


@pytest.mark.parametrize(
    "tool_input",
    [
        {"file_path": "src/a.py"},
        {"command": "*** Begin Patch\n*** Add File: n/c.py\n+x\n*** Update File: src/a.py\n"},
        {"command": "cd src && sed -n '1,9p' a.py | head"},
        {"command": ["bash", "-lc", "nl -ba 'src/a.py'"]},
        {"command": "ls\ncat a.py", "workdir": "src"},
    ],
)
def test_each_agents_shape(cited, tool_input):
    label, note = told(cited, tool_input, turn_id="1").split("\n")
    assert label == DATA_LABEL
    assert note.startswith("- decision on src/a.py:3-5 (limits entry 1, ")
    assert note.endswith(", current): Keep the limits")


@pytest.mark.parametrize(
    "tool_input",
    [
        "src/b.py",
        "/etc/hostname",
        "a\0b",
        None,
        [],
        {"file_path": 3},
        {"command": "git add src/a.py; cat '"},
    ],
)
def test_otherwise_it_is_silent(cited, tool_input):
    assert told(cited, tool_input) == ""


def test_once_for_each_file_in_a_conversation(cited):
    assert told(cited, "src/a.py", session_id="1", hook_event_name="BeforeTool") == ""
    assert told(cited, str(cited.path / "src/a.py"), session_id="1")
    assert told(Repo(cited.path / "src"), "a.py", session_id="1") == ""
    assert told(cited, "src/a.py", session_id="1", agent_id="sub")
    cited.run("hook", "session-start", stdin='{"session_id": "1", "source": "compact"}')
    assert told(cited, "src/a.py", session_id="1")


def test_a_folders_note_comes_with_its_first_file_only(cited, store):
    store.append("limits", "No imports here", type="constraint", files=["src"])
    store.append("limits", "Tidied src/ today")
    assert told(cited, "src/b.py", session_id="1").endswith("): No imports here")
    assert "No imports" not in told(cited, "src/a.py", session_id="1")


def test_the_constraint_comes_first_and_whole_within_800_characters(cited, store, stores_secrets):
    rule = "Never " + "reorder these " * 20 + "ghp_" + "aB3dE6gH9" * 4 + " at all."
    store.append("limits", rule, type="constraint", files=["src/a.py"])
    for number in range(9):
        store.append(
            "limits", f"Choice {number} " + "word " * 200, type="decision", files="src/a.py"
        )
    text = told(cited, "src/a.py")
    assert len(text) <= 800 and text.split("\n")[1].endswith("at all.") and "aB3dE" not in text
    assert "Choice 8" in text and text.endswith("More: `gitthreads why src/a.py`")


def test_a_rename_is_followed_and_a_change_is_said(cited, store):
    store.append("limits", "Mind a.py:9")
    cited.commit_all()
    assert told(cited, "src/b.py") == ""
    cited.git("mv", "src/a.py", "src/c.py")
    cited.write("src/c.py", SOURCE.replace("limit_4", "other"))
    text = told(cited, "src/c.py")
    assert "you are changing this): Keep the limits" in text and "current): Mind a.py:9" in text


def test_a_file_in_another_worktree(cited, tmp_path):
    other = cited.worktree(tmp_path / "other", "topic")
    assert "Keep the limits" in told(cited, str(other.path / "src/a.py"))


def test_slow_history_gives_the_note_without_its_state(cited, store):
    store.append("limits", "Mind src/b.py:1")
    cited.commit_all()
    text = told(cited, "src/b.py", env=git_that(cited, "exec sleep 600"))
    assert text.endswith(f"{store.get('limits').updated}): Mind src/b.py:1")


def test_with_nothing_to_say_it_starts_no_process_and_loads_no_model(cited, store):
    store.append("limits", "Mind a.py, and Node.js")
    time.sleep(2.2)  # a newer thread is never cached
    told(cited, "src/b.py")
    cited.write("src/b.py", "edited = True\n")
    cited.commit_all()
    script = (
        "import sys; from gitthreads.cli.main import main\n"
        "main(['hook', 'file']); print(*sys.modules)"
    )
    event = json.dumps({"tool_input": {"file_path": "src/b.py"}})
    loaded = set(cited.call(sys.executable, "-c", script, stdin=event).stdout.split())
    assert "gitthreads.citations.lookup" in loaded
    assert not loaded & {"dataclasses", "gitthreads.model", "subprocess"}


def test_the_lines_at_hand_come_first_and_each_note_is_remembered_by_itself(cited, store):
    for line in range(10, 16):
        store.append("limits", f"About {line}", type="decision", files=[f"src/a.py:{line}"])
    session = Session(cited)
    old = "".join(SOURCE.splitlines(keepends=True)[2:5])
    cited.write("src/a.py", SOURCE.replace(old, ""))
    edit = {"file_path": "src/a.py", "old_string": old, "new_string": ""}
    first = session.told("file", tool_name="Edit", tool_input=edit)
    assert first.splitlines()[1].endswith("Keep the limits")
    assert "About 10" not in first
    assert not session.read("src/a.py")
    assert session.read("src/a.py", offset=7, limit=1).endswith("About 10")
    assert not session.read("src/a.py", offset=7, limit=1)
    store.append("limits", "Written since", type="decision", files=["src/a.py"])
    assert session.read("src/a.py").endswith("Written since")
