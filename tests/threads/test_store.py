import json
import os
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import pytest

from gitthreads import FileError, Store, ThreadError, UsageError
from gitthreads.system.lock import WriteLock

INDEX = ".aether/data/threads/index.json"


def test_a_thread_from_open_to_reopened(store):
    thread = store.open("API rate limiting", tags=["api"], context="Bursts hurt")
    assert (thread.id, thread.status, thread.format) == ("api-rate-limiting", "open", "silver")
    assert store.append(thread.id, "Use Redis", type="decision").status == "in_progress"
    closed = store.close(thread.id, "Token bucket")
    assert (closed.status, closed.resolution) == ("resolved", "Token bucket")
    with pytest.raises(ThreadError, match="is resolved"):
        store.append(thread.id, "late")
    reopened = store.reopen(thread.id, "It leaks")
    assert reopened.entries[-1].attributes == {"reopens": closed.entries[-1].id}
    assert (reopened.resolution, reopened.entries[:2]) == (None, closed.entries)
    assert store.close(thread.id, "Leaky bucket").resolution == "Leaky bucket"


@pytest.mark.parametrize(
    ("title", "slug"),
    [
        ("Why won't TCP_NODELAY work?", "why-wont-tcp-nodelay-work"),
        ("Configuração inicial", "configuração-inicial"),
        ("한국어 제목", "한국어-제목"),
        ("हिंदी शीर्षक", "हिंदी-शीर्षक"),
        ("word " * 30, "-".join(["word"] * 12)),
        ("README", "readme-thread"),
        ("KT-001", "kt-001-thread"),
        ("Fix the email template", "fix-the-email-template"),
    ],
)
def test_slugs(store, title, slug):
    assert store.open(title).id == slug
    assert [thread.id for thread in store.list()] == [slug]


def test_a_title_with_no_letters_gets_a_hash(store):
    assert store.open("🔥!").id.startswith("thread-")


def test_a_taken_slug_is_refused_in_any_letter_case(repo, store):
    repo.write(".planning/threads/Auth-Flow.md", "# Mine\n")
    with pytest.raises(ThreadError, match="Auth-Flow already exists"):
        store.open("auth flow")


def test_a_name_stored_as_macos_does_answers_to_the_typed_one(repo, store):
    repo.write(unicodedata.normalize("NFD", ".planning/threads/café.md"), "no heading\n")
    assert store.append("café", "x").id == "café"
    with pytest.raises(ThreadError):
        store.open("Café")


def test_refs(store):
    for name, title in (
        ("auth", "Login"),
        ("auth-v2", "Token refresh"),
        ("old/cache", "Login bug"),
    ):
        store.open(title, id=name)
    for ref, name in {
        "auth": "auth",
        "AUTH": "auth",
        "auth-": "auth-v2",
        "login": "auth",
        "REFRESH": "auth-v2",
        "cache": "old/cache",
        ".planning/threads/auth.md": "auth",
    }.items():
        assert store.get(ref).id == name
    with pytest.raises(ThreadError, match=r"(?s)2 threads.*auth .*auth-v2"):
        store.get("au")
    for ref in ("", "../../README", "nothing", "a\0b", "x" * 5000):
        with pytest.raises(ThreadError, match="no thread"):
            store.get(ref)


def test_what_is_not_a_thread(repo, store):
    for name in ("README.md", "INDEX.md", ".draft.md", "_template.md", "templates/a.md", "a.txt"):
        repo.write(f".planning/threads/{name}", "# x\n")
    assert store.list("all") == []


def test_filters_order_and_the_hidden_count(repo, store):
    repo.write(".planning/threads/old.md", "# Old\n\nCreated: 2020-01-01\nTags: db\n\nphase:03\n")
    repo.write(".planning/threads/a-undated.md", "# Undated\n\nphase:30\n")
    store.open("New", tags=["DB", "api"])
    store.close(store.open("Over").id, "done")

    def ids(*status, **filters):
        return [thread.id for thread in store.list(*status, **filters)]

    assert (ids(), store.list().hidden) == (["new", "old", "a-undated"], 1)
    assert ids("closed") == ids("resolved") == ["over"]
    assert (ids(tags=["db"]), ids(tags=["db", "api"])) == (["new", "old"], ["new"])
    assert (ids(ref="phase:3"), ids(stale=30)) == (["old"], ["old", "a-undated"])
    with pytest.raises(UsageError):
        ids("finished")


def test_the_library_warns_of_a_broken_file_by_default(repo):
    repo.write(".planning/threads/bad.md", "<<<<<<< x\n")
    with pytest.warns(UserWarning, match="bad.md:1"):
        assert Store.discover(repo.path).list() == []


def test_the_default_format(repo, store):
    assert store.open("a", format="kt").id == "KT-001"
    assert store.open("b").id == "KT-002"
    assert store.open("c", format="silver").id == "c"
    assert store.open("d").id == "d"
    repo.git("config", "gitthreads.format", "kt")
    assert store.open("e").id == store.get("kt-3").id == "KT-003"


def test_the_author(repo, store, monkeypatch):
    store.open("t")
    authors = [store.append("t", "x").entries[-1].author]
    for name in ("COGOS_SESSION_ID", "GITTHREADS_AUTHOR"):
        monkeypatch.setenv(name, name.lower())
        authors.append(store.append("t", "x").entries[-1].author)
    assert authors == ["tester", "cogos_session_id", "gitthreads_author"]


def test_closing_several_is_all_or_nothing(store):
    store.open("a")
    with pytest.raises(ThreadError):
        store.close_all(["a", "missing"], "done")
    assert store.get("a").active


