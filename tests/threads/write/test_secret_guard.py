import pytest

from gitthreads import allow_secrets
from tests.support.secrets import github_token

TOKEN = github_token()
WAIT = ["--until", "file-exists:x", "--expected-by", "1h"]
HIT = ["ledger", "record", "--class", "leak", "--pr", "2"]
WRITES = {
    "title": ["open", f"Rotate {TOKEN}"],
    "context": ["open", "New", "--context", TOKEN],
    "tag": ["append", "gateway", "text", "--tag", TOKEN],
    "entry": ["append", "gateway", TOKEN],
    "author": ["append", "gateway", "text", "--author", TOKEN],
    "note": ["resume", "gateway", "--note", TOKEN],
    "route": ["route", "Rotate", TOKEN],
    "new title": ["edit", "gateway", "--title", TOKEN],
    "resolution": ["close", "gateway", "--resolution", TOKEN],
    "why": ["add", "--what", "Deploy", "--why", TOKEN, *WAIT],
    "predicate": ["add", "--what", "A", "--why", "B", "--predicate", f"test -f {TOKEN}", *WAIT[2:]],
    "card": ["send", "worker", TOKEN, "--thread", "gateway", "--buffer"],
    "hit": [*HIT, "--site", "b.py", "--summary", TOKEN],
    "rule": ["ledger", "promote", "--class", "leak", "--rule", TOKEN, "--threshold", "1"],
}


def files_with(repo, text):
    found = (path for path in repo.path.rglob("*") if path.is_file() and ".git" not in path.parts)
    return [path for path in found if text.encode() in path.read_bytes()]


@pytest.mark.parametrize("name", WRITES)
def test_every_stored_field_is_refused_or_warned_of(repo, store, name):
    store.open("Gateway")
    if name == "rule":
        repo.run(*HIT, "--site", "a.py")
    refused = repo.run(*WRITES[name], status=None)
    assert refused.returncode and "--allow-secret" in refused.stderr
    assert files_with(repo, TOKEN) == []
    repo.git("config", "gitthreads.secrets", "warn")
    warned = repo.run(*WRITES[name], status=5 if name == "card" else 0)  # it has no seat
    assert "looks like a GitHub token" in warned.stderr
    assert TOKEN not in refused.stderr + warned.stderr
    assert files_with(repo, TOKEN)
    assert not list(repo.path.rglob(f"*{TOKEN[4:20].lower()}*"))


def test_a_secret_is_refused_unless_allowed(repo, store, notices):
    store.open("Gateway")
    repo.run("append", "gateway", TOKEN, status=2)
    assert repo.run("append", "gateway", TOKEN, "--allow-secret").stderr == ""
    with allow_secrets():
        assert store.append("gateway", TOKEN).entry_count == 2
    assert notices == ["gateway entry 1 already says this"]


def test_what_is_printed_or_learned_is_masked(repo, store, stores_secrets):
    store.open(f"Rotate {TOKEN}", context=TOKEN, id="keys")
    store.append("keys", f"Use {TOKEN}", type="decision")
    store.close("keys", f"Revoked {TOKEN}", learn=True)
    printed = [repo.run(*words).stdout for words in (["show", "keys"], ["log"], ["list", "--all"])]
    for text in (*printed, repo.read("LEARNINGS.md")):
        assert "[secret]" in text and TOKEN[:12] not in text


@pytest.mark.parametrize("format", ["silver", "kt"])
def test_verify_warns_of_a_new_secret_without_quoting_it(repo, store, format, stores_secrets):
    thread = store.open("Gateway", context=f"Old:\n{github_token(1)}", format=format)
    repo.commit_all()
    store.append(thread.id, f"New:\n{TOKEN}")
    result = store.verify("HEAD")
    (warning,) = result.warnings
    assert (result.ok, warning.kind) == (True, "secret")
    assert TOKEN in repo.read(thread.path).split("\n")[warning.line - 1]
    assert TOKEN[:12] not in str(result.to_json())
