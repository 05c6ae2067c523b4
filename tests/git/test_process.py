import os
import time

import pytest

from gitthreads import UsageError
from gitthreads.git.process import Process

LARGE = b"0123456789abcdef" * 65536  # far more than a pipe holds


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Starts a `git` that runs this shell script."""

    def start(script):
        (tmp_path / "git").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "git").chmod(0o755)
        return Process(None, [])

    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    return start


@pytest.mark.parametrize(
    ("script", "stdin", "expected"),
    [
        ("cat", b"", (0, b"", "")),
        ("cat", LARGE, (0, LARGE, "")),
        ("cat >&2; echo done; exit 3", LARGE, (3, b"done\n", LARGE.decode())),
        ("exit 1", LARGE, (1, b"", "")),
        ("kill -9 $$", b"", (-9, b"", "")),
    ],
    ids=["empty", "stdout", "stderr", "input not read", "killed"],
)
def test_input_and_output_of_any_size_pass_without_deadlock(start, script, stdin, expected):
    result = start(script).wait(stdin)
    assert (result.status, result.output, result.errors) == expected


def test_git_is_killed_at_the_deadline_though_its_child_holds_the_pipes(start):
    # `yes` ends only when nobody reads its output.
    assert start("yes & wait").wait(deadline=time.monotonic() + 0.05).status == -9


def test_no_descriptor_is_left_open(start, monkeypatch):
    before = os.listdir("/dev/fd")
    start("true").wait()
    monkeypatch.setenv("PATH", "/nowhere")
    with pytest.raises(UsageError, match="cannot run git"):
        Process(None, [])
    assert os.listdir("/dev/fd") == before
