import pytest

from gitthreads import CommitError, FileError, Store, ThreadError
from gitthreads.ledger import Ledger
from gitthreads.waits import Waits
from tests.branches.helpers import diverge
from tests.support.secrets import database_url, github_token, private_key
from tests.support.statements import standing

pytestmark = pytest.mark.usefixtures("stores_secrets")

TOKEN = github_token()


@pytest.fixture(params=["silver", "kt"])
def format(request):
    return request.param


@pytest.fixture
def store(repo, notices):
    return Store.discover(repo.path, notify=notices.append)


@pytest.fixture
def ref(store, format):
    return store.open("Gateway", context="Requests are cut", format=format).id


def files_with(repo, text):
    """Also those in the git dir, whose objects are compressed."""
    files = (path for path in repo.path.rglob("*") if path.is_file())
    return [path for path in files if text.lower().encode() in path.read_bytes().lower()]


def add(store, ref, text, **options):
    return store.append(ref, text, **options).entries[-1]


def test_one_step_removes_commits_and_passes_verify(repo, store, ref):
    entry = add(store, ref, f"Log in with {TOKEN} first")
    base = repo.commit_all()
    repo.hook("pre-commit", "exec gitthreads verify --staged")
    assert store.search(TOKEN)
    said = repo.run("redact", ref, entry.number).stdout
    assert "history still has" in said
    assert files_with(repo, TOKEN[4:]) == []
    assert store.get(ref).entries[-1].content == "Log in with REDACTED first"
    result = store.verify(base)
    assert (result.ok, result.warnings, len(result.rewrites)) == (True, [], 1)
    assert repo.git("status", "--porcelain") == ""
    assert not store.search(TOKEN)


def test_links_survive_two_redactions(store, ref):
    asked = add(store, ref, f"Is {TOKEN} valid?", type="question")
    add(store, ref, "Yes", answers=asked.id)
    step = add(store, ref, f"Revoke {TOKEN}", type="next")
    add(store, ref, "", done=step.id)
    rule = add(store, ref, f"Use only {TOKEN}", type="constraint")
    add(store, ref, "Any will do", corrects=rule.id)
    assert store.redact(ref, asked.id).entries == [asked.number, step.number, rule.number]
    for entry in (asked, step, rule):
        thread = store.redact(ref, entry.id).thread
        assert thread.entries[entry.number - 1].content == "REDACTED"
    assert thread.open_questions == ()
    assert standing(thread, "next") == []
    assert standing(thread, "constraint") == ["Any will do"]


@pytest.mark.parametrize("text", ["pin 4711?", 'It is "blue\\horse"\n\n  battery staple, é'])
def test_an_entry_with_no_known_shape_goes_whole_with_its_copies(repo, store, format, text):
    options = {"until": "file-exists:x", "expected_by": "1h", "format": format}
    ref = Waits(store).add("Deploy", "It blocks us", **options).id
    asked = add(store, ref, text, type="question")
    assert store.redact(ref, asked.number).thread.open_questions == ("REDACTED",)
    add(store, ref, "No", answers=asked.number)
    closed = store.close(ref, text, learn=True).entries[-1]
    repo.commit_all()
    thread = store.redact(ref, closed.number).thread
    assert (thread.resolution, thread.wait.closed_reason) == ("REDACTED", "REDACTED")
    assert files_with(repo, "4711?") + files_with(repo, "horse") == []


def test_without_an_entry_every_secret_in_the_thread_goes(repo, store, format):
    context = f"{private_key()}\nand {database_url('admin')} as admin"
    ref = store.open(f"Rotate {TOKEN}", context=context, tags=[TOKEN], format=format).id
    add(store, ref, private_key(), type="finding")
    store.close(ref, f"Revoked {TOKEN}")
    base = repo.commit_all()
    thread = store.redact(ref).thread
    assert (thread.title, thread.tags) == ("Rotate REDACTED", ("REDACTED",))
    assert thread.context == f"REDACTED\nand {database_url('REDACTED')} as admin"
    assert files_with(repo, TOKEN[4:]) + files_with(repo, private_key().split("\n")[1]) == []
    assert store.verify(base).ok
    with pytest.raises(ThreadError, match="nothing to redact"):
        store.redact(ref)


def test_given_text_goes_from_typed_notes_and_lessons(repo, store, notices):
    repo.write(".planning/threads/typed.md", "# T\r\n## Sessions\r\nThe pin is\r\n4711 now\r\n")
    add(store, "typed", "pin is 4711", type="finding")
    store.close("typed", "Done", learn=True)
    store.open("Other", context="pin is 4711")
    repo.commit_all()
    done = store.redact("typed", text="is 4711")
    assert [e.content for e in done.thread.entries[:2]] == ["The pin REDACTED now", "pin REDACTED"]
    assert sorted(repo.committed_files()) == [".planning/threads/typed.md", "LEARNINGS.md"]
    assert "other has the same text; redact it there too" in notices


