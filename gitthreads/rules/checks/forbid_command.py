"""`--forbid-command PATTERN`: a simple command matches. A mention in quotes does not."""

import re
from collections.abc import Iterator, Sequence
from itertools import dropwhile, pairwise

from gitthreads.knowledge.patterns import Scope, regex, utf8
from gitthreads.rules.change import Breach, Work
from gitthreads.system.shell_words import Command, Quoted

# Their arguments are only text or files, so a match must start at the program.
_READERS = {
    "echo",
    "printf",
    "cat",
    "grep",
    "rg",
    "ls",
    "head",
    "tail",
    "which",
    "man",
    "gitthreads",
}
# They run a command that is among their arguments.
_RUNNERS = {"env", "sudo", "xargs", "find", "nice", "timeout", "time", "watch"}


def breaches(pattern: str, _scope: Scope, work: Work) -> Iterator[Breach]:
    for command in work.commands:
        if _matches(pattern, command):
            yield Breach(text=" ".join(command.words))
    if re.search(r"\\\||\[\|\]|&&", pattern):  # as in `curl .*\| *sh`
        for chain in _chains(work.commands):
            if regex(pattern).search(utf8(chain)):
                yield Breach(text=chain)


def _matches(pattern: str, command: Command) -> bool:
    """A quoted word, as in `uv add "rich>=13"`, counts in a match that starts at the program."""
    forms = [[command.program, *command.arguments], command.words]
    if command.program == "git":
        forms.append([command.program, *_from_subcommand(command.arguments)])
    if not _RUNNERS.isdisjoint(command.words[:1]):
        unquoted = (
            at for at, word in enumerate(command.words[:40]) if not isinstance(word, Quoted)
        )
        forms += (command.words[at:] for at in unquoted)
    for words in forms:
        single = (word if len(word.split()) == 1 else "…" for word in words)
        if regex(pattern).match(utf8(" ".join(single))):
            return True
    return command.program not in _READERS and any(
        regex(pattern).search(utf8(_bare(words))) for words in forms[:3]
    )


def _from_subcommand(words: list[str]) -> Iterator[str]:
    """Without git's own options, such as `-C PATH`."""
    pairs = dropwhile(
        lambda p: p[0] in ("-C", "-c") or p[1].startswith("-"), pairwise(["", *words])
    )
    return (word for _, word in pairs)


def _chains(commands: Sequence[Command]) -> Iterator[str]:
    """Each pipeline or `&&` list, from each of its commands to its end."""
    rest = ""
    for command in reversed(commands):
        is_joined = command.ending in ("|", "&&") and rest
        rest = (
            f"{_bare(command.words)} {command.ending} {rest}" if is_joined else _bare(command.words)
        )
        if is_joined:
            yield rest[:2000]


def _bare(words: list[str]) -> str:
    return " ".join("…" if isinstance(word, Quoted) else word for word in words)
