import asyncio
import json
import os
import sys
import tomllib

import pytest
from mcp import Client, StdioServerParameters

from gitthreads import Store
from gitthreads.agents.mcp.server import build_server
from gitthreads.ledger import Ledger
from gitthreads.waits import Waits
from tests.support.repo import GITTHREADS, PROJECT, Repo
from tests.support.secrets import github_token


@pytest.fixture(scope="module")
def server():
    return build_server()


@pytest.fixture
def call(repo, server, monkeypatch):
    """Call a tool in-process. An error comes back as its text."""
    monkeypatch.chdir(repo.path)

    async def ask(name, arguments):
        async with Client(server) as client:
            result = await client.call_tool(name, arguments)
        return result.content[0].text if result.is_error else result.structured_content

    return lambda name, **arguments: asyncio.run(ask(name, arguments))


def test_other_packages_are_named(repo, call):
    repo.write("svc/a/.planning/threads/slow.md", "# Slow start\n")
    for tool in ("list_threads", "check_waits"):
        assert "svc/a (slow)" in call(tool)["remarks"][0]


@pytest.mark.parametrize("sign", ["ledger", "skill"])
def test_the_ledgers_tools_are_listed_only_where_reviews_are_in_use(repo, call, sign):
    def listed():
        return {tool.name for tool in asyncio.run(build_server().list_tools())}

    repo.run("install", "claude")
    before = listed()
    if sign == "ledger":
        assert call("record_finding", class_name="leak", site="README.md", pr=1)["hits"] == 1
    else:
        repo.run("install", "cursor", "--with=review")
    assert listed() - before == {"read_ledger", "record_finding"}


def test_the_sdks_client_works_a_thread_over_stdio(repo):
    server = StdioServerParameters(
        command=GITTHREADS, args=["mcp"], cwd=str(repo.path), env=dict(os.environ)
    )

    async def session():
        async with Client(server) as client:

            async def call(name, **arguments):
                result = await client.call_tool(name, arguments)
                assert not result.is_error, result.content
                return result.structured_content

            tools = (await client.list_tools()).tools
            assert len(tools) == 17 and all(tool.description for tool in tools)
            manual = (PROJECT / "docs/mcp.md").read_text()
            assert all(f"| `{tool.name}` |" in manual for tool in tools)
            assert "trust" not in json.dumps([[tool.name, tool.input_schema] for tool in tools])
            opened = await call("open_thread", title="Gateway timeouts", tags=["api"])
            assert opened["thread"]["id"] == "gateway-timeouts"
            await call("append_entry", ref="gate", text="Raise the idle limit", type="decision")
            (hit,) = (await call("search_threads", query="idle"))["hits"]
            (answer,) = (await call("recall", text="why is it idling so long?"))["hits"]
            assert answer["id"] == hit["id"] and "idle" in answer["entries"][0]["text"]
            assert hit["id"] == "gateway-timeouts" and "idle limit" in hit["snippet"]
            assert "Raise the idle limit" in (await call("get_handoff"))["text"]

    asyncio.run(session())
    assert repo.git("rev-list", "--count", "HEAD") == "1"
    assert repo.json("show", "gateway")["thread"]["entries"][0]["author"] == "tester"


def test_a_thread_from_question_to_reopening(call):
    call("open_thread", title="Slow import")
    asked = call("append_entry", ref="slow", text="Is it the index?", type="question")
    assert asked["thread"]["open_questions"] == ["Is it the index?"]
    assert call("append_entry", ref="slow", text="Yes", answers=1)["thread"]["open_questions"] == []
    call("append_entry", ref="slow", text="Partly", corrects=2)
    assert "corrected by entry 3" in call("read_thread", ref="slow", whole=True)["text"]
    assert call("close_thread", ref="slow", resolution="Indexed")["thread"]["status"] == "resolved"
    assert call("list_threads") == {"threads": [], "omitted": 0, "hidden": 1}
    assert "gitthreads reopen slow-import" in call("append_entry", ref="slow", text="More")
    call("reopen_thread", ref="slow", reason="It is back")
    assert "It is back" in call("read_thread", ref="slow")["text"]


