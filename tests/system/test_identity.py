import json
import os
import subprocess
import sys

import psutil
import pytest

from gitthreads.system.identity import identity_of, is_alive, lineage, pid_of
from gitthreads.watch.seats.turns import is_wrapper
from tests.support.processes import eventually


def test_a_process_is_alive_until_it_is_a_zombie():
    with subprocess.Popen(["sh", "-c", "echo; read line"], stdin=-1, stdout=-1) as child:
        child.stdout.readline()
        identity = identity_of(child.pid)
        assert pid_of(identity) == child.pid
        assert is_alive(identity)
        child.kill()
        eventually(lambda: not is_alive(identity))
    assert identity_of(child.pid) == ""


def test_ancestors_come_nearest_first():
    script = "import json, os, gitthreads.system.identity as i\n"
    script += "print(json.dumps(list(i.lineage(os.getppid()))))"
    shell = ["sh", "-c", '"$0" -c "$1"; true', sys.executable, script]
    (_, parent), (grandparent, _), *_ = json.loads(subprocess.check_output(shell))
    assert parent == shell and is_wrapper(parent)
    assert grandparent == identity_of(os.getpid())


def test_off_linux_the_start_time_is_written_as_ps_writes_it(monkeypatch):
    ps = ["ps", "-o", "pid=", "-o", "lstart=", "-p", str(os.getpid())]
    listed = subprocess.check_output(ps, env={**os.environ, "LC_ALL": "C"}, text=True)
    ours = next(lineage(os.getpid()))[1]
    monkeypatch.setattr("gitthreads.system.identity._LINUX", False)
    assert next(lineage(os.getpid()))[1] == ours
    assert identity_of(os.getpid()) == " ".join(listed.split())


@pytest.mark.skipif(not psutil.LINUX, reason="only Linux derives start times from the clock")
def test_setting_the_clock_changes_no_identity(monkeypatch):
    identity, started = identity_of(os.getpid()), psutil.Process().create_time()
    boot = psutil.boot_time()
    monkeypatch.setattr(psutil._pslinux, "boot_time", lambda: boot + 3600)
    assert psutil.Process().create_time() == pytest.approx(started + 3600, abs=0.1)
    assert is_alive(identity)
