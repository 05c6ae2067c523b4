import json
import re
import sys

import pytest
from hypothesis import example, given, strategies as st

from gitthreads.ledger import Ledger
from gitthreads.system.shell_words import ShellSyntaxError, simple_commands
from gitthreads.text import DATA_LABEL
from gitthreads.waits import Waits
from tests.support.repo import PROJECT, Repo

PAST = "2020-01-01T00:00:00Z"
HOOKS = ["session-start", "prompt", "warn", "gate-pr", "stop", "newer-than-this-release"]
HOOKS += ["subagent", "compress", "before-tool"]


def hook(repo, name, env=None, **event):
    """Run from another folder, so that only the event can name the repository."""
    stdin = json.dumps({"cwd": str(repo.path), "session_id": "s1", **event})
    result = Repo(repo.path.parent).run("hook", name, stdin=stdin, env=env)
    assert result.stderr == ""
    assert len(result.stdout.encode()) < 9000
    return json.loads(result.stdout) if result.stdout else None


def context(repo, name, **options):
    reply = hook(repo, name, **options)
    return reply["hookSpecificOutput"]["additionalContext"] if reply else ""


def add(store, name, predicate, when=PAST, **options):
    options = {"predicate": predicate, "expected_by": when, "probe": False, **options}
    return Waits(store).add(name, f"why {name}", id=name, commit=False, author="a", **options)


def land_rules(repo, rules):
    ledger = Ledger.discover(repo.path)
    for number, rule in enumerate(rules):
        for site in "ab":
            repo.run("ledger", "record", "--class", f"c{number}", "--site", site, "--pr", 1)
        ledger.promote(f"c{number}", rule)


@pytest.mark.parametrize("name", HOOKS)
def test_every_hook_exits_0_whatever_it_is_given(repo, home, name):
    for stdin in ("", "{", "[1]", '{"cwd": 3}', '{"cwd": "/no/such\\u0000"}', "[" * 100_000):
        for folder in (repo, Repo(home)):
            result = folder.run("hook", name, "--unknown-flag", stdin=stdin)
            assert (result.stdout, result.stderr) == ("", "")
    repo.write(".planning/threads/bad.md", b"\0\xff")
    assert ("bad.md" in context(repo, name)) == (name in [*HOOKS[:3], "subagent"])


def test_session_start_gives_threads_and_landed_rules(repo, store):
    store.open("t")
    land_rules(repo, ["Check the bounds."])
    reply = hook(repo, "session-start", hook_event_name="SessionStart", source="compact")
    assert reply["hookSpecificOutput"]["hookEventName"] == "SessionStart"
    text = reply["hookSpecificOutput"]["additionalContext"]
    assert f"Check the bounds.\n{DATA_LABEL}\nActive threads: t (open, 0d)." in text


def test_a_checklist_that_does_not_fit_is_cut_between_rules(repo):
    land_rules(repo, ["é" * 500] * 10)
    text = context(repo, "session-start")
    assert text.count("é") == 8 * 500 and "2 more rules did not fit" in text
    command = re.search(r"`gitthreads (.*)`", text)[1]
    assert repo.run(*command.split()).stdout.count("é" * 500) == 10


def test_warn_speaks_only_of_own_overdue_unmet_waits(repo, store):
    add(store, "early", "touch ran", "1d")
    add(store, "met", "true")
    assert context(repo, "warn") == ""
    add(store, "late", "false")
    for _ in range(2):
        assert re.findall(r"(?m)^- (\S+) \((\w+).*: (.*)", context(repo, "warn")) == [
            ("late", "orphaned", "why late")
        ]
    assert not (repo.path / "ran").exists()


def test_warn_counts_other_peoples_waits_once_a_session(repo, store):
    add(store, "theirs", "touch ran", approve=False)
    built_in = "---\npredicate: gitthreads is file-exists:x\nexpected_by: 2020-01-01\n---\n"
    repo.write(".planning/threads/pulled.md", built_in)
    said = [context(repo, "warn", session_id=session) for session in ("a", "a", "b", "a")]
    said = [text.removeprefix(f"{DATA_LABEL}\n") for text in said]
    assert [text[:15] for text in said] == ["2 overdue waits", "", "2 overdue waits", ""]
    assert not (repo.path / "ran").exists()


def test_warn_names_five_and_counts_the_rest(repo, store):
    for number in range(8):
        add(store, f"w{number}", "false")
    first, second = context(repo, "warn"), context(repo, "warn")
    assert (first.count("orphaned"), "- and 3 more" in first) == (5, True)
    assert len(set(re.findall(r"- (w\d)", first + second))) == 8


