import json
import os
import shlex
import shutil
import subprocess
import tomllib

import pytest

from gitthreads import FileError, Store, UsageError
from gitthreads.agents.adapters import ADAPTERS
from gitthreads.agents.install import skill_files
from gitthreads.agents.install.installer import install, uninstall
from gitthreads.waits import Waits

HOOK_FILES = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "copilot": ".github/hooks/gitthreads.json",
    "cursor": ".cursor/hooks.json",
    "gemini": ".gemini/settings.json",
}
THEIRS = {"hooks": [{"type": "command", "command": "./notify.sh"}]}
SETTINGS = {"model": "café", "hooks": {"SessionStart": [THEIRS], "Other": [THEIRS]}, "last": [1]}
LAYOUTS = {
    "two spaces": json.dumps(SETTINGS, indent=2, ensure_ascii=False).encode() + b"\n",
    "tabs": json.dumps(SETTINGS, indent="\t").encode(),
    "one line": json.dumps(SETTINGS, separators=(",", ":")).encode(),
    "windows": b"\xef\xbb\xbf" + json.dumps(SETTINGS, indent=4).replace("\n", "\r\n").encode(),
    "empty lists": b'{\n  "hooks": {\n    "SessionStart": [ ],\n    "Stop": []\n  }\n}\n',
    "empty hooks": b'{ "hooks": {\n}, "mcpServers": {} }\n',
    "empty object": b"{}\n",
    "empty file": b"",
}
each_agent = pytest.mark.parametrize("agent", HOOK_FILES)


def snapshot(folder):
    """Every file and folder, with each file's bytes."""
    return {
        str(path.relative_to(folder)): path.read_bytes() if path.is_file() else None
        for path in folder.rglob("*")
        if ".git" not in path.parts
    }


def handlers(path):
    """The last handler of each event, with its group's matcher."""
    hooks = json.loads(path.read_bytes())["hooks"]
    return {event: {**group, **group["hooks"][0]} for event in hooks for group in hooks[event]}


@each_agent
@pytest.mark.parametrize("layout", LAYOUTS)
def test_uninstall_restores_every_byte(repo, agent, layout):
    settings = repo.write(HOOK_FILES[agent], LAYOUTS[layout])
    before = snapshot(repo.path)
    install(agent, repo.path, mcp=True)
    assert settings.read_bytes().count(b"gitthreads hook") == len(ADAPTERS[agent].wiring)
    assert install(agent, repo.path, mcp=True) == ([], [], [])
    uninstall(agent, repo.path)
    assert snapshot(repo.path) == before
    assert not (repo.path / ".git/gitthreads").exists()


def test_uninstall_does_not_depend_on_the_cache(repo, store):
    settings = repo.write(HOOK_FILES["claude"], "{}\n")
    install("claude", repo.path)
    shutil.rmtree(store.repository.cache_dir, ignore_errors=True)
    uninstall("claude", repo.path)
    assert settings.read_text() == "{}\n"


@each_agent
def test_the_users_home_is_left_without_a_trace(home, agent):
    before = snapshot(home)
    changes = install(agent, user=True, mcp=True).changes
    hooks = HOOK_FILES[agent].replace(".github", ".copilot")
    assert f"~/{hooks}" in [change.path for change in changes]
    assert (home / (".agents" if agent == "codex" else f".{agent}") / "skills/threads").is_dir()
    assert (home / hooks).stat().st_mode & 0o777 == 0o600
    uninstall(agent, user=True)
    assert snapshot(home) == before


@pytest.mark.parametrize(
    ("agent", "variable", "files"),
    [
        ("claude", "CLAUDE_CONFIG_DIR", ["settings.json", ".claude.json"]),
        ("codex", "CODEX_HOME", ["hooks.json", "config.toml"]),
        ("gemini", "GEMINI_CLI_HOME", [".gemini/settings.json"]),
    ],
)
def test_a_moved_settings_folder_is_used_and_kept(tmp_path, monkeypatch, agent, variable, files):
    monkeypatch.setenv(variable, str(tmp_path))
    install(agent, user=True, mcp=True)
    assert all("gitthreads" in (tmp_path / name).read_text() for name in files)
    uninstall(agent, user=True)
    assert list(tmp_path.iterdir()) == []


