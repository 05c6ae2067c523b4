import os
import shlex
import shutil
import subprocess
import sys
import tempfile

import pytest

from gitthreads import Store
from gitthreads.watch import Watch
from tests.support.processes import eventually
from tests.watch.helpers import AGENT, processes_naming


@pytest.fixture
def first_on_path():
    """No forks: these tests are about parents, sessions and signals."""
    return [os.path.dirname(sys.executable)]


@pytest.fixture
def store(repo):
    """A store with one committed thread, `gateway`."""
    store = Store.discover(repo.path, notify=lambda remark: None)
    store.open("Gateway", commit=True)
    return store


@pytest.fixture
def watch(store):
    return Watch(store)


@pytest.fixture
def other(repo, store, tmp_path):
    """A second worktree, on the branch `side`."""
    return repo.worktree(tmp_path / "other", "side")


@pytest.fixture(autouse=True)
def nothing_left_running(repo, tmp_path):
    """Every process that these tests start has the test's folder in its command line."""
    yield
    if repo.path.exists():
        watch = Watch(Store.discover(repo.path, notify=lambda remark: None))
        for beat in watch.heartbeats():
            watch.stop(beat.label)
    eventually(lambda: not processes_naming(tmp_path))


@pytest.fixture
def agent(repo, tmp_path):
    """The words that start a stand-in agent, which calls the hooks as a real one does."""
    script = tmp_path / "agent.py"
    script.write_text(AGENT)
    return ["python", str(script)]


@pytest.fixture
def tmux(repo):
    """Runs tmux on a private server. `tmux.command` is the same, for a shell."""
    folder = tempfile.mkdtemp(prefix="gt")  # a socket's path must be short
    words = ["tmux", "-f", "/dev/null", "-S", f"{folder}/socket"]

    def run(*arguments):
        return repo.call(*words, *arguments).stdout

    run.socket = words[-1]
    run.command = shlex.join(words)
    run("new-session", "-d", "-s", "idle", "cat")
    yield run
    subprocess.run([*words, "kill-server"], check=True)
    eventually(lambda: not processes_naming(folder))
    shutil.rmtree(folder)
