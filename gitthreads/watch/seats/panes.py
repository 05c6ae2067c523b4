"""A seat's tmux pane, and whether its agent is still in it."""

from gitthreads.git.repository import Repository
from gitthreads.system.identity import is_alive
from gitthreads.watch.seats.registry import Seat
from gitthreads.watch.seats.tmux import Pane, Tmux, TmuxError
from gitthreads.watch.seats.turns import known_agent


class GoneError(TmuxError):
    """The pane has closed, or the agent has left it."""


def pane_of(repository: Repository, seat: Seat) -> Pane:
    lineage = known_agent(repository, seat.name)["lineage"]
    panes = Tmux(seat.tmux_socket).panes(seat.tmux)
    if seat.tmux_server:  # a new server gives the same ids to other panes
        panes = [pane for pane in panes if pane.server == seat.tmux_server]
    if not panes:
        raise GoneError(f"no tmux pane {seat.tmux}")
    own = [pane for pane in panes if pane.process in lineage]
    if own and not is_alive(lineage[0]):
        raise GoneError("its agent has exited")
    if len(own or panes) > 1:
        raise TmuxError(
            f"{seat.tmux} names {len(panes)} tmux panes",
            hint="register the seat with --tmux SESSION:WINDOW.PANE",
        )
    return (own or panes)[0]
