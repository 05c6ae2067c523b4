"""Settings in git config."""

import pytest

from gitthreads.config.git_config import GitConfig
from gitthreads.config.keys import BOOLEAN, PERSONAL_KEYS, TEAM_KEYS
from gitthreads.errors import UsageError
from tests.support.repo import PROJECT


def test_one_line_declares_a_setting(repo, store, monkeypatch):
    repo.git("config", "gitthreads.newSwitch", "YES")
    assert GitConfig(store.repository).unknown_keys() == ["gitthreads.newswitch"]
    monkeypatch.setitem(PERSONAL_KEYS, "newSwitch", (BOOLEAN, False))
    config = GitConfig(store.repository)
    assert config.get("newSwitch") is True and config.unknown_keys() == []


@pytest.mark.parametrize("key", TEAM_KEYS | PERSONAL_KEYS)
def test_every_setting_is_validated_and_in_the_manual(repo, store, key):
    repo.git("config", "--global", "--remove-section", "gitthreads")
    assert GitConfig(store.repository).get(key) is None
    repo.git("config", f"gitthreads.{key}", "/perhaps")
    with pytest.raises(UsageError, match=f"{key} is '/perhaps', and must be"):
        GitConfig(store.repository).get(key)
    assert f"`gitthreads.{key}`" in (PROJECT / "docs/settings.md").read_text("utf-8")
