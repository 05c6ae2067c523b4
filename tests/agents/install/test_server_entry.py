import pytest

OLD = {
    "codex": (
        ".codex/config.toml",
        'a = 1\r\n\r\n[mcp_servers.gitthreads]\r\ncommand = "gitthreads"\r\nargs = ["mcp"]',
    ),
    "gemini": (
        ".gemini/settings.json",
        '{"a": 1, "mcpServers": {"gitthreads": {"command": "gitthreads", "args": ["mcp"]}}}',
    ),
}


@pytest.mark.parametrize("agent", OLD)
@pytest.mark.parametrize("upgraded", [True, False])
def test_an_entry_that_withholds_the_seat_is_upgraded_and_removed(repo, agent, upgraded):
    name, text = OLD[agent]
    repo.write(name, text)
    if upgraded:
        assert "does not reach" in repo.run("doctor", status=None).stdout
        repo.run("install", agent)
        assert "GITTHREADS_AUTHOR" in repo.read(name)
        assert "does not reach" not in repo.run("doctor", status=None).stdout
    repo.run("uninstall", agent)
    assert repo.read(name).strip() in ("a = 1", '{"a": 1}')
