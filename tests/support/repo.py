"""A real git repository, and running gitthreads in it."""

import json
import os
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

from tests.support.in_process import run_main

PROJECT = Path(__file__).resolve().parents[2]
SHARED = PROJECT.parent / "shared"
GITTHREADS = str(Path(sys.executable).with_name("gitthreads"))
_READ_AT_START_UP = ("PYTHON", "LC_", "LANG")


class Repo:
    def __init__(self, path):
        self.path = Path(path).resolve()

    @classmethod
    def create(cls, path, *init_options, commit=True):
        Path(path).mkdir(parents=True)
        repo = cls(path)
        repo.git("init", "--quiet", *init_options)
        for sample in repo.path.glob(".git/hooks/*.sample"):  # most of the files to copy
            sample.unlink()
        if commit:
            repo.write("README.md", "# Sample\n\nA sample project.\n")
            repo.commit_all("Start")
        return repo

    def clone(self, path):
        self.git("clone", "--quiet", str(self.path), str(path))
        return Repo(path)

    def worktree(self, path, branch):
        self.git("worktree", "add", "--quiet", "-b", branch, str(path))
        return Repo(path)

    def call(self, *command, status=0, stdin="", env=None):
        """Run a program here. `status` is the exit code it must give, or None for any."""
        result = subprocess.run(
            [str(word) for word in command],
            cwd=self.path,
            input=stdin,
            env={**os.environ, **(env or {})},
            capture_output=True,
            encoding="utf-8",
            timeout=300,
        )
        return _checked(result, status)

    def run(self, *arguments, status=0, stdin="", env=None, process=False):
        """Run gitthreads: in this process, unless `process` asks for one of its own.

        A call from another thread gets a process too, as does one that sets a variable which Python
        reads at start-up.
        """
        env = env or {}
        if (
            process
            or threading.current_thread() is not threading.main_thread()
            or any(name.startswith(_READ_AT_START_UP) for name in env)
        ):
            return self.call(GITTHREADS, *arguments, status=status, stdin=stdin, env=env)
        return _checked(run_main([*map(str, arguments)], self.path, stdin, env), status)

    def json(self, *arguments, **options):
        result = json.loads(self.run(*arguments, "--json", **options).stdout)
        assert result["version"] == 1
        return result

    def start(self, *arguments, env=None):
        """Start the gitthreads on the PATH, without waiting for it."""
        return subprocess.Popen(
            ["gitthreads", *map(str, arguments)],
            cwd=self.path,
            env={**os.environ, **(env or {})},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )

    def git(self, *arguments, **options):
        return self.call("git", *arguments, **options).stdout.rstrip("\n")

    def commit_all(self, message="Change"):
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", message)
        with suppress(OSError):  # on a branch, git has just written the answer to a file
            return self.read(f".git/{self.read('.git/HEAD').split()[-1]}").strip()
        return self.git("rev-parse", "HEAD")

    def committed_files(self, revision="HEAD"):
        return self.git("show", "--format=", "--name-only", "-z", revision).split("\0")[:-1]

    def write(self, name, content):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def read(self, name):
        return (self.path / name).read_bytes().decode()

    def hook(self, name, script):
        """Install a git hook."""
        self.write(f".git/hooks/{name}", f"#!/bin/sh\n{script}\n").chmod(0o755)


def _checked(result, status):
    said = f"{result.args} exited {result.returncode}\n{result.stdout}{result.stderr}"
    assert "Traceback (most recent call last)" not in result.stderr, said
    assert status is None or result.returncode == status, said
    return result
