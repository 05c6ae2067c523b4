import re

import pytest
from rich.cells import cell_len

from gitthreads.cli.parser import build_parser
from gitthreads.cli.registry import COMMANDS
from gitthreads.cli.render.output import wrap_remark
from gitthreads.cli.suggestions import _OTHER_WORDS, suggest_commands
from tests.cli.test_cli import on_a_terminal


def listed(text):
    return re.findall(r"(?m)^  ([a-z-]+)  ", text)


def test_the_first_screen_fits_a_terminal_and_help_has_the_rest(repo):
    screen = repo.run().stdout
    assert len(screen.splitlines()) < 24 and max(map(len, screen.splitlines())) < 80
    assert {"open", "append", "recall", "why", "install", "browse"} < set(listed(screen))
    for asked in ("--help", "-h", "help"):
        assert listed(repo.run(asked).stdout) == list(COMMANDS)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("export", ["browse", "handoff"]),
        ("exprot", ["browse", "handoff"]),
        ("new", ["open"]),
        ("done", ["close"]),
        ("blame", ["why"]),
        ("decisions", ["log --type decision"]),
        ("lsit", ["list"]),
        ("LIST", ["list"]),
        ("--list", ["list"]),
        ("apend", ["append"]),
        ("recal", ["recall"]),
        ("improt", ["import"]),
        ("hand", ["handoff"]),
        ("version", ["--version"]),
        ("deploy", []),
        ("banana", []),
        ("", []),
    ],
)
def test_a_suggestion_goes_by_meaning_or_by_a_slip(typed, meant):
    assert suggest_commands(typed) == meant


def test_suggestions_reach_the_user(repo):
    assert "`gitthreads redact` or `gitthreads close`?" in repo.run("rm", "x", status=2).stderr
    assert "`gitthreads ledger promote`?" in repo.run("ledger", "promot", status=2).stderr
    assert "see `gitthreads ledger --help`" in repo.run("ledger", "banana", status=2).stderr


def test_every_suggestion_is_a_command():
    for suggestion, words in _OTHER_WORDS.items():
        assert not set(words.split()) & set(COMMANDS)
        name, *rest = suggestion.split()
        if name not in ("--help", "--version"):
            assert not rest or rest[0] in build_parser(name).format_help()


def test_an_error_wraps_on_a_terminal_and_not_in_a_pipe(repo):
    ref = "a thread with a long name that nobody has opened " * 3
    piped = repo.run("show", ref, status=3).stderr
    shown = on_a_terminal(repo, "show", ref, env={"NO_COLOR": "1"})
    assert max(map(len, shown.splitlines())) <= 80 < max(map(len, piped.splitlines()))
    assert shown.split() == piped.split()
    assert shown.splitlines()[1].startswith(" " * len("error: "))


def test_wrapping_keeps_commands_paths_and_lists_whole():
    command, path = "`git commit --message 'a  b'`", "long/" * 9
    wrapped = wrap_remark(f"first run {command}, then read {path}\n  one\n  two", 30, 2)
    assert wrapped.split("\n  ") == ["first run", f"{command},", "then read", path, "one", "two"]
    assert max(map(cell_len, wrap_remark("连接池 " * 20, 30, 0).splitlines())) == 27
