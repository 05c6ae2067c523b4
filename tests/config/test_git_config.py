"""Settings in git config."""

import pytest

from gitthreads.config.git_config import SETTINGS, GitConfig
from gitthreads.errors import UsageError
from tests.support.repo import PROJECT


def test_one_line_declares_a_setting(repo, store, monkeypatch):
    repo.git("config", "gitthreads.newSwitch", "YES")
    assert GitConfig(store.repository).unknown_keys() == ["gitthreads.newswitch"]
    monkeypatch.setitem(SETTINGS, "gitthreads.newSwitch", ("true", "false"))
    config = GitConfig(store.repository)
    assert config.is_on("gitthreads.newSwitch") and config.unknown_keys() == []


@pytest.mark.parametrize("key", SETTINGS)
def test_every_setting_is_validated_and_in_the_manual(repo, store, key):
    assert GitConfig(store.repository).get(key) is None
    repo.git("config", key, "perhaps")
    with pytest.raises(UsageError, match=f"{key} is 'perhaps', and must be"):
        GitConfig(store.repository).get(key)
    assert f"`{key}`" in (PROJECT / "docs/settings.md").read_text("utf-8")
