"""Changes to an agent's files: all worked out first, so that a refusal leaves nothing half done."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from gitthreads.agents.install.settings_file import SettingsFile
from gitthreads.agents.install.sites import Site
from gitthreads.config import environment
from gitthreads.errors import FileError
from gitthreads.formats.encoding import Source, decode
from gitthreads.store.files import write_file
from gitthreads.system.files import failure, read_file

_LIMIT = 64 << 20  # ~/.claude.json grows with use


class Change(NamedTuple):
    """`action` is `create`, `update` or `remove`."""

    path: str
    action: str
    detail: str


class Outcome(NamedTuple):
    """`next_steps` is what the user must still do, such as approve the hooks."""

    changes: list[Change]
    warnings: list[str]
    next_steps: list[str]


class Plan:
    def __init__(self, site: Site) -> None:
        self.site = site
        self.warnings: list[str] = []
        self.next_steps: list[str] = []
        self._before: dict[str, bytes | None] = {}
        self._after: dict[str, bytes | None] = {}
        self._details: dict[str, list[str]] = {}
        # Which objects and lists were there, empty, before `install`: the file cannot say.
        self._receipt_file = os.path.join(site.state_dir, f"install-{site.agent.name}.json")
        self._receipt = _read_receipt(self._receipt_file)

    def read(self, name: str) -> bytes | None:
        """The file as it will be."""
        if name not in self._before:
            self._before[name] = read_file(self.site.locate(name), _LIMIT, self.site.shown(name))
        return self._after.get(name, self._before[name])

    def read_text(self, name: str) -> Source | None:
        data = self.read(name)
        return None if data is None else decode(data, self.site.shown(name))

    def write(self, name: str, data: bytes | None, detail: str = "") -> None:
        """Plan the file's new content; None removes it."""
        if data != self.read(name):
            self._after[name] = data
            self._details.setdefault(name, []).extend([detail] if detail else [])

    @contextmanager
    def editing(self, name: str) -> Iterator[SettingsFile]:
        """A JSON settings file, whose edits join the plan."""
        source = self.read_text(name)
        empties = self._receipt.setdefault(name, {})
        settings = SettingsFile(
            source, self.site.shown(name), self.site.agent.allows_comments, empties
        )
        yield settings
        if settings.details:
            self.write(name, settings.encode(), "; ".join(settings.details))

    def outcome(self) -> Outcome:
        changes = [
            Change(self.site.shown(name), self._action(name), "; ".join(self._details[name]))
            for name in self._after
        ]
        return Outcome(changes, self.warnings, self.next_steps)

    def apply(self) -> None:
        """Make every change or, if one fails, none. The caller holds the lock."""
        done = []
        try:
            for name, data in self._after.items():
                self._put(name, data)
                done.append(name)
        except FileError:
            for name in reversed(done):
                self._put(name, self._before[name])
            raise
        if self._after:
            with suppress(FileError, OSError):  # without it, `uninstall` only tidies a little more
                self._save_receipt()

    def _action(self, name: str) -> str:
        if self._after[name] is None:
            return "remove"
        return "create" if self._before[name] is None else "update"

    def _put(self, name: str, data: bytes | None) -> None:
        location, shown = self.site.locate(name), self.site.shown(name)
        try:
            if data is None:
                os.unlink(location)
                self._remove_empty_folders(os.path.join(self.site.root, name))
                return
            is_new = not os.path.exists(location)
            write_file(location, data, shown)
            if is_new and not self.site.repository:  # the agent may keep secrets there later
                os.chmod(location, 0o600)
        except OSError as error:
            raise failure("write", shown, error) from error

    def _remove_empty_folders(self, file: str) -> None:
        kept = (self.site.root, self.site.moved_to, environment.XDG_STATE_HOME.read())
        with suppress(OSError):
            while (file := os.path.dirname(file)) not in kept:
                os.rmdir(file)

    def _save_receipt(self) -> None:
        if receipt := {name: empties for name, empties in self._receipt.items() if empties}:
            write_file(self._receipt_file, json.dumps(receipt).encode())
        else:
            os.unlink(self._receipt_file)
            self._remove_empty_folders(self._receipt_file)


def _read_receipt(location: str) -> dict[str, dict[str, str]]:
    try:
        files = json.loads(read_file(location, _LIMIT) or b"{}").items()
        return {name: {key: str(text) for key, text in kept.items()} for name, kept in files}
    except (FileError, ValueError, AttributeError):
        return {}
