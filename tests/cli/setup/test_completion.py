import os
import pty
import select
import signal
import subprocess
import time

import pytest

from gitthreads import Store
from gitthreads.ledger import Ledger
from gitthreads.waits import Waits


@pytest.fixture
def project(repo):
    store = Store.discover(repo.path)
    store.open("Gateway timeouts", tags=["networking"])
    store.close(store.open("Garbage collection").id, "Tuned")
    Waits(store).add("Export", "needed", expected_by="1d", until="file-exists:x", id="export")
    Ledger.discover(repo.path).record("file-leak", "a.py", 1)
    return repo


def offered(repo, line):
    """What the program answers to argcomplete's request."""
    answer = repo.path.parent / "answer"
    request = {"_ARGCOMPLETE": "1", "_ARGCOMPLETE_IFS": "\n", "_ARGCOMPLETE_SUPPRESS_SPACE": "1"}
    request |= {"COMP_LINE": line, "COMP_POINT": str(len(line))}
    # argcomplete ends the process that it answers in.
    said = repo.call("gitthreads", env={**request, "_ARGCOMPLETE_STDOUT_FILENAME": str(answer)})
    assert said.stdout == said.stderr == ""
    return set(answer.read_text().splitlines())


def after_tab(repo, shell, set_up, typed):
    """Type into a real shell, press Tab, and return the words of the line that it makes."""
    result = repo.path.parent / "words"
    result.unlink(missing_ok=True)
    ours, theirs = pty.openpty()
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    environment = {**os.environ, "TERM": "dumb", "PS1": "$ "}
    child = subprocess.Popen(
        shell, cwd=repo.path, env=environment, start_new_session=True, **streams
    )

    def type_until(keys, done):
        os.write(ours, keys.encode())
        screen, deadline = b"", time.monotonic() + 60
        while not done(screen):
            assert time.monotonic() < deadline, screen
            if select.select([ours], [], [], 0.05)[0]:
                screen += os.read(ours, 4096)

    try:
        type_until(f"{set_up}; PS1=re''ady\n", lambda screen: b"ready" in screen)
        # Ctrl-A and Ctrl-E wrap the completed line in a command that saves its words.
        keys = f"{typed}\t\x01printf '%s\\n' \x05 > ../new; mv ../new ../words\n"
        type_until(keys, lambda _: result.exists())
        return result.read_text().splitlines()
    finally:
        child.send_signal(signal.SIGKILL)
        child.wait()
        os.close(ours)
        os.close(theirs)


BASH = (["bash", "--norc", "-i"], 'eval "$(gitthreads completion bash)"')
ZSH = (
    ["zsh", "-f", "-i"],
    'bindkey -e; autoload -U compinit; compinit -u -D; eval "$(gitthreads completion zsh)"',
)


@pytest.mark.parametrize("shell", [BASH, ZSH], ids=["bash", "zsh"])
@pytest.mark.installed  # argcomplete answers on descriptor 8
def test_tab_in_a_real_shell(project, shell):
    odd = "odd $(touch ran) name"
    project.write(f".planning/threads/{odd}.md", "# Odd\n")
    for typed, word in (
        ("gitthreads resume ga", "gateway-timeouts"),
        ("gitthreads list --tag n", "networking"),
        ("gitthreads ledger promote --class f", "file-leak"),
        ("gitthreads show od", odd),
    ):
        assert after_tab(project, *shell, typed)[-1] == word
    assert not (project.path / "ran").exists()


@pytest.mark.installed  # argcomplete answers on descriptor 8
def test_fish_offers_ids_with_their_titles(project):
    script = "gitthreads completion fish | source; complete -C 'gitthreads resume ga'"
    said = project.call("fish", "--no-config", "-c", script).stdout
    assert said == "gateway-timeouts\tGateway timeouts\n"


def test_each_place_offers_what_fits_there(project):
    project.write(".planning/threads/ga\x1b[2J.md", "# Control characters\n")
    project.write(".aether/data/threads/KT-001.json", "broken")
    for line, words in {
        "gitthreads su": {"suggest-close", "surface"},
        "gitthreads status ga": {"gateway-timeouts", "garbage-collection"},
        "gitthreads reopen ": {"garbage-collection"},
        "gitthreads route ga": {"gateway-timeouts"},
        "gitthreads snooze ": {"export"},
        "gitthreads close export g": {"gateway-timeouts"},
        "gitthreads append export --ty": {"--type"},
        "gitthreads append export x --type d": {"decision", "dead-end"},
        "gitthreads append export x --type n": {"note", "next"},
        "gitthreads log --type r": {"resolution"},
        "gitthreads show export --at m": {"main"},
        "gitthreads handoff --output READ": {"README.md"},
        "gitthreads open ": set(),
        "gitthreads ledger re": {"record", "retire", "report", "reclaim"},
        "gitthreads install c": {"claude", "codex", "copilot", "cursor"},
        "git threads resume e": {"export"},
        "gitthreads -C .. resume ": set(),
        "gitthreads -C .. -C repo resume e": {"export"},
    }.items():
        assert offered(project, line) == words, line
