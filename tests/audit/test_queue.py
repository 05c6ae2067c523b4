"""Each kind of item, and that settling it takes it off the queue."""

import os
import pty
import shlex
import subprocess
import sys
import time
from datetime import timedelta

import pytest

from gitthreads import times
from gitthreads.audit import queue_line
from tests.support.rules import Session, add_rule

SOURCE = "".join(f"limit_{number} = compute({number})\n" for number in range(1, 21))


@pytest.fixture
def code(repo, store):
    repo.write("src/a.py", SOURCE)
    store.open("Limits")
    repo.commit_all()
    return repo


def kinds(store):
    queue = store.audit()
    assert not queue.unchecked
    return [item.kind for item in queue.items]


def change(repo, old="compute(4)", new="other(4)"):
    repo.write("src/a.py", repo.read("src/a.py").replace(old, new))
    repo.commit_all("Use the other")


def keep_by_command(repo, store):
    [item] = store.audit().items
    repo.run(*shlex.split(item.commands["keep"])[1:])
    assert kinds(store) == []
    repo.git("add", "-A")
    repo.git("commit", "--allow-empty", "-m", "Keep")
    assert kinds(store) == []


def test_changed_lines_come_with_their_commit_and_all_count_them_alike(code, store, monkeypatch):
    monkeypatch.setattr(queue_line, "_SECONDS", 60)
    for place in ("src/a.py:3-5", "src/a.py", "src"):
        store.append("limits", f"Mind the {len(place)}", type="decision", files=[place])
    code.commit_all()
    assert "out of date" not in Session(code).start()
    change(code)
    listed = code.run("audit", status=1).stdout
    assert ": Use the other\n    -limit_4 = compute(4)\n    +limit_4 = other(4)\n" in listed
    with open(store.browse().index) as page:
        counts = [
            listed,
            Session(code).start(),
            code.run("doctor", status=None).stdout,
            page.read(),
        ]
    assert all("1 recorded item may be out of date" in text for text in counts)
    keep_by_command(code, store)
    assert "out of date" not in Session(code).start()
    change(code, "other", "third")
    assert [item["kind"] for item in code.json("audit", status=1)["items"]] == ["code"]


@pytest.mark.parametrize("files", [["src/a.py"], []])
def test_a_step_whose_file_a_commit_changed(code, store, files):
    store.append("limits", "Replace compute in src/a.py", type="next", files=files)
    code.commit_all()
    code.write("src/a.py", SOURCE + "mine = 1\n")
    assert kinds(store) == []
    change(code)
    assert kinds(store) == ["step"]
    keep_by_command(code, store)


@pytest.mark.parametrize(("days", "kind"), [(31, "step"), (61, "idle")])
def test_age(code, store, monkeypatch, days, kind):
    store.append("limits", "Ask the team", type="next")
    assert kinds(store) == []
    later = times.now() + timedelta(days=days)
    monkeypatch.setattr(times, "now", lambda: later)
    assert kinds(store) == [kind]
    keep_by_command(code, store)


@pytest.mark.parametrize("way", ["merge", "squash", "one after the other"])
def test_decisions_of_branches_that_did_not_see_each_other(code, store, way):
    said = {"one": "Keep shell=True on Windows", "two": "Drop shell=True everywhere"}
    for name, text in said.items():
        code.git("switch", "-c", name, *["main"] * (way != "one after the other"))
        store.open(name)
        store.append(name, text, type="decision")
        store.append(name, f"Paint it {'red' if name == 'one' else 'blue'}", type="decision")
        code.commit_all()
    code.git("switch", "main")
    time.sleep(1.1 * (way == "squash"))  # git's times are in seconds
    for name in said:
        code.git("merge", "--squash" if way == "squash" else "--no-edit", name)
        if way == "squash":
            code.commit_all()
    if way == "one after the other":
        assert kinds(store) == []
        return
    [item] = store.audit().items
    assert [one.text for one in item.statements] == list(said.values())
    keep_by_command(code, store)


def test_everyday_words_count_towards_one_subject(code, store):
    for name in ("Postgres", "Redis"):
        code.git("switch", "-c", name, "main")
        store.append(store.open(name).id, f"Use {name} for the job queue", type="decision")
        code.commit_all()
    code.git("merge", "--no-edit", "Postgres")
    assert kinds(store) == ["conflict"]


