"""Environment variables, and lengths of time wherever they are given."""

import re
import sys

import pytest

from gitthreads.agents.adapters import WITH_HOOKS
from gitthreads.config import environment
from gitthreads.errors import UsageError
from gitthreads.times import parse_seconds
from tests.support.repo import PROJECT

VARIABLES = [value for name, value in vars(environment).items() if name.isupper()]
SECONDS = [one for one in VARIABLES if isinstance(one, environment.SecondsVariable)]


@pytest.mark.parametrize(
    ("value", "seconds"),
    [(2, 2), ("10", 10), (" 0.5 ", 0.5), ("1e2", 100), ("10s", 10), ("1H 30m", 5400)],
)
def test_a_length_of_time_is_seconds_or_a_duration(value, seconds):
    assert parse_seconds(value, "the interval") == seconds


@pytest.mark.parametrize("value", [0, "0s", "-1", "", "soon", "10ms", "nan", "inf", 1e10])
def test_anything_else_is_refused_by_name(value):
    with pytest.raises(UsageError, match=r"^the interval must be a length of time above 0"):
        parse_seconds(value, "the interval")


@pytest.mark.parametrize("variable", SECONDS, ids=lambda variable: variable.name)
def test_every_variable_of_seconds_takes_a_duration(variable, monkeypatch):
    for value, seconds in (("", variable.default), ("1.5", 1.5), ("2m", 120)):
        monkeypatch.setenv(variable.name, value)
        assert variable.read() == seconds
    monkeypatch.setenv(variable.name, "soon")
    with pytest.raises(UsageError, match=variable.name):
        variable.read()
    assert variable.read_or_default() == variable.default


def test_the_flags_of_wait_take_durations(repo):
    repo.run("add", "--id=w", "--what=CI", "--why=x", "--until=file-exists:ok", "--expected-by=2h")
    flags = ("--interval", "10s", "--timeout", "1m", "--max-secs", "0.1s")
    assert "not met after 0.1 s" in repo.run("wait", "w", *flags, status=1).stderr
    assert "not 'soon'" in repo.run("wait", "w", "--interval", "soon", status=2).stderr


def test_a_hook_reads_variables_and_folders_with_no_further_import(repo):
    script = (
        "import os, sys, gitthreads; before = set(sys.modules)\n"
        "from gitthreads.config import environment, folders\n"
        "environment.HOOK_TOTAL_BUDGET.read(), folders.state_folder(), folders.config_files()\n"
        "print(*set(sys.modules) - before)"
    )
    imported = set(repo.call(sys.executable, "-c", script).stdout.split())
    assert {name for name in imported if "gitthreads.config" not in name} <= {"gitthreads.errors"}


def test_no_other_package_reads_a_setting_from_the_environment():
    read = set()
    for path in (PROJECT / "gitthreads").rglob("*.py"):
        if path.parent.name not in ("config", "adapters"):
            read.update(
                re.findall(
                    r"(?:environ\.get\(|getenv\(|environ\[)([^,)\]]+)", path.read_text("utf-8")
                )
            )
    # These are how git, our own commit and the shell call us, and are not settings.
    from_git = {'"GIT_INDEX_FILE"', '"GIT_DIR"', '"GIT_WORK_TREE"', "_IN_OUR_COMMIT"}
    from_git |= {'"GIT_GRAFT_FILE"', '"GIT_REPLACE_REF_BASE"'}
    assert read <= from_git | {'"COMP_LINE"', '"COMP_POINT"', '"_ARGCOMPLETE"'}


def test_the_manual_names_every_variable():
    manual = (PROJECT / "docs/settings.md").read_text("utf-8")
    assert [one.name for one in VARIABLES if f"`{one.name}`" not in manual] == []
    of_agents = [[a.home_variable, a.shell_variable, *a.session_variables] for a in WITH_HOOKS]
    assert [
        name for names in of_agents for name in names if name and f"`{name}`" not in manual
    ] == []