def test_the_index_is_current_sorted_by_number_and_never_believed(repo, store):
    store.open("late", id="KT-1000")
    store.open("early", id="KT-999", tags=["é"])
    store.close("KT-999", "over")
    rows = json.loads(repo.read(INDEX))["threads"]
    assert [(r["id"], r["status"], r["entry_count"], r["resolution"]) for r in rows] == [
        ("KT-999", "closed", 2, "over"),
        ("KT-1000", "open", 1, None),
    ]
    assert (next(iter(rows[0])), list(rows[0])[-1]) == ("id", "opened")
    current = repo.read(INDEX)
    repo.write(INDEX, "not even JSON")
    assert len(store.list("all")) == 2
    repo.run("index", "--check", status=1)
    assert store.regenerate_index() == [INDEX]
    assert repo.read(INDEX) == current
    repo.run("index", "--check")


def test_the_markdown_index_is_kept_once_it_exists(repo, store):
    store.open("a")
    assert not (repo.path / ".planning/threads/index.json").exists()
    store.regenerate_index()
    store.append("a", "x")
    assert json.loads(repo.read(".planning/threads/index.json"))["threads"][0]["entry_count"] == 1


def test_learn_records_what_stands_once(repo, store):
    repo.write("LEARNINGS.md", "# Ours\r\n\r\nTyped.")
    store.open("t", context="From SEED-007")
    store.append("t", "Wrong", type="decision")
    store.append("t", "Wrong too", type="decision", corrects=1)
    store.append("t", "Right", corrects=1)
    store.append("t", "Seen\n# twice", type="finding")
    store.close("t", "over", learn=True)
    store.reopen("t", "more")
    store.append("t", "Later", type="finding")
    store.close("t", "over again", learn=True)
    text = repo.read("LEARNINGS.md")
    assert text.startswith("# Ours\r\n\r\nTyped.\r\n")
    counts = [text.count(word) for word in ("Wrong\r", "SEED-007", "  # twice", "Later")]
    assert counts == [0, 1, 1, 1]
    assert [text.count(f"(disputed):** {side}\r") for side in ("Wrong too", "Right")] == [1, 1]


@pytest.mark.parametrize("link", [".planning", ".planning/threads/t.md", ".planning/threads/sub"])
def test_a_link_out_of_the_repository_is_neither_read_nor_written(repo, store, tmp_path, link):
    secret = tmp_path / "outside/threads/t.md"
    secret.parent.mkdir(parents=True)
    secret.write_text("# Secret\n")
    (repo.path / link).parent.mkdir(parents=True, exist_ok=True)
    (repo.path / link).symlink_to(secret if link.endswith(".md") else tmp_path / "outside")
    listing = store.list()
    assert listing == []
    assert "leads out of the repository" in str(listing.problems[0])
    with pytest.raises(FileError):
        store.append("sub/threads/t" if link.endswith("sub") else "t", "x")
    assert secret.read_text() == "# Secret\n"


def test_a_named_pipe_is_a_problem_and_not_a_hang(repo, store):
    store.open("a")
    os.mkfifo(repo.path / ".planning/threads/pipe.md")
    assert [problem.cause for problem in store.list().problems] == ["not a regular file"]


def test_a_write_keeps_the_mode_of_the_file(repo, store):
    path = repo.path / store.open("a").path
    path.chmod(0o640)
    store.append("a", "x")
    assert path.stat().st_mode & 0o777 == 0o640


def test_the_lock_is_waited_for_only_so_long(repo):
    with WriteLock(repo.path), pytest.raises(FileError, match="held the lock"):
        WriteLock(repo.path, 0.05).__enter__()


@pytest.mark.parametrize("format", ["silver", "kt"])
def test_16_processes_appending_at_once_lose_nothing(repo, store, format):
    thread = store.open("t", format=format)
    append_five = (
        "import sys; from gitthreads.cli.main import main\n"
        "sys.exit(max(main(['append', sys.argv[1], f'{sys.argv[2]}.{n}']) for n in range(5)))"
    )
    command = ["forked-python", append_five, thread.id]
    with ThreadPoolExecutor(16) as pool:
        list(pool.map(lambda worker: repo.call(*command, worker), range(16)))
    added = [entry.content for entry in store.get(thread.id).entries[thread.entry_count :]]
    assert sorted(added) == sorted(f"{w}.{n}" for w in range(16) for n in range(5))
    assert store.regenerate_index(check=True) == []


def test_16_processes_opening_kt_threads_get_16_ids(repo):
    openers = [repo.start("open", "t", "--format", "kt") for _ in range(16)]
    ids = sorted(opener.communicate()[0].strip() for opener in openers)
    assert ids == [f"KT-{number:03}" for number in range(1, 17)]


def test_a_write_lists_what_others_changed_by_hand_in_the_index(repo, store):
    for number in (1000, 999, 5):
        store.open(f"Thread {number}", id=f"KT-{number}")
    edited = repo.path / ".aether/data/threads/KT-999.json"
    edited.write_text(edited.read_text().replace("Thread 999", "Ändern"), "utf-8")
    edited.with_name("KT-005.json").rename(edited.with_name("KT-007.json"))
    assert store.open("Next", format="json").id == "KT-1001"
    rows = [(row["id"], row["title"]) for row in json.loads(repo.read(INDEX))["threads"]]
    assert rows == [
        *(("KT-007", "Thread 5"), ("KT-999", "Ändern")),
        *(("KT-1000", "Thread 1000"), ("KT-1001", "Next")),
    ]
