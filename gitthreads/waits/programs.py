"""The files that a shell command runs directly, as opposed to those that it only reads."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from glob import glob

from gitthreads.system.shell_words import (
    COMMAND_PREFIXES,
    SUBSTITUTION,
    Command,
    ShellSyntaxError,
    simple_commands,
)

_SHELL = re.compile(r"(ba|da|a|k|mk|z|c|tc|fi)?sh|source|\.|eval")
_INTERPRETER = re.compile(
    r"(python|pypy|node|nodejs|deno|bun|tsx|ts-node|ruby|perl|php|lua|luajit|Rscript|julia|pwsh"
    r"|tclsh|expect|java|go|swift|elixir|groovy|bats|pytest)[0-9.]*"
)
# Each runs a command that is among its arguments.
_WRAPPERS = {
    *COMMAND_PREFIXES,
    *("doas", "timeout", "nice", "ionice", "stdbuf", "setsid", "xargs"),
    *("busybox", "uv", "poetry", "pipenv", "pdm", "hatch", "pixi", "conda", "npx", "bundle"),
}
# Each takes its program after -f, or else from a file with one of these names.
_FILE_OPTION = {
    **dict.fromkeys(("awk", "gawk", "mawk", "sed", "jq"), ()),
    **dict.fromkeys(("make", "gmake"), ("GNUmakefile", "makefile", "Makefile")),
    "just": ("justfile", "Justfile", ".justfile"),
}
_PRELOADS = ("-r", "--require", "--import", "--env-file", "--config")
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)", re.DOTALL)
_MAX_DEPTH = 8


def programs_run_by(predicate: str, root: str) -> set[str]:
    """The absolute paths of existing files. The predicate starts in `root`, and is not run."""
    return set(_Finder(root).in_script(predicate, 0))


class _Finder:
    def __init__(self, root: str) -> None:
        self._folders = [root]  # a `cd` may be undone or skipped, so every one counts
        self._variables = {name: [value] for name, value in os.environ.items()} | {"PWD": [root]}

    def in_script(self, script: str, depth: int) -> Iterator[str]:
        try:
            commands = simple_commands(script)
        except ShellSyntaxError:  # bash may still run part of it
            yield from self._files(re.split(r"""[\s;&|()<>'"`]+""", script))
            return
        for at, command in enumerate(commands):
            fed = list(command.inputs)
            beside = at + 1 if command.ending == "(" else at - 1  # as in `bash <(cat x)`
            for feeder in filter(_prints_files, commands[beside : beside + 1]):
                fed += [*feeder.arguments, *feeder.inputs]
            yield from self._in_command(command.words, fed, depth)

    def _in_command(self, words: list[str], fed: list[str], depth: int) -> Iterator[str]:
        """`fed` names the files whose text reaches the command by a pipe, `<` or `$(cat …)`."""
        if not words or depth > _MAX_DEPTH:
            return
        first, *rest = words
        if assigned := _ASSIGNMENT.fullmatch(first):
            self._variables[assigned[1]] = self._expand(assigned[2])
            yield from self._in_command(rest, fed, depth)
            return
        yield from self._as_command(first)
        name = os.path.basename(self._expand(first)[0])
        if name == "export":
            yield from self._in_command(rest, fed, depth)
        elif name == "for" and rest:
            self._variables[rest[0]] = rest[2:] or [""]
        elif name in ("cd", "pushd"):
            self._enter(rest)
        elif name in _WRAPPERS:
            self._enter(_values_of(rest, "-C", "--chdir", "--directory"))
            start = next((at for at, word in enumerate(rest) if self._starts_command(word)), 0)
            yield from self._in_command(rest[start:], fed, depth + 1)
        elif name in _FILE_OPTION:
            self._enter(_values_of(rest, "-C", "--directory") if _FILE_OPTION[name] else [])
            named = _values_of(rest, "-f", "--file", "--from-file", "--justfile")
            yield from self._files(named or _FILE_OPTION[name])
        elif _SHELL.fullmatch(name) or _INTERPRETER.fullmatch(name):
            yield from self._interpreted(name, rest, fed, depth)
        elif not shutil.which(name):  # as in `uv run check.py`
            yield from self._files([first])

    def _interpreted(self, name: str, rest: list[str], fed: list[str], depth: int) -> Iterator[str]:
        is_shell = _SHELL.fullmatch(name)
        inline = r"-[a-z]*c[a-z]*" if is_shell else r"-[A-Za-z]{0,3}[ceE]|--eval"
        for at, (before, word) in enumerate(zip(["", *rest], rest, strict=False)):
            if name == "eval" or (re.fullmatch(inline, before) and word[:1] != "-"):
                script = " ".join(rest) if name == "eval" else word
                if is_shell:
                    self._variables |= {str(n): [text] for n, text in enumerate(rest[at + 1 :])}
                    yield from self.in_script(script, depth + 1)
                yield from self._files(fed if script.startswith(SUBSTITUTION) else [])
                return
            if before == "-m" and name.startswith(("python", "pypy")):
                module = word.replace(".", "/")
                ends = [".py", "/__init__.py", "/__main__.py"]
                yield from self._files(top + module + end for top in ("", "src/") for end in ends)
                return
            ends = ["", ".js", "/index.js", "/__main__.py"]
            found = [] if word[:1] == "-" else self._files(word + end for end in ends)
            yield from found
            if found and before not in _PRELOADS:
                return
        yield from self._files(fed)

    def _starts_command(self, word: str) -> bool:
        if word in ("run", "exec"):
            return False
        is_known = word in _WRAPPERS or _SHELL.fullmatch(word) or _INTERPRETER.fullmatch(word)
        is_builtin = word in ("cd", "for", "[[") or _ASSIGNMENT.fullmatch(word)
        return bool(is_known or is_builtin or self._as_command(word) or self._files([word]))

    def _as_command(self, word: str) -> list[str]:
        search = self._variables.get("PATH", [""])[0].split(os.pathsep)
        return [
            path
            for name in self._expand(word)
            for path in self._files(
                [name] if "/" in name else [os.path.join(folder, name) for folder in search]
            )
        ]

    def _enter(self, words: list[str]) -> None:
        self._folders += [path for path in self._paths(words) if os.path.isdir(path)][:16]

    def _files(self, words: Iterable[str]) -> list[str]:
        return [path for path in self._paths(words) if os.path.isfile(path)]

    def _paths(self, words: Iterable[str]) -> set[str]:
        names = [name for word in words for name in self._expand(word) if "\0" not in name]
        return {
            os.path.normpath(os.path.join(folder, match))
            for name in names
            for folder in self._folders
            for match in [name, *glob(name, root_dir=folder)]
        }

    def _expand(self, word: str) -> list[str]:
        # Before a path, a substitution is nearly always `pwd` or `git rev-parse --show-toplevel`.
        word = word.replace(SUBSTITUTION, self._folders[0])
        word = os.path.expanduser(word) if "\0" not in word else word
        variable = r"\$\{?(\w+)\}?"
        if whole := re.fullmatch(variable, word):
            return self._variables.get(whole[1], [""])
        return [re.sub(variable, lambda found: self._variables.get(found[1], [""])[0], word)]


def _prints_files(command: Command) -> bool:
    return command.program in ("cat", "") and (command.captured or command.ending in ("|", ")"))


def _values_of(words: list[str], *options: str) -> list[str]:
    """The values of these options, written as `-f X`, `-ef X`, `-fX` or `--file=X`."""
    values = []
    for word, following in zip(words, [*words[1:], ""], strict=False):
        name, equals, value = word.partition("=")
        if word in options or (re.fullmatch("-[a-zA-Z]{2,3}", word) and f"-{word[-1]}" in options):
            values.append(following)
        elif equals and name in options:
            values.append(value)
        elif word[:2] in options:
            values.append(word[2:])
    return values