def test_our_hooks_go_last_and_the_layout_is_followed(repo):
    settings = repo.write(".codex/hooks.json", json.dumps(SETTINGS, indent=3))
    outcome = install("codex", repo.path)
    values = json.loads(settings.read_text())
    assert values["hooks"]["SessionStart"][0] == THEIRS
    assert settings.read_text() == json.dumps(values, indent=3)
    assert "Hooks need review" in outcome.next_steps[0]


def test_what_the_user_added_meanwhile_survives(repo):
    install("codex", repo.path)
    settings = repo.path / ".codex/hooks.json"
    values = json.loads(settings.read_text())
    values["hooks"]["Stop"].append(THEIRS)
    values["hooks"]["PreToolUse"][0]["hooks"] += THEIRS["hooks"]
    settings.write_text(json.dumps(values))
    outcome = uninstall("codex", repo.path)
    expected = {"PreToolUse": [{"matcher": "Bash|apply_patch", **THEIRS}], "Stop": [THEIRS]}
    assert json.loads(settings.read_text()) == {"hooks": expected}
    assert "approve them again" in outcome.next_steps[0]


def test_gemini_keeps_its_comments_beside_their_lines(repo):
    text = '// mine\n{\n  "url": "http://x/*", /* a, b */\n  "vim": true // no mouse\n}\n'
    settings = repo.write(".gemini/settings.json", text)
    install("gemini", repo.path, mcp=True)
    assert '"vim": true, // no mouse\n  "hooks": {\n' in settings.read_text()
    uninstall("gemini", repo.path)
    assert settings.read_text() == text


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ('{\n  // mine\n  "a": 1\n}', 2, "remove the comments"),
        ('{\n  "a": 1,\n  "b"\n}', 4, "not valid JSON"),
        ("[]", 1, "must be a JSON object"),
        ('{\n  "hooks": []\n}', 2, "hooks must be a JSON object"),
        ('{"hooks": {\n"Stop": null}}', 2, "hooks.Stop must be a list"),
        ('{"hooks": {},\n"hooks": {}}', 2, "twice"),
    ],
)
def test_a_file_that_cannot_be_parsed_is_refused_and_nothing_is_written(repo, text, line, words):
    repo.write(".claude/settings.json", text)
    before = snapshot(repo.path)
    said = repo.run("install", "claude", status=4).stderr
    assert f".claude/settings.json:{line}: " in said and words in said
    assert snapshot(repo.path) == before


def test_a_failed_write_takes_back_the_earlier_ones(repo):
    repo.write(".claude/settings.json", LAYOUTS["tabs"])
    repo.write(".claude/skills", "a file where a folder must go")
    before = snapshot(repo.path)
    with pytest.raises(FileError, match="cannot write"):
        install("claude", repo.path)
    assert snapshot(repo.path) == before


def test_links_are_followed_in_the_home_but_never_out_of_a_repository(repo, home, tmp_path):
    real = tmp_path / "dotfiles.json"
    real.write_text('{"a": 1}')
    for base in (repo.path, home):
        (base / ".claude").mkdir()
        (base / ".claude/settings.json").symlink_to(real)
    with pytest.raises(FileError, match="leads out"):
        install("claude", repo.path)
    install("claude", user=True)
    assert (home / ".claude/settings.json").is_symlink() and len(handlers(real)) == 8


def test_dry_run_says_what_a_real_run_does(repo):
    before = snapshot(repo.path)
    assert "would create .claude/settings.json" in repo.run("install", "claude", "--dry-run").stdout
    planned = repo.json("install", "claude", "--mcp", "--dry-run")
    assert snapshot(repo.path) == before
    assert repo.json("install", "claude", "--mcp") == {**planned, "dry_run": False}
    assert "removed .mcp.json" in repo.run("uninstall", "claude").stdout
    assert "nothing to remove" in repo.run("uninstall", "claude").stderr


