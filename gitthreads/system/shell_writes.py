"""The files that shell commands write by hand, where their words alone show that."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile

from gitthreads.system.shell_words import Command, Quoted

_VARIABLE = r"\$(\w+|\{\w+\})"
# After one of these, a variable may have another value, or some of its values may be passed over.
_CHOOSING = {"[", "[[", "test", "case", "grep", "read", "continue"}
# Any other program may be the generator, for which a file was removed.
_PLAIN = {"", "rm", "mv", "cp", "git", "ls", "echo", "cat", "cd", "true", "done", "fi"}
_MOST_FOLDERS = 2000


def files_written(run: Sequence[tuple[Command, str]], start: str) -> Iterator[str]:
    """By redirection, `tee`, `sed -i`, `perl -i`, `cp`, `mv` or `rm`. It follows `for` and `find`.

    `run` is what `commands_run` gave for a script that starts in the folder `start`.
    """
    values: dict[str, list[str]] = {}
    last_made = max((at for at, (one, _) in enumerate(run) if one.program not in _PLAIN), default=0)
    for at, (command, folder) in enumerate(run):
        program = command.program
        words = [each for word in command.arguments for each in _values(word, values)]
        if program in _CHOOSING or command.words[:1] == ["if"]:
            values.clear()
        elif program == "for" and words:
            values[words[0]] = _globbed(words[2:], folder)
        elif not program:
            values |= {w.partition("=")[0]: [w.partition("=")[2]] for w in command.words}
        elif program == "find" and "-exec" in words:
            program, *words = _under_find(words, words[words.index("-exec") + 1 :], folder)
        elif program == "xargs" and (find := run[at - 1][0]).program == "find":
            inner = [word for word in words if word not in ("-0", "-r")]
            program, *words = _under_find(find.arguments, [*inner, "{}"], folder)
        names = [each for word in command.outputs for each in _values(word, values)]
        names += _written_by(program, words, folder, is_made_again=at < last_made)
        # A variable or a substitution may lead anywhere.
        paths = (os.path.join(folder, os.path.expanduser(name)) for name in names)
        yield from (path for path in paths if not re.search(r"[$\0]", path.removeprefix(start)))


def _written_by(program: str, words: list[str], folder: str, is_made_again: bool) -> list[str]:
    if program == "git" and words[:1] in (["rm"], ["mv"]):
        program, *words = words
    flags = " ".join(word for word in words if word.startswith("-"))
    names = [word for word in words if not word.startswith("-")]
    if program == "tee":
        return names
    if program in ("sed", "perl") and re.search(r"(^| )(-[nprsE0-9]*i|--in-place)", flags):
        return _files(names, folder)
    # Other flags give the words another meaning, as `-t` and `--cached` do.
    if program not in ("cp", "mv", "rm") or not re.fullmatch(r"(--force|[-afpqrRv ])*", flags):
        return []
    targets = [names.pop()] if names and program != "rm" else []
    if targets and os.path.isdir(os.path.join(folder, targets[0])):
        targets = [f"{targets[0]}/{os.path.basename(name)}" for name in _globbed(names, folder)]
    return targets if program == "cp" or is_made_again else targets + _files(names, folder)


def _under_find(arguments: list[str], inner: list[str], folder: str) -> list[str]:
    """An editor's words, with the files found for `{}`. With any test but a name, none is known."""
    from fnmatch import fnmatchcase  # few commands need it

    selection = list(takewhile(lambda word: word != "-exec", arguments))
    roots = list(takewhile(lambda word: not word.startswith(("-", "!", "(")), selection))
    tests = " ".join([*selection[len(roots) :], ""]).replace("-type f ", "")
    known = re.fullmatch(r"(?:-name (\S+) )?(?:-print0? )?", tests)
    if not known or not inner or inner[0] not in ("sed", "perl") or "\0" in "".join(roots):
        return [""]
    found = [
        Quoted(os.path.abspath(f"{parent}/{name}"))
        for root in _globbed(roots or ["."], folder)
        for parent, _, names in islice(os.walk(os.path.join(folder, root)), _MOST_FOLDERS)
        for name in names
        if fnmatchcase(name, known[1] or "*")
    ]
    return [each for word in inner for each in (found if word == "{}" else [word])]


def _values(word: str, values: dict[str, list[str]]) -> list[str]:
    """The word, once for each value of its first variable."""
    found = re.search(_VARIABLE, word)
    if not found or (name := found[1].strip("{}")) not in values:
        return [word]
    return [word.replace(found[0], value, 1) for value in values[name]]


def _globbed(words: list[str], folder: str) -> list[str]:
    names = []
    for word in words:
        if "*" in word and "\0" not in folder + word and not isinstance(word, Quoted):
            from glob import glob  # few commands need it

            names += glob(word, root_dir=folder or None)
        else:
            names.append(word)
    return names


def _files(words: list[str], folder: str) -> list[str]:
    return [name for name in _globbed(words, folder) if os.path.isfile(os.path.join(folder, name))]
