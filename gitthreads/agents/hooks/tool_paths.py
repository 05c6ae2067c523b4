"""The files that an agent's tool call reads or edits."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping

_PATH_KEYS = ("file_path", "filePath", "notebook_path", "absolute_path", "path")
_PATCH_MARKS = ("*** Update File: ", "*** Add File: ", "*** Delete File: ")
# Codex has no tool for reading, and uses the shell.
_READERS = ("cat", "sed", "head", "tail", "nl", "less", "more", "bat", "awk", "grep", "rg")
_SHELLS = ("sh", "bash", "zsh")
_COMMAND_CHARACTERS = 10_000
_MOST_FILES = 30


def touched_files(tool_input: object, folder: str) -> list[str]:
    """Real, absolute locations. Relative paths count from `folder`."""
    if not isinstance(tool_input, dict):
        return []
    named = dict.fromkeys(path for path in _named(tool_input, folder) if "\0" not in path)
    return [os.path.realpath(path) for path in list(named)[:_MOST_FILES] if not os.path.isdir(path)]


def _named(tool_input: Mapping[str, object], folder: str) -> Iterator[str]:
    given = map(tool_input.get, _PATH_KEYS)
    yield from (os.path.join(folder, path) for path in given if path and isinstance(path, str))
    command, workdir = tool_input.get("command") or tool_input.get("cmd"), tool_input.get("workdir")
    folder = os.path.join(folder, workdir) if isinstance(workdir, str) else folder
    if isinstance(command, list):
        import shlex

        command = shlex.join(map(str, command))
    if not isinstance(command, str):
        return
    if "*** Begin Patch" in command or command.startswith(_PATCH_MARKS):
        marked = (line for line in command.split("\n") if line.startswith(_PATCH_MARKS))
        yield from (os.path.join(folder, line.partition(": ")[2].strip()) for line in marked)
    elif any(reader in command for reader in _READERS):
        yield from _read_by(command[:_COMMAND_CHARACTERS], folder)


def _read_by(script: str, folder: str) -> Iterator[str]:
    for program, *words in _commands(script):
        program = os.path.basename(program)
        if program == "cd" and words:
            folder = os.path.join(folder, words[-1])
        elif program in _SHELLS and len(words) > 1 and words[-2].endswith("c"):
            yield from _read_by(words[-1], folder)
        elif program in _READERS:
            yield from filter(os.path.isfile, (os.path.join(folder, word) for word in words))


def _commands(script: str) -> list[list[str]]:
    import shlex

    lexer = shlex.shlex(script, posix=True, punctuation_chars=";&|()<>\n")
    lexer.whitespace, lexer.whitespace_split = " \t\r", True
    commands: list[list[str]] = [[]]
    try:
        for word in lexer:
            if word == "<<":  # what follows is a document, not commands
                break
            if word and not word.strip(";&|()\n"):
                commands.append([])
            else:
                commands[-1].append(word)
    except ValueError:  # a quote is left open; the words before it still count
        pass
    return list(filter(None, commands))
