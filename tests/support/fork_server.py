"""Running gitthreads in a fork of a process that has imported it already.

Python and the imports are most of a short command's time. The fork is a process of its own, with
the caller's arguments, standard streams, folder, environment and limits, and is killed if the
caller dies. It does not get the caller's parent, rights, signals or settings for Python's start-up.
"""

import atexit
import gc
import importlib
import marshal
import os
import pkgutil
import resource
import select
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

_PROGRAM = "import sys; from gitthreads.cli.main import program; sys.exit(program())"
_SLOW_AND_RARE = ("gitthreads.agents.mcp", "gitthreads.recall.meaning", "gitthreads.site")
# The `socket` and `signal` modules would double its time.
_CALLER = """#!{python} -IS
import _signal, _socket, marshal, posix, resource, sys

kinds = resource.RLIMIT_AS, resource.RLIMIT_CORE, resource.RLIMIT_CPU, resource.RLIMIT_FSIZE
limits = [(kind, resource.getrlimit(kind)) for kind in kinds]
request = marshal.dumps(({command}, posix.getcwd(), posix.environ, posix.umask(0), limits))
server = _socket.socket(_socket.AF_UNIX)
server.connect({address!r})
streams = b"".join(number.to_bytes(4, sys.byteorder) for number in range(3))
server.sendmsg([b"."], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, streams)])
server.sendall(request)
status = int(server.recv(8))
if status < 0:
    if -status != _signal.SIGKILL:
        _signal.signal(-status, _signal.SIG_DFL)
    posix.kill(posix.getpid(), -status)
posix._exit(status)
"""


@contextmanager
def serving(*prefix):
    """Gives a folder with two programs: `gitthreads`, and `forked-python CODE ARGUMENT...`.

    `prefix` is a command to start the server with.
    """
    with tempfile.TemporaryDirectory(prefix="gt") as folder:  # a socket's path must be short
        address, python = f"{folder}/socket", os.path.realpath(sys.executable)
        commands = {"gitthreads": f"{_PROGRAM!r}, sys.argv"}
        commands["forked-python"] = "sys.argv[1], ['-c', *sys.argv[2:]]"
        for name, command in commands.items():
            program = Path(folder, name)
            program.write_text(_CALLER.format(python=python, command=command, address=address))
            program.chmod(0o755)
        with socket.create_server(address, family=socket.AF_UNIX) as listener:
            server = subprocess.Popen(
                [*prefix, sys.executable, "-P", __file__, str(listener.fileno())],
                stdin=subprocess.PIPE,  # it ends when this closes
                pass_fds=[listener.fileno()],
                env={"PATH": os.environ["PATH"], "HOME": folder, "LC_ALL": "C.UTF-8"},
            )
        with server:
            yield folder


def _import_everything(package):
    for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
        if not module.name.endswith(("__main__", *_SLOW_AND_RARE)):
            imported = importlib.import_module(module.name)
            if module.ispkg:
                _import_everything(imported)


def _serve(listener):
    """Returns only in a fork, with the request that it is to carry out."""
    running = {}  # each fork and its caller, by a pipe that closes when the fork ends
    while True:
        callers = {caller: pid for pid, caller in running.values() if caller.fileno() >= 0}
        ready = select.select([0, listener, *running, *callers], [], [])[0][0]
        if ready == 0:
            for pid, _ in running.values():
                os.kill(pid, signal.SIGKILL)
            sys.exit()
        elif ready in running:
            pid, caller = running.pop(ready)
            os.close(ready)
            with caller, suppress(OSError):
                caller.send(b"%d" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
        elif ready in callers:
            os.kill(callers[ready], signal.SIGKILL)
            ready.close()
        else:
            caller = listener.accept()[0]
            streams = socket.recv_fds(caller, 1, 3)[1]
            with suppress(EOFError), caller.makefile("rb") as sent:  # the caller may be killed
                request = marshal.load(sent)
                ended, alive = os.pipe()
                if not (pid := os.fork()):
                    return streams, *request
                os.close(alive)
                running[ended] = pid, caller
            for stream in streams:
                os.close(stream)


def _carry_out(streams, code, arguments, folder, environment, umask, limits):
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        os.dup2(streams[number], number)
        os.close(streams[number])
        errors = "backslashreplace" if number == 2 else "surrogateescape"
        mode, buffering = "w" if number else "r", 1 if number == 2 else -1
        setattr(sys, name, open(number, mode, buffering, "utf-8", errors, "\n", False))  # noqa: SIM115
    sys.argv = arguments
    os.chdir(folder)
    os.environb.clear()
    os.environb.update(environment)
    time.tzset()
    os.umask(umask)
    for limit in limits:
        resource.setrlimit(*limit)
    status = 0
    try:
        exec(code, {"__name__": "__main__"})
    except SystemExit as exit:
        status = exit.code or 0
    # Python's own exit would copy every page that the fork still shares.
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


if __name__ == "__main__":
    gc.disable()
    _import_everything(importlib.import_module("gitthreads"))
    for library in ("git", "yaml", "ruamel.yaml", "tomllib"):
        importlib.import_module(library)
    importlib.import_module("gitthreads.index.version").code_version()
    gc.freeze()
    gc.enable()
    _carry_out(*_serve(socket.socket(fileno=int(sys.argv[1]))))
