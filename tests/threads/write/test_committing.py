"""What a commit leaves out: ignored threads, and git's hooks when an agent writes."""

import pytest

AGENT = {"CLAUDECODE": "1"}


@pytest.mark.parametrize("set_up", [[], ["--fragments"]])
@pytest.mark.parametrize("format", ["silver", "kt"])
def test_an_ignored_thread_stops_nothing_and_stays_private(repo, store, format, set_up):
    repo.run("init", *set_up)
    private = store.open("hunter2", format=format, id="KT-007" if format == "kt" else "mine")
    repo.write(".git/info/exclude", f"{private.path}\n")
    shared = store.open("Shared", format=format)
    store.append(private.id, "Use hunter2", type="decision")
    assert "kept out of" in repo.run("close", private.id, "--resolution=hunter2", "--learn").stderr
    repo.run("index")
    assert f"git add --force {private.path}" in repo.run("commit").stderr
    assert shared.path in repo.committed_files()
    repo.commit_all()
    repo.git("grep", "hunter2", status=1)


@pytest.mark.parametrize("folder", [".git/hooks", ".husky"])
def test_an_agents_write_runs_no_git_hook(repo, folder):
    repo.run("open", "t", "--commit", env=AGENT)
    repo.write(f"{folder}/pre-commit", "#!/bin/sh\ntouch ran\n").chmod(0o755)
    repo.git("config", "core.hooksPath", folder)
    assert (
        "gitthreads commit" in repo.run("append", "t", "a", "--commit", env=AGENT, status=7).stderr
    )
    repo.git("config", "gitthreads.autoCommit", "true")
    assert "gitthreads commit" in repo.run("append", "t", "b", env=AGENT).stderr
    assert not (repo.path / "ran").exists()
    repo.run("commit", env=AGENT)
    assert (repo.path / "ran").exists()
