"""Splitting a shell script into its simple commands, without running any of it.

shlex cannot do this: it knows neither here-documents nor a `$(...)` inside quotes.
"""

import os
import re
from collections.abc import Iterator
from itertools import pairwise

_OPERATOR = r"&&|\|\||\|&|[;&|\n()]"
_REDIRECTION = r"[0-9]*(?:<<<|<<-?|>>|&>>?|[<>]&|>\||[<>])[ \t]*"
COMMAND_PREFIXES = {
    *("!", "{", "if", "then", "elif", "else", "while", "until", "do"),
    *("env", "command", "exec", "time", "nohup", "sudo"),
}
_SHELLS = ("sh", "bash", "dash", "zsh")
_MAX_DEPTH = 32
_LONGEST_SCRIPT = 100_000
SUBSTITUTION = "$(…)"  # what stands in a word for the output of a command


class ShellSyntaxError(Exception):
    """The script has an unclosed quote or substitution, or is nested too deeply."""


class Quoted(str):
    """A word that starts with a quotation mark."""


class Command:
    """`captured` means inside `$(...)`; `ending` is the operator that follows, if any.

    `subshell` has the start of each `(` around it. `words` is the whole command.
    `inputs` and `outputs` are the files after `<` and `>`, and `fed` is the text after `<<`.
    """

    def __init__(
        self, words: list[str], ending: str, captured: bool, redirections: list[tuple[str, str]]
    ) -> None:
        self.words = words
        self.inputs = [file for sign, file in redirections if sign in ("<", "0<")]
        self.outputs = [file for sign, file in redirections if sign.endswith((">", ">|"))]
        self.fed = "".join(text for sign, text in redirections if sign == "<<<")
        start = 0
        while start < len(words) and (
            words[start] in COMMAND_PREFIXES or re.match(r"[A-Za-z_]\w*=", words[start])
        ):
            start += 1
        if words[start : start + 1] == ["timeout"]:
            start += 2
        self.program = os.path.basename(words[start]) if start < len(words) else ""
        self.arguments = words[start + 1 :]
        self.ending = ending
        self.captured = captured
        self.subshell: tuple[int, ...] = ()


def simple_commands(script: str) -> list[Command]:
    splitter = _Splitter(script)
    splitter.read_commands(None, 0)
    return splitter.commands


def commands_run(script: str, folder: str = "", depth: int = 0) -> Iterator[tuple[Command, str]]:
    """Each command and the folder that it runs in, following `cd` and what a shell is given.

    A folder that only the shell could work out has a `$` in it.
    A script that cannot be split, or is too long for a hook to split, gives none.
    """
    if len(script) > _LONGEST_SCRIPT or depth > 3:
        return
    try:
        commands = simple_commands(script)
    except ShellSyntaxError:
        return
    visited: dict[tuple[int, ...], list[str]] = {(): [folder]}  # in each subshell
    piped = ""
    for command in commands:
        around = (command.subshell[:end] for end in range(len(command.subshell), -1, -1))
        trail = next(visited[each] for each in around if each in visited)
        folder, words = trail[-1], command.arguments
        yield command, folder
        if command.program == "popd" or [command.program, *words] == ["cd", "-"]:
            visited[command.subshell] = trail[:-1] or ["$OLDPWD"]
        elif command.program in ("cd", "pushd"):
            target = os.path.expanduser(words[-1] if words else "~")
            visited[command.subshell] = [*trail[-9:], os.path.join(folder, target)]
        elif command.program == "eval":
            yield from commands_run(" ".join(words), folder, depth + 1)
        elif command.program in _SHELLS:
            for flag, inner in pairwise(words):
                if re.fullmatch("-[a-z]*c", flag):
                    yield from commands_run(inner, folder, depth + 1)
            if "-s" in words or all(re.fullmatch("-[eluvxo]*|pipefail", word) for word in words):
                yield from commands_run(command.fed or piped, folder, depth + 1)
        piped = command.fed if (command.program, command.ending) == ("cat", "|") else ""


class _Splitter:
    def __init__(self, script: str) -> None:
        self.commands: list[Command] = []
        self._script = script
        self._position = 0
        self._here_documents: list[tuple[Command, str]] = []
        self._subshell: tuple[int, ...] = ()

    def read_commands(self, closer: str | None, depth: int) -> None:
        if depth > _MAX_DEPTH:
            raise ShellSyntaxError
        script, parentheses = self._script, 0
        redirection_at, operator_at = re.compile(_REDIRECTION).match, re.compile(_OPERATOR).match
        words: list[str] = []
        redirections: list[tuple[str, str]] = []
        while self._position < len(script):
            char = script[self._position]
            if char == closer and (closer == "`" or not parentheses):
                break
            if char in " \t" or script.startswith("\\\n", self._position):
                self._position += 2 if char == "\\" else 1
            elif char == "#":
                self._position = self._end_of_line()
            elif redirection := redirection_at(script, self._position):
                self._position = redirection.end()
                redirections.append((redirection[0].strip(), self._read_word(closer, depth)))
            elif operator := operator_at(script, self._position):
                parentheses += {"(": 1, ")": -1}.get(char, 0)
                self._position = operator.end()
                self._end_command(words, redirections, operator[0], depth)
                if char == "(":
                    self._subshell = (*self._subshell[-_MAX_DEPTH:], self._position)
                elif char == ")":
                    self._subshell = self._subshell[:-1]
                if char == "\n":
                    self._read_here_documents()
            else:
                word = self._read_word(closer, depth)
                words.append(Quoted(word) if char in "'\"" else word)
        if closer and self._position >= len(script):
            raise ShellSyntaxError
        self._position += 1
        self._end_command(words, redirections, "", depth)

    def _end_command(
        self, words: list[str], redirections: list[tuple[str, str]], ending: str, depth: int
    ) -> None:
        command = Command(list(words), ending, depth > 0, redirections)
        command.subshell = self._subshell
        if words or command.inputs or command.outputs:
            self.commands.append(command)
        ends = (word for sign, word in redirections if re.fullmatch("[0-9]*<<-?", sign))
        self._here_documents += ((command, delimiter) for delimiter in ends)
        redirections.clear()
        words.clear()

    def _read_word(self, closer: str | None, depth: int) -> str:
        script, parts, quoted = self._script, [], False
        while self._position < len(script):
            char = script[self._position]
            if not quoted and (char in " \t\n;&|()<>" or char == closer):
                break
            self._position += 1
            if char == '"':
                quoted = not quoted
            elif char == "\\":
                parts.append(script[self._position : self._position + 1].strip("\n"))
                self._position += 1
            elif char == "'" and not quoted:
                if (end := script.find("'", self._position)) < 0:
                    raise ShellSyntaxError
                parts.append(script[self._position : end])
                self._position = end + 1
            elif char == "`" or (char == "$" and script.startswith("(", self._position)):
                self._position += char == "$"
                outer, self._subshell = self._subshell, (*self._subshell, self._position)
                self.read_commands("`" if char == "`" else ")", depth + 1)
                self._subshell = outer
                parts.append(SUBSTITUTION)
            else:
                parts.append(char)
        if quoted:
            raise ShellSyntaxError
        return "".join(parts)

    def _read_here_documents(self) -> None:
        for command, delimiter in self._here_documents:
            first = self._position
            while (start := self._position) < len(self._script):
                self._position = self._end_of_line() + 1
                if self._script[start : self._position].strip() == delimiter:
                    break
            command.fed = self._script[first:start]
        self._here_documents.clear()

    def _end_of_line(self) -> int:
        end = self._script.find("\n", self._position)
        return len(self._script) if end < 0 else end
