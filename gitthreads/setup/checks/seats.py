"""Rings and heartbeats that press keys in a pane, whatever it shows."""

import re
from collections.abc import Iterator

from gitthreads.errors import FileError
from gitthreads.setup.checks.finding import Finding, from_error
from gitthreads.setup.checks.snapshot import Snapshot
from gitthreads.text import shell_word
from gitthreads.watch.heartbeats import Heartbeats
from gitthreads.watch.seats.registry import Seats

_SENDS_KEYS = re.compile(r"\bsend-keys\b|\btmux\b.*\ssend(-k\w*)?\s", re.DOTALL)
_DANGER = "uses tmux send-keys, whose Enter would approve a permission prompt"


def raw_keys(snapshot: Snapshot) -> Iterator[Finding]:
    errors: list[FileError] = []
    for seat in Seats(snapshot.repository).all(errors).values():
        if _SENDS_KEYS.search(seat.ring):
            hint = f"run `gitthreads seat register {shell_word(seat.name)} --tmux TARGET`"
            yield Finding("seats", "warning", f"the ring of {seat.name} {_DANGER}", hint)
    for beat in Heartbeats(snapshot.repository).all(errors):
        if beat.armed and _SENDS_KEYS.search(" ".join(beat.command)):
            seat_word, label = shell_word(beat.seat), shell_word(beat.label)
            arm = f"gitthreads heartbeat --as {seat_word} --label {label}"
            hint = f"run `{arm} -- gitthreads seat ring {seat_word}`"
            yield Finding("seats", "warning", f"the heartbeat {beat.label} {_DANGER}", hint)
    yield from (from_error("seats", error) for error in errors)