def test_warn_reaches_every_slow_wait_over_successive_prompts(repo, store):
    for number in range(30):
        add(store, f"w{number}", f"touch ran-{number}; sleep 600")
    context(repo, "session-start")
    budget = {"COGOS_THREADS_TOTAL_BUDGET": "2.5", "COGOS_THREADS_PREDICATE_TIMEOUT": "500"}
    for _ in range(2):
        said = context(repo, "warn", env=budget)
        assert said == f"{DATA_LABEL}\n30 open thread(s) not checked this turn — over budget"
    assert len(list(repo.path.glob("ran-*"))) == 30


def test_warn_starts_no_process_when_nothing_is_due(repo, store):
    add(store, "early", "true", "1d")
    watcher = (
        "import sys\nfrom gitthreads.cli.main import main\n"
        "starts = ('subprocess.Popen', 'os.posix_spawn', 'os.fork', 'os.exec', 'os.system')\n"
        "sys.addaudithook(lambda event, _: event in starts and print(event))\n"
        "main(['hook', 'warn'])"
    )
    assert repo.call(sys.executable, "-c", watcher).stdout == ""
    add(store, "late", "true")
    assert "subprocess.Popen" in repo.call(sys.executable, "-c", watcher).stdout


def arm(folder, name=".config/gitthreads/config.json"):
    Repo(folder).write(name, '\ufeff{"enforce_pr_create_thread": true}')


def gate(repo, command="gh pr create", **options):
    return hook(repo, "gate-pr", tool_input={"command": command}, **options)


@pytest.mark.parametrize(
    ("command", "denied"),
    [
        ("gh pr create --fill", True),
        ("X=1 /usr/bin/gh pr create", True),
        ("git push && gh -R o/r pr create", True),
        ("cd x; (yes | gh pr create)", True),
        ("git push\nurl=$(gh pr create)", True),
        ("bash -c 'gh pr create'", True),
        ('gh pr create --body "$(cat <<\'EOF\'\nIt\'s "done" :)\nEOF\n)"', True),
        ("echo 'gh pr create'", False),
        ('git commit -m "then; gh pr create"', False),
        ("cat <<EOF\ngh pr create\nEOF", False),
        ("true # gh pr create", False),
        ("gh pr create --help", False),
        ("gh pr list", False),
        ("gh pr create --title 'unclosed", False),
    ],
)
def test_the_gate_sees_calls_and_not_mentions(repo, home, command, denied):
    arm(home)
    reply = gate(repo, command)
    assert (reply and reply["hookSpecificOutput"]["permissionDecision"]) == (
        "deny" if denied else None
    )


def test_the_gate_opens_for_a_wait_of_ones_own(repo, store, home):
    assert gate(repo) is None
    arm(home, ".cog/status/threads-config.json")
    add(store, "theirs", "true", approve=False)
    assert gate(repo, hook_event_name="BeforeTool")["decision"] == "deny"
    add(store, "mine", "false", "1d")
    assert gate(repo) is None
    store.close("mine", "over")
    assert gate(repo)


def test_nothing_committed_arms_the_gate(repo):
    arm(repo.path)
    repo.commit_all()
    config = str(repo.path / ".config/gitthreads/config.json")
    assert gate(repo, env={"HOME": str(repo.path), "COGOS_THREADS_CONFIG": config}) is None


@given(st.lists(st.sampled_from([*"'\"`\\()<>|&;#$ \n\ta1", "$(", "<<", "EOF"])).map("".join))
@example("`(`")
def test_the_shell_splitter_ends_on_any_text(script):
    try:
        commands = simple_commands(script)
    except ShellSyntaxError:
        assert set(script) & set("'\"`(")
    else:
        assert len(commands) <= len(script)


def test_shims_and_plugin_hooks_work_and_never_block(repo, store, home):
    arm(home)
    store.open("t")
    add(store, "theirs", "true", approve=False)
    stdin = json.dumps({"tool_input": {"command": "gh pr create"}})
    groups = json.loads((PROJECT / "hooks/hooks.json").read_text())["hooks"]
    commands = [("/bin/sh", "-c", group[0]["hooks"][0]["command"]) for group in groups.values()]
    shims = sorted((PROJECT / "hooks").glob("threads-*.py"))
    commands += [(sys.executable, "-S", shim) for shim in shims]
    for command in commands:
        silent = any(f"hook {name}" in str(command) for name in ("stop", "file", "compress"))
        assert ("hookSpecificOutput" not in repo.call(*command, stdin=stdin).stdout) == silent
        assert (
            repo.call(*command, stdin=stdin, env={"PATH": "/nonexistent", "PYTHONPATH": ""}).stdout
            == ""
        )
    for shim in shims:
        assert "hookSpecificOutput" in repo.call(sys.executable, shim, stdin=stdin).stdout