def test_hand_written_calls_are_guarded_or_left_but_never_doubled(repo):
    def group(command):
        return [{"hooks": [{"type": "command", "command": command}]}]

    own = group("cd api && /opt/bin/gitthreads hook stop")
    hooks = {"UserPromptSubmit": group("gitthreads hook prompt"), "Stop": own}
    settings = repo.write(".claude/settings.json", json.dumps({"hooks": hooks}))
    assert (
        install("claude", repo.path).changes[0].detail
        == "add 6 hooks; renew 1 hook; add 20 permissions; add 3 permission prompts"
    )
    assert handlers(settings)["UserPromptSubmit"]["command"].endswith("; exit 0")
    assert "kept your own Stop command" in uninstall("claude", repo.path).warnings[0]
    assert json.loads(settings.read_text()) == {"hooks": {"Stop": own}}


def test_install_warns_of_what_would_silence_the_hooks(repo, monkeypatch):
    values = {"disableAllHooks": True}
    repo.write(".claude/settings.local.json", json.dumps(values))
    monkeypatch.setenv("PATH", "")
    said = " ".join(install("claude", repo.path).warnings)
    assert "not on the PATH" in said and "disableAllHooks" in said


@pytest.mark.parametrize(
    ("agent", "events", "tool", "timeout"),
    [
        ("claude", "SessionStart UserPromptSubmit PreToolUse Stop", "Bash", 10),
        ("codex", "SessionStart UserPromptSubmit PreToolUse Stop", "Bash", 10),
        ("gemini", "SessionStart BeforeAgent BeforeTool AfterAgent", "run_shell_command", 10_000),
    ],
)
def test_each_installed_command_answers_its_agent(repo, home, agent, events, tool, timeout):
    install(agent, repo.path)
    installed = handlers(repo.path / HOOK_FILES[agent])
    start, prompt, gate, stop = events.split()
    assert tool in installed[gate]["matcher"].split("|") and installed[prompt]["timeout"] == timeout

    def answer(event, path=os.environ["PATH"]):
        fields = {"session_id": "s", "cwd": str(repo.path), "hook_event_name": event}
        fields |= {"tool_name": tool, "tool_input": {"command": "gh pr create"}}
        result = subprocess.run(
            ["/bin/sh", "-c", installed[event]["command"]],
            input=json.dumps(fields).encode(),
            env={**os.environ, "PATH": path},
            capture_output=True,
        )
        assert (result.returncode, result.stderr) == (0, b"")
        return json.loads(result.stdout) if result.stdout else None

    assert [answer(event) for event in installed] == [None] * len(installed)
    (home / ".config/gitthreads").mkdir(parents=True)
    (home / ".config/gitthreads/config.json").write_text('{"enforce_pr_create_thread": true}')
    denial = answer(gate)
    if agent == "gemini":
        assert set(denial) == {"decision", "reason"} and denial["decision"] == "deny"
    else:
        assert denial["hookSpecificOutput"]["permissionDecision"] == "deny"
    store = Store.discover(repo.path, notify=lambda _: None)
    Waits(store).add("Export", "the report reads it", expected_by="2020-01-01", predicate="false")
    for event in (start, prompt):
        ((key, reply),) = answer(event).items()
        assert (key, reply["hookEventName"]) == ("hookSpecificOutput", event)
        assert "the report reads it" in reply["additionalContext"]
    assert answer(stop) is None
    assert not any(answer(event, path=str(home)) for event in installed)


