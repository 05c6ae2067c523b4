"""What the fault tests share: two threads to harm, and ways to confine a process."""

import atexit
import os
import sys
from contextlib import ExitStack
from functools import cache

from tests.support import fork_server

FILES = {"silver": ".planning/threads/alpha.md", "kt": ".aether/data/threads/KT-001.json"}
IDS = {"silver": "alpha", "kt": "KT-001"}
INDEX = ".aether/data/threads/index.json"
LEDGER = ".ai-dev-baseline/patterns.md"
KIB = 1 << 10
MIB = 1 << 20

_SET_LIMITS = """
import os, resource, sys
for setting in sys.argv[1].split():
    name, value = setting.split("=")
    resource.setrlimit(getattr(resource, f"RLIMIT_{name.upper()}"), (int(value), int(value)))
os.execvp(sys.argv[2], sys.argv[2:])
"""


def run_limited(repo, limits, *arguments, **options):
    """Run gitthreads under resource limits, such as `{"fsize": 0}`."""
    settings = " ".join(f"{name}={value}" for name, value in {"core": 0, **limits}.items())
    launcher = [sys.executable, "-S", "-c", _SET_LIMITS, settings]
    return repo.call(*launcher, "gitthreads", *arguments, **options)


def as_plain_user():
    """The prefix that makes a command obey permissions, which root otherwise does not."""
    dropped = "-dac_override,-dac_read_search"
    prefix = ["setpriv", f"--bounding-set={dropped}", f"--inh-caps={dropped}"]
    return prefix if os.geteuid() == 0 else []


@cache
def plain_users_gitthreads():
    """A program that obeys permissions, whoever calls it."""
    server = ExitStack()
    atexit.register(server.close)
    return f"{server.enter_context(fork_server.serving(*as_plain_user()))}/gitthreads"


def record(name):
    """The arguments that add one hit to the ledger."""
    return ["ledger", "record", "--class=leak", "--site=a.py:1", "--pr=1", f"--thread={name}"]


def dirty(repo):
    """The paths that `git status` shows."""
    listed = repo.git("--no-optional-locks", "status", "--porcelain", "--untracked-files=all")
    return {line[3:] for line in listed.splitlines()}


def contents(store, format):
    return [entry.content for entry in store.get(IDS[format]).entries]
