"""Agents at their own prompt, in the panes of a private tmux server."""

import os
import time

from tests.support.processes import eventually


class Tmux:
    def __init__(self, agent):
        self._agent = agent
        self.socket = f"{os.environ['TMUX_TMPDIR']}/socket"
        self("new-session", "-d", "-s", "idle", "cat")

    def __call__(self, *words):
        return self._agent.repo.call("tmux", "-f", "/dev/null", "-S", self.socket, *words).stdout

    def start(self, seat, folder=None):
        """Start the agent as `seat`, in a session of that name."""
        command = ["env", f"GITTHREADS_AUTHOR={seat}", self._agent.name]
        self(
            "new-session",
            "-d",
            "-s",
            seat,
            "-x",
            "120",
            "-y",
            "50",
            "-c",
            folder or self._agent.repo.path,
            *command,
        )

    def get_ready(self, seat, asks=True):
        if asks:
            self.wait_for(seat, self._agent.first_question)
            self.press(seat, *self._agent.first_answer)
        self.wait_for(seat, self._agent.ready)

    def screen(self, seat):
        return self("capture-pane", "-p", "-t", f"={seat}:")

    def wait_for(self, seat, text):
        eventually(lambda: text in self.screen(seat) or time.sleep(0.3), 180)

    def press(self, seat, *keys):
        for key in keys:
            time.sleep(0.7)  # keys that come faster are taken for a paste
            self("send-keys", "-t", f"={seat}:", key)

    def ask(self, seat, prompt):
        """One turn. Returns its request."""
        self._agent.model.script(prompt, f"Answered {prompt}")
        self.press(seat, prompt, "Enter")
        self.wait_for(seat, f"Answered {prompt}")
        return self._agent.model.received(prompt)[-1]

    def close(self):
        for seat in self("list-sessions", "-F", "#{session_name}").split():
            print(f"--- {seat}\n{self.screen(seat).strip()}")
            print("cursor:", self("display", "-p", "-t", f"={seat}:", "#{cursor_x} #{cursor_y}"))
        self("kill-server")
