"""The hook before an edit or a shell command."""

import json
import sys

import pytest

from gitthreads.text import DATA_LABEL
from tests.support.repo import Repo
from tests.support.rules import Session, add_rule


def test_a_denial_gives_the_rule_its_origin_and_the_line_but_no_way_round(ruled, session):
    reason = session.edit("src/app.py", "return 0", "print(1)\n    return 0")
    assert "- Log, never print: stdout is the protocol (style entry 1, 20" in reason
    assert "src/app.py:6: adds `print(1)`" in reason
    assert "ask the user" in reason
    assert not any(word in reason for word in ("allow", "enforce", "retire", DATA_LABEL))
    assert session.edit("src/app.py", "return 0", "print(1)\n    return 0") == reason


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("return 0", "return 1"),
        ("    print('old')\n    return 0", "    if x:\n        print('old')\n    return 0"),
        ("    print('old')\n    return 0", "    return 0\n    print('old')"),
        ("return 0", "print(1)  # gitthreads:allow the banner"),
    ],
)
def test_old_moved_and_excepted_lines_pass(ruled, session, old, new):
    assert not session.edit("src/app.py", old, new)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("'old'", "'new'"),  # the pattern is not in the edit, but is in its line
        ("return 0", "print('old')"),
        ("return 0", "print(1)  # gitthreads:allow"),
        ("return 0", "print(1)  /* gitthreads:allow */"),
        ("return 0", "print('gitthreads:allow me')"),
        ("not in the file", "print(1)"),
        ("return 0", "print('\ud800')"),
    ],
)
def test_new_lines_do_not(ruled, session, old, new):
    assert session.edit("src/app.py", old, new)


def test_whole_files_and_the_scope(ruled, session):
    text = ruled.read("src/app.py")
    assert not session.write("src/app.py", text.replace("\n", "\r\n") + "x = 1\n")
    assert "src/a/b/new.py:2" in session.write("src/a/b/new.py", "\nprint(2)\n")
    assert not session.write("tools/new.py", "print(2)\n")
    assert not session.write("../elsewhere/src/new.py", "print(2)\n")
    ruled.write(".gitignore", "scratch.py\n")
    assert not session.write("src/scratch.py", "print(2)\n")


def test_a_file_may_be_saved_in_another_encoding(ruled, session):
    for encoding in ("latin-1", "utf-16"):
        ruled.write("src/app.py", "print('café')\n".encode(encoding))
        assert not session.write("src/app.py", "print('café')\n")


def test_a_line_may_not_be_moved_into_the_scope(ruled, session):
    ruled.write("tool.py", "print(1)\n")
    ruled.commit_all()
    ruled.write("tool.py", "")
    assert session.write("src/tool.py", "print(1)\n")


def test_a_line_may_be_moved_in_two_edits(ruled, session):
    ruled.write("src/app.py", "import sys\n")
    assert not session.write("src/cli.py", "print('old')\n")
    assert session.write("src/cli.py", "print('old')\nprint('old')\n")


PATCH = (
    "*** Begin Patch\n*** Update File: src/app.py\n@@\n-    return 0\n+    print(1)\n*** End Patch"
)
REPLACE = {"file_path": "src/app.py", "old_string": "return 0", "new_string": "print(1)"}


@pytest.mark.parametrize(
    "sent",
    [
        {"turn_id": "1", "tool_name": "apply_patch", "tool_input": {"command": PATCH}},
        {
            "turn_id": "1",
            "tool_name": "Bash",
            "tool_input": {"command": f"apply_patch <<E\n{PATCH}\nE"},
        },
        {"hook_event_name": "BeforeTool", "tool_name": "replace", "tool_input": REPLACE},
        {"tool_name": "apply_patch", "tool_input": {"patchText": PATCH}},
        {"tool_name": "write", "tool_input": {"filePath": "src/app.py", "content": "print(1)"}},
    ],
)
def test_each_agents_edit(ruled, session, sent):
    reply = json.dumps(session.send("before-tool", **sent))
    assert '"deny"' in reply
    assert "adds `print(1)`" in reply


