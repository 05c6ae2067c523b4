"""Two agents at work in two worktrees of one clone."""

from copy import copy

import pytest

SHIMS = "Removing shell=True breaks the .cmd shims on Windows"


@pytest.mark.parametrize("agent", ["claude", "codex", "gemini", "opencode"], indirect=True)
def test_what_one_records_the_other_is_told_at_its_next_prompt(agent, repo, store, tmp_path):
    agent.install("--user")
    store.open("Windows launcher", id="launcher")
    repo.commit_all()
    neighbour = copy(agent)
    neighbour.repo = repo.worktree(tmp_path / "next", "fix-shims")

    assert SHIMS not in agent.ask("Look at the Windows launcher and its shell=True")
    record = neighbour.shell(f"gitthreads append launcher '{SHIMS}' --type dead-end")
    neighbour.ask("Record what went wrong", record)
    assert SHIMS in neighbour.repo.read(".planning/threads/launcher.md")
    assert store.get("launcher").entry_count == 0

    assert SHIMS not in agent.ask("Now tidy the README", again=True)
    told = agent.ask("Remove shell=True from the Windows launcher", again=True)
    assert SHIMS in told
    assert "unmerged, on fix-shims" in told


@pytest.mark.parametrize("agent", ["codex"], indirect=True)
def test_a_sandbox_reads_private_threads_and_says_why_it_cannot_write_them(agent, repo, store):
    agent.install()
    repo.commit_all()
    store.open("Staging box", context="It reboots nightly", private=True)
    commands = ("show staging", "append staging More", "open Another --private")
    told = agent.ask("Take notes", *(agent.shell(f"gitthreads {one}") for one in commands))
    assert "File: " in told
    assert told.count("cannot keep private or personal threads") == 2
    assert [one.entry_count for one in store.list()] == [0]
    assert repo.git("status", "--short") == ""


@pytest.mark.parametrize("agent", ["claude", "gemini"], indirect=True)
def test_a_personal_thread_is_not_written_to_unasked(agent, store):
    agent.install()
    store.open("Style", personal=True)
    store.open("Gateway")
    commands = ("append style One", "append style Two --personal", "append gateway Three")
    agent.ask("Take notes", *(agent.shell(f"gitthreads {one}") for one in commands))
    assert [store.get(name).entry_count for name in ("style", "gateway")] == [0, 1]
