"""POSIX-only calls stay in system/, and only git/process.py starts git."""

import ast
import re
from functools import cache
from pathlib import Path

import pytest

import gitthreads

PACKAGE = Path(gitthreads.__file__).parent
POSIX_ONLY = re.compile(
    r"import (fcntl|grp|pty|pwd|resource|select|signal|termios|tty)(\..*)?"
    r"|os\.(fork|kill|killpg|setsid|setpgid|getpgid|getpgrp|getsid|gete?[ug]id|uname|sysconf"
    r"|mkfifo|fchmod|[fl]?chown|lockf|wait\w*|posix_spawnp?|O_(NONBLOCK|DIRECTORY|TMPFILE|NOFOLLOW))"
    r"|(start_new_session|process_group|preexec_fn|pass_fds)="
    r"|text /(proc|bin)/.*"
)
STARTS_GIT = re.compile(r"import git(\..*)?|command git")


def uses(source):
    """The imports, attributes, keywords, strings and command lists in a module."""
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Import(names):
                yield from (f"import {alias.name}" for alias in names)
            case ast.ImportFrom(module, names):
                yield f"import {module}"
                yield from (f"{module}.{alias.name}" for alias in names)
            case ast.Attribute(ast.Name(owner), name):
                yield f"{owner}.{name}"
            case ast.keyword(name):
                yield f"{name}="
            case ast.Constant(str(text)):
                yield f"text {text}"
            case ast.List([ast.Constant("git"), _, *_]):
                yield "command git"


@cache
def uses_in(path):
    return set(uses(path.read_bytes()))


def modules_matching(pattern):
    return {
        path.relative_to(PACKAGE).as_posix()
        for path in PACKAGE.rglob("*.py")
        if any(map(pattern.fullmatch, uses_in(path)))
    }


def test_posix_only_calls_are_all_in_the_system_package():
    assert {
        path for path in modules_matching(POSIX_ONLY) if not path.startswith("system/")
    } == set()


def test_one_module_starts_git():
    assert modules_matching(STARTS_GIT) == {"git/process.py"}


@pytest.mark.parametrize(
    "source",
    [
        "import fcntl",
        "from signal import SIGKILL",
        "from os import killpg",
        "os.open(path, os.O_NONBLOCK)",
        "Popen(command, start_new_session=True)",
        "open(f'/proc/{pid}/stat')",
    ],
)
def test_each_way_to_write_a_posix_call_is_noticed(source):
    assert any(map(POSIX_ONLY.fullmatch, uses(source)))
