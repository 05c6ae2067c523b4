import pytest

from gitthreads.config.agents_toml import SettingsError, SettingsFile


def test_the_flag_then_the_repository_then_the_user(repo, ledger, home):
    assert ledger.threshold() == (2, "built-in")
    (home / ".config/ai-dev-baseline").mkdir(parents=True)
    (home / ".config/ai-dev-baseline/agents.toml").write_text("[patterns]\nthreshold = 5\n")
    repo.write("agents.toml", "[reviewers]\nbots = []\n")
    assert ledger.threshold() == (5, "global")
    repo.write("agents.toml", "patterns.threshold = 3\n")
    assert ledger.threshold() == (3, "agents.toml")
    assert ledger.threshold(1) == (1, "flag")


def test_a_threshold_in_quotes(repo, ledger):
    repo.write("agents.toml", '[patterns]\nthreshold = "3"\n')
    assert ledger.threshold() == (3, "agents.toml")


@pytest.mark.parametrize("value", ["0", "-1", "1.5", '"six"', '"0"', "true", "[2]", "", "two"])
def test_a_malformed_threshold_is_an_error_with_its_line(repo, ledger, value):
    repo.write("agents.toml", f"[other]\nthreshold = 1\n\n[patterns]\nthreshold = {value}\n")
    with pytest.raises(SettingsError, match=r"^agents\.toml:5: "):
        ledger.due()


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_any_way_of_saving_reads_the_same(encoding, newline):
    text = '# café\n[reviewers]\nbots = ["one"]\nmax_rounds = 0'.replace("\n", newline)
    file = SettingsFile(text.encode(encoding), "main:agents.toml")
    assert file.strings("reviewers", "bots") == ["one"]
    assert file.whole_number("reviewers", "max_rounds", minimum=0) == 0
    assert file.strings("reviewers", "unset") is None


@pytest.mark.parametrize("data", [b"r = 1", b'r.bots = "one"', b"r.bots = [1]", b"\0\1\2"])
def test_other_shapes_are_errors(data):
    with pytest.raises(SettingsError):
        SettingsFile(data, "agents.toml").strings("r", "bots")


def test_bad_settings_do_not_cost_a_finding(repo, ledger):
    repo.write("agents.toml", "[patterns]\nthreshold = 0\n")
    assert "agents.toml:2" in ledger.record("leak", "a.py", 1).warnings[0]
    assert len(ledger.hits()) == 1
