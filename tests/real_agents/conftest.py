"""Run these by scripts/test-agents, which installs the agents and cuts off the network."""

import json
import os
import shutil
import socket
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from tests.real_agents.agents import AGENTS
from tests.real_agents.model import Model
from tests.real_agents.terminal import Tmux


@pytest.fixture
def model(tmp_path):
    with Model() as model:
        yield model
        model.shutdown()
    (tmp_path / "requests.json").write_text(json.dumps(model.bodies, indent=1))


@pytest.fixture
def agent(request, repo, model, tmp_path, monkeypatch):
    """The agent that the parameter names, with a home and an environment made from nothing."""
    if "AGENTS" not in os.environ or [name for _, name in socket.if_nameindex()] != ["lo"]:
        pytest.fail("run these tests by scripts/test-agents", pytrace=False)
    kind, programs = AGENTS[request.param], tmp_path / "bin"
    installed = Path(os.environ["AGENTS"])
    programs.mkdir()
    (programs / kind.name).symlink_to(installed / "node_modules" / kind.program)
    for name in ("node", "git", "tmux"):
        (programs / name).symlink_to(shutil.which(name))
    with tempfile.TemporaryDirectory(prefix="gt", ignore_cleanup_errors=True) as short:
        home, temporary = Path(short, "home"), Path(short, "tmp")  # sockets need short paths
        shutil.copytree(Path.home(), home)
        temporary.mkdir()
        for name in set(os.environ) - {"PYTEST_CURRENT_TEST"}:
            monkeypatch.delenv(name)
        for name, value in {
            "PATH": f"{programs}:{Path(sys.executable).parent}:/usr/bin:/bin",
            "HOME": home,
            "TMPDIR": temporary,
            "TMUX_TMPDIR": temporary,
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            "GIT_CONFIG_NOSYSTEM": 1,
            "DO_NOT_TRACK": 1,
        }.items():
            monkeypatch.setenv(name, str(value))
        agent = kind(repo, model, installed / "unpacked")
        for name, value in agent.set_up().items():
            monkeypatch.setenv(name, value)
        yield agent
        _end_processes_of(home)


def _end_processes_of(home):
    """The daemons that this test's agent left, which would slow every later test."""
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.pid != os.getpid() and process.environ().get("HOME") == str(home):
                process.kill()


@pytest.fixture
def tmux(agent):
    tmux = Tmux(agent)
    yield tmux
    tmux.close()
