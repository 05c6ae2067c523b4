"""Changes to an agent's files: all worked out first, so that a refusal leaves nothing half done."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from typing import NamedTuple

from gitthreads.agents.install.scope import Scope
from gitthreads.agents.install.settings_file import JsonSettings
from gitthreads.config import environment
from gitthreads.errors import FileError
from gitthreads.formats.encoding import Source, decode
from gitthreads.store.atomic_write import write_file, write_if_unchanged
from gitthreads.system.files import FileChangedError, file_errors, read_file

_LIMIT = 64 << 20  # an agent's own settings may grow with use
_FOLDERS = "empty folders"


class FileChange(NamedTuple):
    """`action` is `create`, `update` or `remove`."""

    path: str
    action: str
    detail: str


class InstallResult(NamedTuple):
    """`next_steps` is what the user must still do, such as approve the hooks."""

    changes: list[FileChange]
    warnings: list[str]
    next_steps: list[str]


def joined(results: Iterable[InstallResult]) -> InstallResult:
    parts = zip(*results, strict=True)
    return InstallResult(*(list(dict.fromkeys(chain(*part))) for part in parts))


class InstallPlan:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.warnings: list[str] = []
        self.next_steps: list[str] = []
        self._before: dict[str, bytes | None] = {}
        self._after: dict[str, bytes | None] = {}
        self._details: dict[str, list[str]] = {}
        # The objects, lists and folders that were empty before `install`, which `uninstall` keeps.
        self._empties_file = os.path.join(scope.state_dir, f"install-{scope.agent.name}.json")
        self._empties = _read_empties(self._empties_file)
        self._kept_folders = set(self._empties.get(_FOLDERS, ()))

    def read(self, name: str) -> bytes | None:
        """The file's content, with the changes planned so far."""
        if name not in self._before:
            self._before[name] = read_file(self.scope.locate(name), _LIMIT, self.scope.shown(name))
        return self._after.get(name, self._before[name])

    def read_text(self, name: str) -> Source | None:
        data = self.read(name)
        return None if data is None else decode(data, self.scope.shown(name))

    def write(self, name: str, data: bytes | None, detail: str = "") -> None:
        """Plan the file's new content; None removes it."""
        if data != self.read(name):
            self._after[name] = data
            self._details.setdefault(name, []).extend([detail] if detail else [])
            if data == self._before[name]:
                del self._after[name]

    @contextmanager
    def editing(self, name: str, scope: Scope | None = None) -> Iterator[JsonSettings]:
        """A JSON settings file, whose edits join the plan. `scope` names another agent's."""
        source = self.read_text(name)
        empties = self._empties.setdefault(name, {})
        settings = JsonSettings(
            source, self.scope.shown(name), (scope or self.scope).agent.allows_comments, empties
        )
        yield settings
        if settings.details:
            self.write(name, settings.encode(), "; ".join(settings.details))

    def forget_folders(self) -> None:
        """The last step of `uninstall`. They are still kept."""
        self._empties.pop(_FOLDERS, None)

    def result(self) -> InstallResult:
        changes = [
            FileChange(self.scope.shown(name), self._action(name), "; ".join(self._details[name]))
            for name in self._after
        ]
        return InstallResult(changes, self.warnings, self.next_steps)

    def apply(self) -> None:
        """Make every change or, if one fails, none. The caller holds the lock."""
        done = []
        try:
            for name, data in self._after.items():
                self._put(name, data, self._before[name])
                done.append(name)
        except FileError:
            for name in reversed(done):
                with suppress(FileChangedError):  # what someone has written since stays
                    self._put(name, self._before[name], self._after[name])
            raise
        if self._after:
            with suppress(FileError, OSError):  # at worst, `uninstall` drops an empty object
                self._save_empties()

    def _action(self, name: str) -> str:
        if self._after[name] is None:
            return "remove"
        return "create" if self._before[name] is None else "update"

    def _put(self, name: str, data: bytes | None, expected: bytes | None) -> None:
        """Agents rewrite their own settings, and take no lock of ours."""
        location, shown = self.scope.locate(name), self.scope.shown(name)
        with file_errors("write", shown):
            if data is None:
                if read_file(location, _LIMIT, shown) != expected:
                    raise FileChangedError(shown)
                os.unlink(location)
                self._remove_empty_folders(os.path.join(self.scope.root, name))
                return
            is_new = not os.path.exists(location)
            self._note_empty_folder(os.path.join(self.scope.root, name))
            write_if_unchanged(location, data, expected, shown)
            if is_new and not self.scope.repository:  # the agent may keep secrets there later
                os.chmod(location, 0o600)

    def _note_empty_folder(self, file: str) -> None:
        while not os.path.lexists(file := os.path.dirname(file)):
            pass
        if file != self.scope.root and not os.listdir(file):
            self._empties.setdefault(_FOLDERS, {})[file] = ""

    def _remove_empty_folders(self, file: str) -> None:
        kept = (self.scope.root, self.scope.custom_home, environment.XDG_STATE_HOME.read())
        with suppress(OSError):
            while (file := os.path.dirname(file)) not in (*kept, *self._kept_folders):
                os.rmdir(file)

    def _save_empties(self) -> None:
        if any(self._empties.values()):
            self._note_empty_folder(self._empties_file)
            saved = {name: empties for name, empties in self._empties.items() if empties}
            write_file(self._empties_file, json.dumps(saved).encode())
        else:
            os.unlink(self._empties_file)
            self._remove_empty_folders(self._empties_file)


def _read_empties(location: str) -> dict[str, dict[str, str]]:
    try:
        files = json.loads(read_file(location, _LIMIT) or b"{}").items()
        return {name: {key: str(text) for key, text in kept.items()} for name, kept in files}
    except (FileError, ValueError, AttributeError):
        return {}
