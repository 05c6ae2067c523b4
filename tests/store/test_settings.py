"""The team's settings file, under your git config."""

import pytest

from gitthreads.config import keys
from gitthreads.store.settings import TEAM_FILE, Settings


def test_the_team_chooses_and_your_git_config_wins(repo, store):
    repo.write(TEAM_FILE, '\ufeffformat = "kt"\r\n')
    assert store.open("a").id == "KT-001"
    repo.git("config", "gitthreads.format", "silver")
    assert store.open("b").id == "b"


def test_it_cannot_loosen_a_guard(repo, store):
    repo.write(TEAM_FILE, 'secrets = "warn"\nautoCommit = true\nlinkedFolder = "/"\n')
    settings = Settings(store.repository)
    assert (settings.get("secrets"), settings.get("autoCommit")) == ("refuse", False)
    assert [mistake.line for mistake in settings.mistakes()] == [1, 2, 3]


@pytest.mark.parametrize(
    ("text", "said", "status"),
    [
        ('# format = "x"\nformat = "yaml"\n', ":2: format must be markdown or json", 2),
        ("\n[format]\n", ":2: format must be", 2),
        ("\n\nformat = kt\n", ":3: not valid TOML", 2),
        ('format = "kt"\n[new]\nformat = 1\n', ":3: new.format is not a setting", 0),
        ('promptRecall = "no"\n', ":1: promptRecall must be true or false", 0),
    ],
)
def test_a_mistake_is_named_with_its_line(repo, text, said, status):
    repo.write(TEAM_FILE, text)
    assert TEAM_FILE + said in repo.run("open", "t", status=status).stderr
    assert TEAM_FILE + said in repo.run("doctor", status=None).stdout
    assert TEAM_FILE + said in repo.run("hook", "session-start").stdout
    assert repo.run("hook", "prompt", stdin='{"prompt": "hi"}').stdout == ""


@pytest.mark.parametrize(
    ("kind", "good", "value", "bad"),
    [
        (keys.whole_number(1, 9), "3", 3, ["0", "true", "3.0"]),
        (keys.GLOBS, '["docs/**"]', ["docs/**"], ['"a"', '["/etc/*"]', '["a/../../b"]', "[1]"]),
        (keys.BOOLEAN, "false", False, ["0"]),
    ],
)
def test_a_new_key_is_one_line(repo, store, monkeypatch, kind, good, value, bad):
    monkeypatch.setitem(keys.TEAM_KEYS, "table.key", (kind, "default"))
    for written in (good, *bad):
        repo.write(TEAM_FILE, f"[table]\nkey = {written}\n")
        found = Settings(store.repository).get("table.key")
        assert found == (value if written == good else "default")
    repo.git("config", "gitthreads.table.key", good.strip('["]'))
    assert Settings(store.repository).get("table.key") == value


def test_a_hook_parses_the_file_only_when_it_has_changed(repo):
    def parses():
        options = {"stdin": '{"prompt": "hi"}', "env": {"PYTHONPROFILEIMPORTTIME": "1"}}
        return "tomllib" in repo.run("hook", "prompt", **options).stderr

    assert not parses()
    repo.write(TEAM_FILE, "promptRecall = false\n")
    assert [parses(), parses()] == [True, False]
