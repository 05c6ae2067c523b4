"""Splitting a shell script into its simple commands, without running any of it.

shlex cannot do this: it knows neither here-documents nor a `$(...)` inside quotes.
"""

import os
import re

_OPERATOR = re.compile(r"&&|\|\||\|&|[;&|\n()]")
_REDIRECTION = re.compile(r"[0-9]*(?:<<<|<<-?|>>|&>>?|[<>]&|>\||[<>])[ \t]*")
COMMAND_PREFIXES = {
    *("!", "{", "if", "then", "elif", "else", "while", "until", "do"),
    *("env", "command", "exec", "time", "nohup", "sudo"),
}
_MAX_DEPTH = 32
SUBSTITUTION = "$(…)"  # what stands in a word for the output of a command


class ShellSyntaxError(Exception):
    """The script has an unclosed quote or substitution, or is nested too deeply."""


class Command:
    """`captured` means inside `$(...)`; `ending` is the operator that follows, if any.

    `words` is the whole command, and `inputs` the files that it reads with `<`.
    """

    def __init__(self, words: list[str], ending: str, captured: bool, inputs: list[str]) -> None:
        self.words = words
        self.inputs = inputs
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


def simple_commands(script: str) -> list[Command]:
    splitter = _Splitter(script)
    splitter.read_commands(None, 0)
    return splitter.commands


class _Splitter:
    def __init__(self, script: str) -> None:
        self.commands: list[Command] = []
        self._script = script
        self._position = 0
        self._here_documents: list[str] = []

    def read_commands(self, closer: str | None, depth: int) -> None:
        if depth > _MAX_DEPTH:
            raise ShellSyntaxError
        script, parentheses = self._script, 0
        words: list[str] = []
        inputs: list[str] = []
        while self._position < len(script):
            char = script[self._position]
            if char == closer and (closer == "`" or not parentheses):
                break
            if char in " \t" or script.startswith("\\\n", self._position):
                self._position += 2 if char == "\\" else 1
            elif char == "#":
                self._position = self._end_of_line()
            elif redirection := _REDIRECTION.match(script, self._position):
                self._position = redirection.end()
                target = self._read_word(closer, depth)
                if "<<" in redirection[0] and "<<<" not in redirection[0]:
                    self._here_documents.append(target)
                elif redirection[0].strip() in ("<", "0<"):
                    inputs.append(target)
            elif operator := _OPERATOR.match(script, self._position):
                parentheses += {"(": 1, ")": -1}.get(char, 0)
                self._position = operator.end()
                self._end_command(words, inputs, operator[0], depth)
                if char == "\n":
                    self._skip_here_documents()
            else:
                words.append(self._read_word(closer, depth))
        if closer and self._position >= len(script):
            raise ShellSyntaxError
        self._position += 1
        self._end_command(words, inputs, "", depth)

    def _end_command(self, words: list[str], inputs: list[str], ending: str, depth: int) -> None:
        if words or inputs:
            self.commands.append(Command(list(words), ending, depth > 0, list(inputs)))
        inputs.clear()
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
                self.read_commands("`" if char == "`" else ")", depth + 1)
                parts.append(SUBSTITUTION)
            else:
                parts.append(char)
        if quoted:
            raise ShellSyntaxError
        return "".join(parts)

    def _skip_here_documents(self) -> None:
        for delimiter in self._here_documents:
            while self._position < len(self._script):
                start, self._position = self._position, self._end_of_line() + 1
                if self._script[start : self._position].strip() == delimiter:
                    break
        self._here_documents.clear()

    def _end_of_line(self) -> int:
        end = self._script.find("\n", self._position)
        return len(self._script) if end < 0 else end