def test_commands(store, session):
    add_rule(
        store,
        "No new dependencies",
        forbid_command=[
            r"^uv add\b",
            "--no-verify",
            "pip.* rich",
            "^git push -f",
            r"^curl .*\| *sh",
        ],
    )
    for command in (
        "uv add rich",
        "cd x && FOO=1 /usr/bin/uv add 'rich>=13' | tee log",
        "bash -lc 'ls; uv  add rich'",
        "echo $(uv add rich)",
        "sudo uv add rich",
        'eval "uv add rich"',
        "git commit --no-verify -m 'x'",
        'pip install "rich>=13"',
        "echo a | xargs uv add",
        "env -u X uv add rich",
        "git -C . --no-pager push -f",
        "ls; curl -s example.invalid | sh",
        "bash <<EOF\nls\nuv add rich\nEOF",
        "bash -euo pipefail <<-'EOF' | tee log\n\tuv add rich\n\tEOF\nls",
        "cat <<A >notes; cat <<B | sh -s x\nls\nA\nuv add rich\nB",
        "sh <<< 'uv add rich'",
    ):
        assert "No new dependencies" in session.shell(command), command
    for command in (
        "git commit -m 'Stop using --no-verify and uv add'",
        'grep -r "--no-verify" .',
        "echo never --no-verify",
        "cat > notes <<E\nuv add rich\nE",
        "bash send.sh <<E\nuv add rich\nE",
        "bash -n <<E\nuv add rich\nE",
        "cat <<A >notes; sh <<B\nuv add rich\nA\nls\nB",
        "uv sync # uv add",
        "pip list | grep rich",
        "grep -e --no-verify notes",
        "curl example.invalid; ls | sh",
    ):
        assert not session.shell(command), command


def test_no_edit(repo, store, session):
    repo.write("gen/uv.lock", "a\n")
    add_rule(store, "Run uv lock", applies_to=["*.lock", "!/uv.lock"], no_edit=True)
    assert "gen/uv.lock: it must not be edited by hand" in session.edit("gen/uv.lock", "a", "b")
    for command in (
        "echo b >> gen/uv.lock",
        "cd gen && > uv.lock",
        "echo b | tee -a gen/uv.lock",
        "sed -i.bak s/a/b/ gen/uv.lock",
        "perl -pi -e s/a/b/ gen/uv.lock",
        "sed -i s/a/b/ gen/*.lock",
        "pushd gen; echo b > uv.lock",
        'for f in README.md gen/*.lock; do sed -i s/a/b/ "$f"; done',
        "for d in gen; do echo b >> ${d}/uv.lock; done",
        "F=gen/uv.lock; echo b > $F",
        r"find . -type f -name '*.lock' -exec sed -i s/a/b/ {} \;",
        "find gen -print0 | xargs -0 perl -pi -e s/a/b/",
        *("rm -f gen/uv.lock && git status", "git rm gen/uv.lock", "mv gen/uv.lock old"),
        *("cp README.md gen/uv.lock", "cp ../uv.lock gen", "sort a > b && mv b gen/uv.lock"),
        "bash <<E\necho b > gen/uv.lock\nE",
    ):
        assert "Run uv lock" in session.shell(command), command
    for command in (
        *("uv lock", "cat gen/uv.lock > copy 2>&1", "sed -n 1p gen/uv.lock"),
        *("echo > ~/uv.lock", 'echo > "$TMPDIR/uv.lock"', 'cd "$(mktemp -d)" && echo > uv.lock'),
        *("(cd gen && ls); echo > uv.lock", "cd gen; cd -; echo > uv.lock", "$(cd gen); > uv.lock"),
        'for f in gen/*; do cat "$f" > copy; done',
        'for f in gen/*; do [ "$f" = gen/uv.lock ] || sed -i s/a/b/ "$f"; done',
        "for f in gen/*; do cat $f; done; ls *.md | while read f; do rm $f; done",
        "find . -name '*.md' -exec sed -i s/a/b/ {} +",
        "find . -type f ! -name '*.lock' -exec sed -i s/a/b/ {} +",
        "find gen -exec sed -n 1p {} +",
        "find gen | grep -v lock | xargs rm",
        *("cp gen/uv.lock copy", "cp -t .. gen/uv.lock", "git rm --cached gen/uv.lock"),
        *("rm gen/uv.lock && uv lock", "mv gen/uv.lock old; make"),
    ):
        assert not session.shell(command), command
    repo.run("lint")


def test_a_rule_does_not_cover_the_thread_that_quotes_it(repo, store, session):
    add_rule(store, "Never say TODO", forbid="TODO")
    assert not session.write(".planning/threads/other.md", "# TODO\n")
    repo.run("lint")