def test_session_start_stays_small_with_300_threads(repo):
    install("claude", repo.path)
    for number in range(300):
        name = f"why-does-the-nightly-export-of-customer-records-stall-{number}"
        repo.write(f".planning/threads/{name}.md", f"# Thread: {name}\n\nStatus: open\n")
    command = handlers(repo.path / ".claude/settings.json")["SessionStart"]["command"]
    reply = repo.call("sh", "-c", command, stdin='{"hook_event_name": "SessionStart"}').stdout
    assert "290 more" in reply and len(reply) < 1500


@pytest.fixture
def skills(tmp_path, monkeypatch):
    """A copy of the shipped skills, to stand for another release."""
    copy = shutil.copytree(skill_files.SKILLS, tmp_path / "skills")
    monkeypatch.setattr(skill_files, "SKILLS", copy)
    return copy


def test_a_new_release_renews_adds_and_drops_skills(repo, skills):
    (skills / "old/notes").mkdir(parents=True)
    (skills / "old/notes/more.md").write_text("more")
    install("claude", repo.path)
    assert repo.read(".claude/skills/old/notes/more.md") == "more"
    shutil.rmtree(skills / "old")
    (skills / "threads/SKILL.md").write_text("newer")
    install("claude", repo.path)
    assert repo.read(".claude/skills/threads/SKILL.md") == "newer"
    assert not (repo.path / ".claude/skills/old").exists()


def test_edited_and_foreign_skills_are_kept(repo):
    repo.write(".claude/skills/resolve-pr-threads/SKILL.md", "theirs")
    assert install("claude", repo.path).warnings == []
    assert "not from gitthreads" in install("claude", repo.path, features=["review"]).warnings[0]
    repo.write(".claude/skills/threads/SKILL.md", "edited")
    assert "edited" in install("claude", repo.path).warnings[1]
    assert len(uninstall("claude", repo.path).warnings) == 1
    left = {name: data for name, data in snapshot(repo.path / ".claude").items() if data}
    expected = {"resolve-pr-threads": b"theirs", "threads": b"edited"}
    assert left == {f"skills/{name}/SKILL.md": data for name, data in expected.items()}