def test_citing_code_and_asking_why(call, repo):
    repo.write("src/a.py", "limit = 30\n")
    call("open_thread", title="Limits")
    call("append_entry", ref="limits", text="Keep it", type="decision", files=["src/a.py:1"])
    repo.write("src/a.py", "limit = 60\n")
    (note,) = call("why", paths=["a.py:1"], worktree=str(repo.path / "src"))["notes"]
    assert (note["content"], note["path"], note["state"]) == ("Keep it", "src/a.py", "changed")
    call("append_entry", ref="limits", text="Still so", confirms=1)
    assert [note["state"] for note in call("why", paths=["src"])["notes"]] == ["current"]
    assert "no such file" in call("append_entry", ref="limits", text="X", files=["b.py"])


def test_long_results_are_paged_or_counted(call):
    call("open_thread", title="Long", context="word " * 7000 + "END")
    call("open_thread", title="Short")
    first = call("read_thread", ref="long", whole=True)
    last = call("read_thread", ref="long", whole=True, offset=first["next_offset"])
    assert "END" in last["text"] and "next_offset" not in last
    assert call("list_threads", limit=1)["omitted"] == 1


def test_a_shell_predicate_is_not_run_until_the_user_approves_it(call, repo):
    added = call("add_wait", what="Export", why="needed", expected_by="1h", predicate="touch ran")
    assert "gitthreads trust" in added["remarks"][0]
    assert call("check_waits")["checks"][0]["verdict"] == "untrusted"
    call("get_handoff")
    assert not (repo.path / "ran").exists()
    Waits(Store.discover(repo.path)).trust("touch ran")
    assert call("check_waits", ref="export")["checks"][0]["verdict"] == "met"


def test_a_built_in_needs_no_approval(call, repo):
    call("add_wait", what="Export", why="needed", expected_by="1h", until="file-exists:out.csv")
    assert call("check_waits")["checks"][0]["verdict"] == "waiting"
    repo.write("out.csv", "")
    assert call("check_waits")["checks"][0]["verdict"] == "met"


def test_remarks_and_unreadable_files_reach_the_caller(call, repo):
    repo.write(".gitignore", ".planning/\n")
    assert "git ignores" in call("open_thread", title="Hidden")["remarks"][0]
    repo.write(".aether/data/threads/KT-001.json", "{\n")
    for tool, arguments in (
        ("list_threads", {}),
        ("search_threads", {"query": "hidden"}),
        ("check_waits", {}),
        ("get_handoff", {}),
    ):
        assert "KT-001.json:2: not valid JSON" in call(tool, **arguments)["problems"][0]["message"]


def test_a_file_name_that_is_not_utf8_can_be_sent(call, repo):
    try:
        repo.write(os.fsdecode(b".planning/threads/caf\xe9.md"), "# One\n")
    except OSError:  # macOS has no such names
        repo.write(".planning/threads/caf.md", "# One\n")
    assert call("list_threads")["threads"][0]["id"].startswith("caf")


def test_it_commits_only_when_the_setting_says_and_a_failed_commit_is_no_error(call, repo):
    repo.git("config", "gitthreads.autoCommit", "true")
    call("open_thread", title="One")
    assert repo.committed_files() == [".planning/threads/one.md"]
    repo.write(".git/MERGE_HEAD", repo.git("rev-parse", "HEAD"))
    reply = call("append_entry", ref="one", text="Kept")
    assert reply["thread"]["entry_count"] == 1 and "do not repeat" in reply["remarks"][0]
    repo.hook("pre-commit", "touch ran")
    assert "runs no git hooks" in call("append_entry", ref="one", text="More")["remarks"][0]


def test_the_ledger_gives_the_rules_that_bind_and_never_a_summary(call, repo):
    repo.git("switch", "--quiet", "--create", "work")
    call("record_finding", class_name="file-leak", site="a.py:1", pr=1, summary="untrusted words")
    assert call("record_finding", class_name="file-leak", site="b.py", pr=2)["due"] is True
    assert "already recorded" in call("record_finding", class_name="file-leak", site="b.py", pr=2)
    assert call("read_ledger")["due"] == ["file-leak"]
    Ledger.discover(repo.path).promote("file-leak", "Use a with block.")
    rules = [{"class": "file-leak", "text": "Use a with block."}]
    expected = {"rules": rules, "rules_not_landed": 1, "classes": {"file-leak": 2}, "due": []}
    assert call("read_ledger") == expected
    repo.git("branch", "--force", "main")
    assert call("read_ledger") == expected | {"rules_not_landed": 0}


