import re
from itertools import permutations

import pytest
from rich.cells import cell_len

from gitthreads.cli.parser import build_parser
from gitthreads.cli.registry import COMMANDS, PLUMBING, SECTIONS
from gitthreads.cli.render.output import wrap_remark
from gitthreads.cli.suggestions import _OTHER_WORDS, suggest_commands
from tests.cli.test_cli import on_a_terminal
from tests.support.commands import parsers


def listed(text):
    return re.findall(r"(?m)^  ([a-z-]+)  ", text)


def fits_a_terminal(text):
    return len(text.splitlines()) < 24 and max(map(len, text.splitlines())) < 80


def test_the_first_screen_fits_a_terminal_and_help_has_the_rest(repo):
    screen = repo.run("--help").stdout
    assert fits_a_terminal(screen) and len(listed(screen)) == 12
    assert set(listed(screen)).isdisjoint(SECTIONS[PLUMBING])
    assert repo.run("-h").stdout == repo.run("help").stdout == screen
    for asked in ("help", "--help"):
        assert listed(repo.run(asked, "--all").stdout) == list(COMMANDS)


def test_alone_it_says_where_things_stand_and_what_to_do(repo, store):
    assert "No threads yet." in repo.run().stdout and "`gitthreads install`" in repo.run().stdout
    assert not repo.git("status", "--porcelain")
    repo.run("install", "claude")
    for number in range(7):
        store.append(store.open(f"Topic {number}").id, "Run the load test " * 9, type="next")
    store.append("topic-0", "Log, never print", type="constraint", forbid="print")
    repo.run("add", "--what=CI", "--why=ship", "--until=file-exists:ok", "--expected-by=2020-01-01")
    repo.write(".aether/data/threads/KT-001.json", "{")
    screen = repo.run().stdout
    assert fits_a_terminal(screen)
    assert "8 active threads" in screen and "Next: Run the load test" in screen
    assert "1 rule, 1 with a check" in screen
    steps = re.findall(r"(?m)^  `gitthreads (\w+)", screen)
    assert steps == ["doctor", "check", "commit", "resume"]


def test_alone_outside_a_repository_it_gives_help(repo, home):
    assert repo.run("-C", str(home)).stdout == repo.run("--help").stdout


@pytest.mark.parametrize("pair", ["recall search", "show resume", "surface handoff"])
def test_commands_that_overlap_name_each_other(repo, pair):
    for one, other in permutations(pair.split()):
        assert f"use `{other}`." in repo.run(one, "--help").stdout


def test_help_names_no_other_tool():
    for name, parser in parsers().items():
        if name != "import":
            assert not re.search(r"(?i)silver|\bKT\b|cogos|gsd|aether", parser.format_help()), name


def test_formats_have_plain_names_and_init_makes_only_the_one_in_use(repo):
    assert "use markdown or json" in repo.run("open", "A", "--format=yaml", status=2).stderr
    repo.run("init")
    assert (repo.path / ".planning/threads").is_dir() and not (repo.path / ".aether").exists()
    assert repo.run("open", "A", "--format=JSON").stdout == "KT-001\n"
    assert repo.run("open", "B", "--format=markdown").stdout == "b\n"
    repo.write(".gitthreads/config.toml", 'format = "json"\n')
    assert repo.run("open", "C").stdout == "KT-002\n"


def test_a_write_names_its_thread_only_when_the_ref_is_no_plain_prefix(repo, store):
    store.open("Gateway timeouts")
    assert repo.run("append", "gateway", "One").stderr == ""
    assert "is gateway-timeouts" in repo.run("append", "timeouts", "Two").stderr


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


def test_a_newcomers_slips_name_the_command_that_was_meant(repo):
    assert "`gitthreads append " in repo.run("add", "gateway", "hello", status=2).stderr
    assert "`gitthreads recall " in repo.run("why", "was it removed?", status=1).stderr


def test_uninstall_with_no_name_takes_out_every_agent(repo):
    for agent in ("claude", "codex"):
        repo.run("install", agent)
    assert "init --undo" in repo.run("uninstall").stderr
    assert not repo.git("status", "--porcelain")