def test_a_checkout_with_other_line_ends_is_not_an_edit(repo):
    install("claude", repo.path)
    for path in (repo.path / ".claude").rglob("*.*"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert install("claude", repo.path) == ([], [], [])
    uninstall("claude", repo.path)
    assert not (repo.path / ".claude").exists()


def test_the_list_of_skill_files_cannot_name_other_files(repo):
    repo.write(".claude/gitthreads-files.json", '{"files": {"skills/../../README.md": "0"}}')
    with pytest.raises(FileError, match="not a list of skill files"):
        uninstall("claude", repo.path)


@pytest.mark.parametrize("agent", ["claude", "gemini", "opencode"])
def test_the_slash_command_passes_words_as_text(repo, agent):
    install(agent, repo.path)
    if agent == "gemini":
        page = tomllib.loads(repo.read(".gemini/commands/thread.toml"))["prompt"]
        script, mark, quoted = page.split("!{")[1].split("}\n")[0], "{{args}}", shlex.quote
    else:
        name = "skills/thread/SKILL.md" if agent == "claude" else "commands/thread.md"
        script = repo.read(f".{agent}/{name}").split("```sh\n")[1].split("```")[0]
        mark, quoted = "$ARGUMENTS", str
    assert repo.call("sh", "-c", script.replace(mark, quoted(""))).stdout == ""
    title = 'Why isn\'t $HOME `date` "set"?'
    opened = repo.call("sh", "-c", script.replace(mark, quoted(title))).stdout.strip()
    assert Store.discover(repo.path).get(opened).title == title


@pytest.mark.parametrize("text", [None, "", "# Ours", "# Ours\r\n\r\nText\r\n", "A\n\n\n"])
def test_the_agents_md_block_comes_and_goes(repo, text):
    if text is not None:
        repo.write("AGENTS.md", text)
    before = snapshot(repo.path)
    install("agents-md", repo.path)
    assert repo.read("AGENTS.md").startswith(text or "") and "surface" in repo.read("AGENTS.md")
    assert install("agents-md", repo.path).changes == []
    uninstall("agents-md", repo.path)
    assert snapshot(repo.path) == before


def test_agents_md_refusals(repo):
    repo.write("AGENTS.md", "<!-- gitthreads:begin -->\nMy own text\n")
    with pytest.raises(FileError, match=r"AGENTS\.md:1"):
        uninstall("agents-md", repo.path)
    for options in ({"user": True}, {"mcp": True}):
        with pytest.raises(UsageError):
            install("agents-md", repo.path, **options)


def test_the_codex_server_is_a_table_among_the_users_own(repo):
    text = '# mine\nmodel = "m"\n\n[mcp_servers.docs]\ncommand = "docs" # keep\n'
    config = repo.write(".codex/config.toml", text)
    install("codex", repo.path, mcp=True)
    servers = tomllib.loads(config.read_text())["mcp_servers"]
    assert servers["gitthreads"] == {
        "command": "gitthreads",
        "args": ["mcp"],
        "env_vars": ["GITTHREADS_AUTHOR"],
    }
    config.write_text(config.read_text() + "\n[later]\na = 1\n")
    uninstall("codex", repo.path)
    assert config.read_text() == text + "\n[later]\na = 1\n"


@pytest.mark.parametrize(
    "text", ["a = 1", "a = 1\r\n[b]\r\nc = 1\r\n", "mcp_servers.docs.command = 'd'\nmodel = 'm'\n"]
)
def test_any_toml_keeps_its_values_and_returns_to_its_bytes(repo, text):
    config = repo.write(".codex/config.toml", text)
    install("codex", repo.path, mcp=True)
    expected = tomllib.loads(text)
    expected.setdefault("mcp_servers", {})["gitthreads"] = {
        "command": "gitthreads",
        "args": ["mcp"],
        "env_vars": ["GITTHREADS_AUTHOR"],
    }
    assert tomllib.loads(config.read_text()) == expected
    uninstall("codex", repo.path)
    assert config.read_bytes() == text.encode()


def test_a_comment_below_the_codex_server_outlives_it(repo):
    install("codex", repo.path, mcp=True)
    config, later = repo.path / ".codex/config.toml", "\n# mine\n[later]\na = 1\n"
    config.write_text(config.read_text() + later)
    uninstall("codex", repo.path)
    assert config.read_text() == later


@pytest.mark.parametrize(
    ("text", "words"), [("a = 1\nb =\n", "toml:2: not valid"), ("mcp_servers = {}\n", "inline")]
)
def test_toml_that_cannot_take_the_server_is_refused(repo, text, words):
    repo.write(".codex/config.toml", text)
    with pytest.raises(FileError, match=words):
        install("codex", repo.path, mcp=True)
    assert snapshot(repo.path / ".codex") == {"config.toml": text.encode()}


def test_a_server_entry_of_the_users_own_is_kept(repo):
    text = '{"mcpServers": {"gitthreads": {"command": "uvx"}}}'
    repo.write(".mcp.json", text)
    assert "kept your own" in install("claude", repo.path, mcp=True).warnings[0]
    assert "kept your own" in uninstall("claude", repo.path).warnings[0]
    assert repo.read(".mcp.json") == text


def test_outside_a_repository_it_points_to_user():
    with pytest.raises(UsageError) as refusal:
        install("claude")
    assert "--user" in refusal.value.hint


@pytest.mark.parametrize(
    ("agent", "folder"),
    [("claude", ".claude"), ("claude", ".claude/skills"), ("opencode", ".config")],
)
def test_an_empty_folder_that_was_there_stays(home, agent, folder):
    for name in (folder, ".local/state"):
        (home / name).mkdir(parents=True, exist_ok=True)
    before = sorted(home.rglob("*"))
    install(agent, user=True)
    install(agent, user=True, mcp=True)
    uninstall(user=True)
    assert sorted(home.rglob("*")) == before
