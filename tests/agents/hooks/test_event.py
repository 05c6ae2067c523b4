import subprocess

import pytest

from tests.support.repo import GITTHREADS


@pytest.mark.parametrize("padding", [0, 300_000])
def test_a_hook_answers_while_its_input_stays_open(repo, store, padding):
    store.open("Gateway timeouts")
    event = f'{{"cwd": "{repo.path}", "a": {{}}, "padding": "{"}" * padding}"}}\n'
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([GITTHREADS, "hook", "session-start"], **pipes) as hook:
        hook.stdin.write(event.encode())
        hook.stdin.flush()
        assert hook.wait(timeout=60) == 0
        assert b"gateway-timeouts" in hook.stdout.read()