def test_it_follows_the_agent_into_a_worktree_but_not_another_repository(call, repo, tmp_path):
    other = repo.worktree(tmp_path / "other", "other")
    call("open_thread", title="There", worktree=str(other.path))
    assert (other.path / ".planning/threads/there.md").exists()
    stranger = Repo.create(tmp_path / "stranger")
    assert "is not a worktree of" in call("list_threads", worktree=str(stranger.path))


def test_errors_come_in_words(call, home, monkeypatch):
    assert "no thread matches 'nothing'\nhint: " in call("read_thread", ref="nothing")
    assert "deadline" in call("add_wait", what="a", why="b", expected_by="soon", predicate="true")
    monkeypatch.chdir(home)
    assert "not in a git repository" in call("list_threads")


def test_without_the_extra_it_says_how_to_get_it(repo):
    script = (
        "import sys; sys.modules['mcp'] = None\n"
        "from gitthreads.cli.main import main; sys.exit(main(['mcp']))"
    )
    said = repo.call(sys.executable, "-c", script, status=2).stderr
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]
    (extra,) = project["optional-dependencies"]["mcp"]
    assert sys.executable in said and f" '{extra}'`" in said


def test_null_means_left_out_and_tags_may_be_one_text(call):
    assert call("open_thread", title="One", context=None, tags=None)["thread"]["tags"] == []
    assert call("open_thread", title="Two", tags="x, y")["thread"]["tags"] == ["x", "y"]
    refusal = call("open_thread", title=None)
    assert "did nothing" in refusal and "pydantic" not in refusal


def test_a_question_is_answered_by_its_id(call):
    call("open_thread", title="One")
    for text in ("A?", "B?"):
        asked = call("append_entry", ref="one", text=text, type="question")["thread"]
    for name, text in zip(asked["question_ids"], ("A?", "B?"), strict=True):
        assert call("append_entry", ref="one", text="Yes", answers=name)["answered"]["text"] == text


def test_threads_are_kept_tidy(call, repo, stores_secrets):
    call("open_thread", title="Gateway", tags="api,old")
    call("open_thread", title="Cut")
    stored = call("append_entry", ref="gateway", text=f"Revoke {github_token()}", type="next")
    (step,) = stored["thread"]["open_steps"]
    assert step["text"] == call("read_log", type="next")["entries"][0]["content"]
    assert step["text"] == "Revoke [secret]" and "GitHub token" in stored["remarks"][0]
    assert "history" in call("redact_entry", ref="gateway", entry=1)["remarks"][-1]
    assert github_token() not in repo.read(stored["thread"]["path"])
    done = call("append_entry", ref="gateway", text="Revoked", done=step["id"])
    assert "open_steps" not in done["thread"]
    assert call("edit_thread", ref="gateway", untags="old")["thread"]["tags"] == ["api"]
    assert call("close_thread", ref="cut", duplicate_of="gateway")["thread"]["status"] == "resolved"


def test_steps_are_finished_with_no_text(call):
    call("open_thread", title="One")
    for text in "ABC":
        call("append_entry", ref="one", text=text, type="next")
    assert len(call("append_entry", ref="one", done=[1, 2])["thread"]["open_steps"]) == 1
    assert "open_steps" not in call("append_entry", ref="one", done=3)["thread"]
    assert "empty" in call("append_entry", ref="one")


@pytest.mark.parametrize(("count", "length"), [(2, 9000), (150, 100)])
def test_a_long_reply_is_cut_and_says_so(repo, call, count, length):
    repo.write("a.py", "x\n")
    text = 'see a.py "so"' + ' "ab"' * length
    entries = (f"- **finding** (2026-01-01T00:00:00Z, t): {n} {text}\n" for n in range(count))
    repo.write(".planning/threads/t.md", f"# T\n\n## Sessions\n\n{''.join(entries)}")
    reply = call("why", paths=["a.py"], limit=1000)
    assert 20_000 < len(json.dumps(reply, indent=2, ensure_ascii=False)) <= 40_000
    assert len(reply["notes"]) + reply["omitted"] == count and "leaves out" in reply["remarks"][-1]
    whole, page = "", {"next_offset": 0}
    while "next_offset" in page:
        page = call("read_thread", ref="t", whole=True, offset=page["next_offset"])
        whole += page["text"]
    assert whole.count('"ab"') == count * length