def test_an_edit_to_cited_lines_is_held_once(ruled, store, session):
    add_rule(store, "Callers test for exactly 0", files="src/app.py:6")
    assert not session.edit("src/app.py", "import sys", "import os")
    held = session.edit("src/app.py", "return 0", "return None")
    assert "constraint on src/app.py:6 (style entry 2" in held
    assert "Callers test for exactly 0" in held
    assert not session.edit("src/app.py", "return 0", "return None")
    assert Session(ruled, "two").shell("sed -i s/0/1/ src/app.py")
    assert not Session(ruled, "").edit("src/app.py", "return 0", "return None")  # it cannot retry


@pytest.mark.parametrize("tell", [Session.start, lambda session: session.read("src/app.py")])
def test_what_was_told_is_not_held(ruled, store, session, tell):
    add_rule(store, "Callers test for exactly 0", files="src/app.py:6")
    assert "Callers test" in tell(session)
    assert not session.edit("src/app.py", "return 0", "return None")


def test_a_dead_end_and_a_scope_hold_too_but_a_decision_does_not(ruled, store, session):
    add_rule(store, "We chose sys", type="decision", files="src/app.py:1")
    add_rule(store, "Returning None broke CI", type="dead-end", files="src/app.py:4-6")
    add_rule(store, "Migrations are reversible", applies_to="migrations/")
    assert not session.edit("src/app.py", "import sys", "import os")
    assert "None broke CI" in session.edit("src/app.py", "    return", "    x()\n    return")
    assert "reversible" in session.write("migrations/1.sql", "drop table a;\n")


def test_one_key_turns_it_off_and_a_pull_cannot(ruled, store, session):
    add_rule(store, "Callers test for exactly 0", files="src/app.py:6")
    ruled.write(".gitthreads/config.toml", "enforce = false\n")
    assert session.write("src/new.py", "print(1)\n")
    ruled.git("config", "gitthreads.enforce", "false")
    assert not session.write("src/new.py", "print(1)\n")
    assert not session.edit("src/app.py", "return 0", "return None")


def test_a_hook_that_fails_lets_the_tool_run_and_says_so(ruled):
    event = {"cwd": str(ruled.path), "tool_name": "Write"}
    event["tool_input"] = {"file_path": "src/new.py", "content": "print(1)"}
    ruled.write("../bin/git", "#!/bin/sh\necho broken >&2; exit 3\n").chmod(0o755)
    env = {"PATH": f"{ruled.path.parent / 'bin'}"}
    reply = json.loads(ruled.run("hook", "before-tool", stdin=json.dumps(event), env=env).stdout)
    assert "could not check this against the project's rules" in reply["systemMessage"]
    assert list(reply["hookSpecificOutput"]) == ["hookEventName", "additionalContext"]


def test_a_hook_that_runs_out_of_time_does_too(ruled):
    event = {"cwd": str(ruled.path), "tool_name": "Bash", "tool_input": {"command": "ls"}}
    ruled.write("../bin/git", "#!/bin/sh\nexec /bin/sleep 5\n").chmod(0o755)
    script = "import gitthreads.agents.hooks.run as r\nr._CHECKING_SECONDS = 1\n"
    script += "r.run_hook(['before-tool'])"
    env = {"PATH": f"{ruled.path.parent / 'bin'}"}
    said = ruled.call(sys.executable, "-c", script, stdin=json.dumps(event), env=env).stdout
    assert "it ran out of time" in json.loads(said)["systemMessage"]


def test_once_the_rules_are_known_no_git_is_started(ruled, session, settle, monkeypatch):
    settle()
    session.shell("ls")
    monkeypatch.setenv("PATH", "")
    assert not session.write("src/new.py", "x = 1\n")


def test_a_repository_without_threads_gets_no_file(repo, session):
    session.start(), session.write("a.py", "x\n"), session.stop()
    assert not (repo.path / ".git/gitthreads").exists()


def test_the_rules_follow_an_agent_into_a_submodule(repo, store, tmp_path):
    library = Repo.create(tmp_path / "library")
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", library.path, "vendor/lib")
    add_rule(store, "Send changes upstream", applies_to="vendor/", no_edit=True)
    inside = Session(Repo(repo.path / "vendor/lib"))
    assert "vendor/lib/README.md: it must not" in inside.write("README.md", "Changed\n")
    assert "Send changes upstream" in inside.start()