@pytest.mark.parametrize("fragments", [False, True])
def test_a_copy_in_the_ledger_goes_too(repo, store, fragments):
    store.init(fragments=fragments)
    store.open("Gateway", context=TOKEN)
    Ledger(store.repository).record("leak", "a.py", 1, fix="abc1234", summary=f"Logs {TOKEN}")
    base = repo.commit_all()
    assert store.redact("gateway").commit and files_with(repo, TOKEN[4:]) == []
    assert store.verify(base).ok and repo.git("status", "--porcelain") == ""


def test_copies_that_cannot_be_cleaned_are_named_and_not_repeated(repo, store, notices):
    ref = store.open("Login hunter2xq rejected", context="Why").id
    repo.write(".gitignore", "public\n")
    repo.write("notes.txt", "try hunter2xq\n")
    repo.run("browse", "--output", "public")
    repo.commit_all()
    notices.clear()
    store.redact(ref, text="hunter2xq")
    [name, pages, notes] = notices
    assert "git mv" in name and "browse --output" in pages and "notes.txt" in notes
    assert "hunter2xq" not in repo.git("log", "-1", "--format=%B")


def test_a_pulled_redaction_leaves_the_index_at_the_next_command(repo, store, ref):
    add(store, ref, "pin hunter2xq")
    assert store.search("hunter2xq")
    path = store.get(ref).path
    repo.write(path, repo.read(path).replace("hunter2xq", "REDACTED"))
    store.list()
    assert files_with(repo, "hunter2xq") == []


def test_text_that_is_part_of_the_layout_is_refused(repo, store, ref):
    path = store.close(ref, "Done").path
    before = repo.read(path)
    with pytest.raises(FileError, match="nothing was written"):
        store.redact(ref, text="closed" if path.endswith("json") else "resolved")
    assert repo.read(path) == before


def test_text_that_was_only_staged_needs_no_commit(repo, store, ref):
    entry = add(store, ref, TOKEN)
    repo.git("add", "--all")
    done = store.redact(ref, entry.number)
    assert (done.in_history, done.commit) == (False, None)
    assert TOKEN not in repo.git("diff", "--cached")


def test_a_failed_commit_gives_the_command_with_the_trailer(repo, store, ref):
    entry = add(store, ref, TOKEN)
    base = repo.commit_all()
    repo.hook("pre-commit", "exit 1")
    with pytest.raises(CommitError) as failure:
        store.redact(ref, entry.number)
    repo.hook("pre-commit", "exit 0")
    repo.call("sh", "-c", failure.value.hint.split("`")[1])
    assert store.verify(base).ok


def test_a_redacted_opening_merges_with_an_append(repo, store, format):
    ref = store.open(f"Rotate {TOKEN}", format=format).id
    add(store, ref, TOKEN)
    store.init()
    repo.git("config", "gitthreads.secrets", "warn")
    repo.commit_all()
    diverge(repo, lambda: store.append(ref, "Later"), lambda: store.redact(ref))
    repo.git("merge", "--no-edit", "main")
    assert {"REDACTED", "Later"} <= {entry.content for entry in store.get(ref).entries}
    assert files_with(repo, TOKEN[4:]) == []


@pytest.mark.parametrize("whose", ["own", "a teammate's"])
def test_no_reader_quotes_the_text_from_the_default_branch(repo, store, tmp_path, whose):
    repo.write(".planning/threads/typed.md", "# T\n\n## Constraints\n\n- Never ping zorblax\n")
    add(store, "typed", "Never call zorblax", type="constraint", forbid="bbb")
    add(store, "typed", "No such host", type="constraint", forbid="zorblax")
    later = add(store, "typed", "Avoid zorblax", type="constraint")
    Waits(store).add("Deploy", "It blocks us", predicate="test -e zorblax", expected_by="1h")
    for number in (1, 2):
        hit = ("--site=a.py:1", f"--pr={number}", f"--thread=t{number}", "--fix=abc1234")
        repo.run("ledger", "record", "--class=leak", *hit)
    repo.run("ledger", "promote", "--class=leak", "--rule=Close zorblax")
    repo.commit_all()
    clone = repo if whose == "own" else repo.clone(tmp_path / "other")
    clone.git("switch", "-c", "topic")
    for thread in ("typed", "deploy"):
        clone.run("redact", thread, "--text=zorblax")
    clone.run("retire", "typed", later.number, "--commit")
    clone.write("a.py", "bbb\n")
    readers = ("rules", "lint", "surface", "handoff", "diff", "diff --json", "verify")
    for command in (*readers, "why a.py", "recall leak"):
        assert "zorblax" not in clone.run(*command.split(), status=None).stdout, command
    assert files_with(clone, "zorblax") == []
    assert "Close REDACTED" in clone.run("recall", "leak").stdout
    assert clone.run("lint", status=None).stdout.count("a.py:1") == 1
    changes = [(one["change"], one["text"]) for one in clone.json("diff")["constraints"]]
    assert sorted(changes) == [
        ("changed", "Never call REDACTED"),
        ("changed", "Never ping REDACTED"),
        ("changed", "No such host"),
        ("retired", "Avoid REDACTED"),
    ]
