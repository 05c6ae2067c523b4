import pytest

from tests.support.secrets import github_token

TOKEN = github_token()
READERS = (
    *("why a.py", "surface", "search zebra", "recall zebra", "check", "resume t", "list", "show t"),
    *("log", "handoff", "append t hello", "ledger checklist", "ledger report", "trust --yes"),
    "diff --base HEAD~2",
)


def test_no_command_shows_a_stored_secret(repo):
    def write(*words):
        repo.run(*words, "--allow-secret")

    repo.write("a.py", "x\n")
    repo.commit_all()
    repo.run("ledger", "record", "--class", "aa", "--site", "a.py", "--pr", "1")
    write("open", f"zebra {TOKEN}", "--id", "t", "--context", "c", "--tag", TOKEN)
    write("append", "t", f"zebra {TOKEN}", "--type", "decision", "--file", "a.py")
    wait = ("--why", TOKEN, "--predicate", f"test -z {TOKEN}", "--expected-by", "1d")
    write("add", "--what", "w", *wait)
    repo.commit_all()
    write("ledger", "promote", "--class", "aa", "--threshold", "1", "--rule", f"Hide {TOKEN}")
    assert "Hide [secret]" in repo.git("log", "-1", "--format=%B")
    formats = [f"diff --base HEAD~2 --format {name}" for name in ("markdown", "github")]
    for command in (*READERS, *(f"{one} --json" for one in READERS), *formats):
        repo.run("trust", "--revoke")
        result = repo.run(*command.split(), status=None)
        assert result.stdout and TOKEN[4:16] not in result.stdout + result.stderr, command


def test_an_approval_hides_nothing_that_the_shell_would_run(repo):
    predicate = "test -z a:/" + "/b:c;false;d@e.org"
    wait = ("--why", "y", "--predicate", predicate, "--expected-by", "1d", "--allow-secret")
    repo.run("add", "--what", "w", *wait, "--force")
    repo.run("trust", "--revoke")
    assert predicate in repo.run("trust", "--yes").stdout


@pytest.mark.parametrize("flags", [(), ("--allow-secret",)])
def test_a_commit_message_is_screened(repo, flags):
    repo.write("a.py", "x\n")
    repo.commit_all()
    repo.run("open", "T", "--context", "c")
    repo.run("commit", "-m", f"note {TOKEN}", *flags, status=0 if flags else 2)
    assert (TOKEN in repo.git("log", "-1", "--format=%B")) == bool(flags)
