import os
import pty
import re
import subprocess
import sys
import termios

import pytest
from rich.cells import cell_len

SUMMARY = {"id", "title", "format", "status", "tags", "created", "updated", "entry_count", "path"}


def on_a_terminal(repo, *arguments, typed="", env=None):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (40, 80))
    environment = {**os.environ, "TERM": "xterm", "COLUMNS": "80", **(env or {})}
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    with subprocess.Popen(["gitthreads", *arguments], cwd=repo.path, env=environment, **streams):
        os.close(theirs)
        os.write(ours, typed.encode())
        shown = b""
        try:
            while chunk := os.read(ours, 4096):
                shown += chunk
        except OSError:  # how Linux ends a terminal's output
            pass
    os.close(ours)
    return shown.decode().replace("\r\n", "\n")


def test_the_three_ways_to_run_it_and_from_any_folder(repo, home):
    repo.write("deep/er/file", "")
    assert repo.call("git", "-C", "deep", "threads", "open", "One").stdout == "one\n"
    repo.call(sys.executable, "-m", "gitthreads", "-C", "deep", "-C", "er", "append", "one", "x")
    assert repo.json("status", "one")["thread"]["entry_count"] == 1
    assert "not in a git repository" in repo.run("-C", home, "list", status=2).stderr


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        (["lsit"], 2, "did you mean `gitthreads list`"),
        (["some", "words"], 2, "no such command"),
        (["open"], 2, "TITLE"),
        (["open", " "], 2, "empty"),
        (["open", "t"], 3, "already exists"),
        (["append", "t", "x", "--type", "idea"], 2, "no such type"),
        (["append", "t", "x", "--type", "resolution"], 2, "gitthreads close"),
        (["append", "t", "x", "--corrects", "9"], 3, "no entry 9"),
        (["append", "t", "x", "--answers", "0"], 3, "no open question"),
        (["append", "t", os.fsdecode(b"\xff")], 2, "UTF-8"),
        (["close", "t"], 2, "--resolution"),
        (["reopen", "t", "--reason", "x"], 3, "not resolved"),
        (["show", "zzz"], 3, "no thread"),
        (["list", "--stale", "x"], 2, "--stale"),
        (["-C", "nowhere", "list"], 2, "nowhere"),
    ],
)
def test_mistakes_change_nothing(repo, store, arguments, status, said):
    store.open("t", commit=True)
    result = repo.run(*arguments, status=status)
    assert (result.stdout, repo.git("status", "--short")) == ("", "")
    assert result.stderr.startswith("error: ") and said in result.stderr


def test_a_wrong_setting_is_found_before_the_write(repo):
    repo.git("config", "gitthreads.autoCommit", "maybe")
    assert "gitthreads.autoCommit" in repo.run("open", "t", status=2).stderr
    assert repo.git("status", "--short") == ""


def test_json_shapes_and_standard_input(repo):
    repo.run("open", "t", "--context", "-", stdin="from\r\nstdin\r\n")
    thread = repo.json("append", "t", "-", stdin="- a bullet")["thread"]
    assert (thread["context"], thread["entries"][0]["content"]) == ("from\nstdin", "- a bullet")
    assert set(thread) > SUMMARY | {"open_questions", "resolution", "references", "wait"}
    assert repo.json("list")["threads"] == [{key: thread[key] for key in (*SUMMARY, "wait")}]


def test_one_broken_file_is_named_and_hides_no_other(repo, store):
    store.open("good")
    repo.write(".planning/threads/bad.md", "# Bad\n<<<<<<< HEAD\n")
    result = repo.run("list", status=4)
    assert "good" in result.stdout
    assert result.stderr == (
        "error: .planning/threads/bad.md:2: unresolved merge conflict\n"
        "hint: run `gitthreads reconcile`\n"
    )
    assert repo.json("list", status=4)["problems"][0]["path"] == ".planning/threads/bad.md"
    repo.run("append", "bad", "x", status=4)
    assert repo.read(".planning/threads/bad.md") == "# Bad\n<<<<<<< HEAD\n"


def test_the_piped_listing(repo, store):
    day = store.open("Alpha", tags=["a"]).created
    store.close(store.open("Beta").id, "Shipped")
    assert repo.run("list").stdout == (
        f"open:\n  alpha: Alpha [a] (0 entries, {day})\n"
        "1 thread not shown; see `gitthreads list --all`.\n"
    )
    assert f"resolved:\n  beta: Beta ({day}) — Shipped\n" in repo.run("list", "--all").stdout


@pytest.mark.parametrize("command", ["list", "show t", "resume t", "surface", "handoff"])
def test_control_characters_never_get_out_and_a_terminal_gets_80_columns(repo, store, command):
    hostile = "\x1b]0;owned\x07\x9b2J\u202e [bold]x[/bold] " + "漢字 " * 40
    store.open(hostile, id="t", context=hostile, tags=[hostile])
    store.append("t", hostile, type="decision", author=hostile)
    plain = on_a_terminal(repo, *command.split(), env={"NO_COLOR": "1"})
    piped = repo.run(*command.split()).stdout + repo.run(*command.split(), "--json").stdout
    assert not re.search("[\x1b\x07\x9b\u202e]", plain + piped)
    assert max(map(cell_len, plain.split("\n"))) <= 80
    coloured = on_a_terminal(repo, *command.split())
    assert coloured != plain == re.sub("\x1b\\[[0-9;]*m", "", coloured)


def test_only_a_terminal_is_asked_for_context_and_resolution(repo, store):
    on_a_terminal(repo, "open", "t", typed="typed context\n")
    on_a_terminal(repo, "close", "t", typed="typed ending\n")
    assert (store.get("t").context, store.get("t").resolution) == ("typed context", "typed ending")
    assert repo.json("open", "u", stdin="not read")["thread"]["context"] == ""


def test_a_closed_pipe_is_no_error(repo, store):
    store.open("t", context="line\n" * 100_000)
    result = repo.call("bash", "-c", "set -o pipefail; gitthreads show t | head -c 1")
    assert (result.stdout, result.stderr) == ("t", "")


def test_a_c_locale_changes_nothing(repo):
    c_locale = {"LC_ALL": "C", "LANG": "C"}
    assert repo.run("open", "Café 日本", env=c_locale).stdout == "café-日本\n"
    assert "Café 日本" in repo.run("list", env=c_locale).stdout


@pytest.mark.parametrize(("zone", "offset"), [("AAA-14", "+14:00"), ("BBB+9:30", "-09:30")])
def test_timestamps_are_local_with_their_offset(repo, store, zone, offset):
    repo.run("open", "t", env={"TZ": zone})
    thread = repo.json("append", "t", "x", env={"TZ": zone})["thread"]
    stamp = thread["entries"][0]["timestamp"]
    assert (stamp[19:], thread["updated"]) == (offset, stamp[:10])
    assert f"### Session {stamp[:10]}" in repo.read(thread["path"])
