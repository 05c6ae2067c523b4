"""`--forbid-command PATTERN`: a simple command matches. A mention in quotes does not."""

from collections.abc import Iterator

from gitthreads.knowledge.patterns import Scope, regex, utf8
from gitthreads.rules.work import Breach, Work
from gitthreads.system.shell_words import Command, Quoted

# Their arguments are only text.
_PRINTERS = ("echo", "printf")


def breaches(pattern: str, _scope: Scope, work: Work) -> Iterator[Breach]:
    for command in work.commands:
        if _matches(pattern, command):
            yield Breach(text=" ".join(command.words))


def _matches(pattern: str, command: Command) -> bool:
    """A quoted word, as in `uv add "rich>=13"`, counts in a match that starts at the program."""
    arguments = [] if command.program in _PRINTERS else command.arguments
    start = command.words[: len(command.words) - len(command.arguments)]
    bare = ["…" if isinstance(word, Quoted) else word for word in arguments]
    single = [word if len(word.split()) == 1 else "…" for word in arguments]
    return any(
        regex(pattern).search(_joined(head, bare)) or regex(pattern).match(_joined(head, single))
        for head in {(command.program,), tuple(start)}
    )


def _joined(head: tuple[str, ...], arguments: list[str]) -> bytes:
    return utf8(" ".join([*head, *arguments]))
