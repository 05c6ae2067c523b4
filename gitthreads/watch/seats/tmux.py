"""Finding one tmux pane by its exact name, and typing at the prompt of the agent in it."""

import os
import re
import subprocess
import time
from collections.abc import Callable
from typing import NamedTuple

from gitthreads.agents.adapters import WITH_HOOKS
from gitthreads.config import environment
from gitthreads.errors import GitthreadsError, UsageError
from gitthreads.system.identity import identity_of, user_id
from gitthreads.system.processes import reads_whole_lines
from gitthreads.text import one_line

_TMUX_SECONDS = 10
_ECHO_SECONDS = 3.0
# An agent may take an Enter that follows text at once for a part of the paste.
_PAUSE_SECONDS = 0.4
_TARGET = re.compile(r"%\d+|=?[^:.%$@=][^:.]*(:.*)?")
_LISTED = "pid pane_id pane_pid pane_dead session_name window_index pane_index window_name"
# What an agent draws left of an empty prompt, such as `› ` or `│ > `. A shell's sign is not that.
_EMPTY_PROMPT = re.compile(r"[^\w$#%!]*")
# Agents' programs, as tmux names them.
_AGENT = re.compile("|".join(["node", "bun", *(a.program_pattern or a.name for a in WITH_HOOKS)]))
_MENU_ITEM = re.compile(r"\W*\d+[.)]\s")


class TmuxError(GitthreadsError):
    """tmux could not be asked, or did not do it."""


class Pane(NamedTuple):
    """`server` and `process` are identities: of tmux, and of the program that it started."""

    id: str
    server: str
    process: str


def checked_target(target: str) -> str:
    if not (target.isprintable() and _TARGET.fullmatch(target)):
        raise UsageError(
            f"not a tmux target: {one_line(target, 80)}",
            hint="give SESSION, SESSION:WINDOW, SESSION:WINDOW.PANE or a pane's id, such as %3",
        )
    return target.removeprefix("=").removesuffix(":")


def current_socket() -> str:
    """The socket that `tmux` would use here, or "" for its default."""
    if inside := environment.TMUX.read():
        return inside.rsplit(",", 2)[0]
    folder = environment.TMUX_TMPDIR.read()
    return folder and os.path.abspath(f"{folder}/tmux-{user_id()}/default")


class Tmux:
    def __init__(self, socket: str) -> None:
        self._socket = socket

    def panes(self, target: str) -> list[Pane]:
        """The live panes of that name. tmux itself would also match a prefix or a pattern."""
        fields = "\t".join(f"#{{{field}}}" for field in _LISTED.split())
        try:
            listing = self._run("list-panes", "-a", "-F", fields)
        except TmuxError as error:
            if re.search("no server|no current|server exited|No such file", error.message):
                return []
            raise
        found = {}
        for line in filter(None, listing.split("\n")):
            server, id, pid, dead, session, window, index, title = line.split("\t", 7)
            windows = [f"{session}:{window}", f"{session}:{title}"]
            names = [id, session, *windows, *(f"{each}.{index}" for each in windows)]
            if target in names and dead != "1":
                found[id] = Pane(id, identity_of(int(server)), identity_of(int(pid)))
        return list(found.values())

    def submit(self, pane: Pane, text: str, may_go_on: Callable[[], bool]) -> str | None:
        """Enter the text at an empty prompt. Returns why not, if the pane shows something else.

        A question can be on the screen between turns too. So the text is pasted, which chooses
        nothing in a menu, and Enter follows only once the text has appeared.
        """
        before = self._look(pane)
        if before.busy:
            return "its pane is in copy mode, or takes no input"
        if before.starting:  # what is typed now would reach its first question
            return "its agent is starting"
        if not before.has_typed(text):  # else an earlier try got that far
            if not _EMPTY_PROMPT.fullmatch(before.left) or _MENU_ITEM.match(before.line):
                return "its pane shows a question, or text that someone has typed"
            self._paste(pane, text, "-p")
            deadline = time.monotonic() + _ECHO_SECONDS
            while not self._look(pane).shows_more_of(text, before):
                if time.monotonic() > deadline:
                    return "its pane does not take text now"
                time.sleep(0.1)
            time.sleep(_PAUSE_SECONDS)
        after = self._look(pane)
        if after.busy or not after.shows_more_of(text, before) or not may_go_on():
            return "its pane changed while the ring was typed"
        self._paste(pane, "\r")  # send-keys would reach every pane under synchronize-panes
        return None

    def _look(self, pane: Pane) -> "_Screen":
        facts = "#{cursor_x} #{cursor_y} #{pane_in_mode} #{pane_input_off} #{pane_tty}"
        asked = ["display-message", "-p", "-t", pane.id, facts + " #{pane_current_command}"]
        head, *lines = self._run(*asked, ";", "capture-pane", "-p", "-t", pane.id).split("\n")
        column, row, in_mode, input_off, terminal, program = head.split(" ", 5)
        starting = bool(_AGENT.fullmatch(program)) and (
            not any(lines) or reads_whole_lines(terminal)
        )
        return _Screen(lines, int(row), int(column), "1" in (in_mode, input_off), starting)

    def _paste(self, pane: Pane, text: str, *options: str) -> None:
        buffer = ["-b", f"gitthreads-{os.getpid()}"]
        paste = ["paste-buffer", "-d", *options, *buffer, "-t", pane.id]
        self._run("load-buffer", *buffer, "-", ";", *paste, stdin=text)

    def _run(self, *words: str, stdin: str = "") -> str:
        # The seat names its server, whichever one the caller is in.
        theirs = (environment.TMUX.name, environment.TMUX_TMPDIR.name)
        try:
            result = subprocess.run(
                ["tmux", "-u", *(["-S", self._socket] if self._socket else []), *words],
                input=stdin.encode(),
                env={name: value for name, value in os.environ.items() if name not in theirs},
                capture_output=True,
                timeout=_TMUX_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise TmuxError(f"tmux did not answer within {_TMUX_SECONDS} s") from None
        except OSError as error:
            raise TmuxError("tmux cannot be run", hint="install it, or put it on PATH") from error
        if result.returncode:
            raise TmuxError(f"tmux says: {one_line(result.stderr.decode(errors='replace'), 200)}")
        return result.stdout.decode(errors="replace")


class _Screen:
    def __init__(self, lines: list[str], row: int, column: int, busy: bool, starting: bool) -> None:
        self.busy, self.starting = busy, starting
        self.line = lines[row]
        self.left = self.line[:column]
        self._above = lines[:row]
        self._letters = _letters("".join(lines))

    def has_typed(self, text: str) -> bool:
        """Whether this text and no other is left of the cursor, perhaps wrapped or repeated."""
        typed, wanted = _letters(self.left), _letters(text)
        for line in reversed(self._above):
            if len(typed) % len(wanted) == 0:
                break
            typed = _letters(line) + typed
        return bool(typed) and typed == wanted * (len(typed) // len(wanted))

    def shows_more_of(self, text: str, before: "_Screen") -> bool:
        wanted = _letters(text)
        return self.has_typed(text) or self._letters.count(wanted) > before._letters.count(wanted)


def _letters(text: str) -> str:
    """Without the spaces and borders that an agent adds where it wraps a line."""
    return "".join(filter(str.isalnum, text))