def test_a_scope_that_matches_nothing_is_mended_without_retyping_the_rule(code, store):
    store.open("Style")
    add_rule(store, "No tabs", applies_to=["lib/"], forbid=[r"\t"])
    assert "--applies-to" in store.audit().items[0].commands["reword"]
    code.run("append", "style", "--corrects", "1", status=2)
    code.run("append", "style", "--corrects", "1", "--applies-to", "*.py")
    (rule,) = store.rules()
    assert (rule.text, rule.scope, len(rule.checks)) == ("No tabs", ("*.py",), 1)
    assert kinds(store) == []


def test_a_rule_with_no_file_or_mostly_exceptions(code, store):
    store.open("Style")
    add_rule(store, "No tabs", applies_to=["lib/"])
    assert kinds(store) == ["rule"]
    keep_by_command(code, store)
    add_rule(store, "No print", forbid=[r"print\("])
    allowed = "print(1)  # gitthreads:allow a script\n"
    code.write("b.py", allowed * 3 + "print(2)\n" * 3)
    assert kinds(store) == []
    code.write("b.py", allowed * 3 + "print(2)\n")
    assert store.audit().items[0].summary.startswith("3 of the 4 lines")
    keep_by_command(code, store)
    code.write("b.py", allowed * 4)
    assert kinds(store) == ["rule"]


@pytest.mark.parametrize("path", ["AGENTS.md", "docs/adr/0001-limits.md"])
def test_a_removed_path_in_a_document(code, store, path):
    text = "Limits are set in `src/a.py`, never in `src/example.py` or Node.js."
    code.write(path, f"# Limits\n\nStatus: accepted\n\n## Decision\n\n{text}\n")
    code.commit_all()
    assert kinds(store) == []
    code.git("mv", "src/a.py", "src/b.py")
    code.commit_all()
    [item] = store.audit().items
    assert item.summary == "src/a.py no longer exists" and "it is now src/b.py" in item.evidence
    keep_by_command(code, store)


def test_session_start_with_no_time_gives_the_last_count(code, store, monkeypatch):
    store.append("limits", "Mind it", files=["src/a.py:4"])
    change(code)
    assert kinds(store) == ["code"]
    monkeypatch.setattr(queue_line, "_SECONDS", 0)
    assert "When last" not in Session(code).start()
    change(code, "compute(9)")
    assert "When last counted, 1 recorded item" in Session(code).start()


def test_an_unknown_id_keeps_nothing(code):
    assert "no such item: a1" in code.run("audit", "--keep", "a1", status=2).stderr


def test_the_walk_takes_one_key_for_each(code, store):
    for number, kind in enumerate(["decision"] * 4 + ["next"]):
        store.append("limits", f"Say {number}", type=kind, files=["src/a.py:4"])
    code.commit_all()
    change(code)
    ours, theirs = pty.openpty()
    command, env = [sys.executable, "-m", "gitthreads", "audit"], os.environ | {"TERM": "xterm"}
    walk = subprocess.Popen(command, cwd=code.path, stdin=theirs, stdout=theirs, env=env)
    os.close(theirs)
    try:
        for keys in (b"k", b"w", b"Said anew\n", b"r", b"s", b"d"):
            seen = b""
            while b"quit" not in seen and b"go back" not in seen:
                seen += os.read(ours, 4096)
            os.write(ours, keys)
        assert walk.wait(60) == 1
    finally:
        os.close(ours)
    live = [s.text for s in store.statements("limits") if s.stands and s.kind != "note"]
    assert live == ["Say 0", "Say 3", "Said anew"]
    assert [item.statements[0].text for item in store.audit().items] == ["Say 3"]


def test_append_names_what_already_says_the_same(code, store):
    store.append("limits", "Keep the limit < 5, always", type="decision")
    store.open("Other")

    def remark(thread, text):
        return code.run("append", thread, text, "--type", "decision").stderr

    assert remark("other", "Keep the limit > 5, always") == ""
    assert "limits entry 1 already says this" in remark("other", "keep the limit < 5 always.")
    store.retire("other", 1)
    assert remark("limits", "Keep the limit > 5, always") == ""


def test_a_check_in_a_superseded_thread_is_queued_and_not_briefed(code, store):
    store.append("limits", "No print", type="constraint", forbid="print")
    store.open("New limits", context="Supersedes: limits")
    code.commit_all()
    assert "No print" not in Session(code).start() + str(store.handoff())
    assert "superseded by new-limits" in Session(code).write("b.py", "print(1)")
    assert kinds(store) == ["rule"]
    keep_by_command(code, store)
