"""The index and its memos never give stale results."""

import json
import os
import random
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest

from gitthreads import Store
from gitthreads.formats import yaml_block
from gitthreads.formats.parse import parse
from gitthreads.git.repository import Repository
from gitthreads.index import database
from gitthreads.sources import threads
from gitthreads.store import reading, scan
from gitthreads.system.lock import WriteLock
from tests.faults.helpers import as_plain_user, plain_users_gitthreads
from tests.support.repo import GITTHREADS, PROJECT

MARKDOWN, KT = ".planning/threads", ".aether/data/threads"
ALPHA, BETA, FIRST_KT = f"{MARKDOWN}/alpha.md", f"{MARKDOWN}/beta.md", f"{KT}/KT-001.json"
INDEX = "index.sqlite"
SETTLE_SECONDS = scan.SETTLE_NANOSECONDS / 1e9
# Above the tick of the file systems that hold temporary folders.
SHORT_SETTLE_SECONDS = 0.025


def thread_text(path, word, status="open"):
    """A thread whose title, tag and text all hold the word."""
    if path.endswith(".json"):
        entry = {"timestamp": "2026-03-01T10:00:00Z", "author": word, "content": f"sample {word}"}
        return json.dumps({"title": word, "status": status, "tags": [word], "entries": [entry]})
    return (
        f"---\ntags: [{word}]\n---\n# {word}\n\nStatus: {status}\nCreated: 2026-03-01\n\n"
        f"## Context\n\nsample {word}\n"
    )


class Caches:
    """A repository whose files settle quickly, and a record of which of them get parsed."""

    def __init__(self, repo, monkeypatch):
        self.repo = repo
        self.store = Store.discover(repo.path, notify=lambda _: None)
        self.folder = Path(self.store.repository.cache_dir)
        self.parsed = []
        load = reading.load
        monkeypatch.setattr(reading, "load", lambda r, p: self.parsed.append(p) or load(r, p))
        monkeypatch.setattr(scan, "SETTLE_NANOSECONDS", int(SHORT_SETTLE_SECONDS * 1e9))

    def write(self, path, word, status="open"):
        return self.repo.write(path, thread_text(path, word, status))

    def warm(self):
        """Fill the caches, and prove that the next answers come from them alone."""
        time.sleep(SHORT_SETTLE_SECONDS * 1.5)
        expected = self.uncached_answers()
        assert answers(self.store) == expected
        self.parsed.clear()
        assert (answers(self.store), self.parsed) == (expected, [])

    def check(self):
        """Compare every answer with an uncached one, and give the files that had to be parsed."""
        self.parsed.clear()
        cached = answers(self.store)
        parsed = sorted(set(self.parsed))
        assert cached == self.uncached_answers()
        return parsed

    def uncached_answers(self):
        empty = self.repo.path.parent / "empty-git-dir"
        shutil.rmtree(empty, ignore_errors=True)
        return answers(Store(Repository(self.store.root, str(empty)), lambda _: None))

    def titles(self):
        listed = sorted(thread.title for thread in self.store.list("all"))
        assert listed == sorted(hit.thread.title for hit in self.store.search("sample", limit=0))
        return listed


def answers(store):
    index = store.index()
    facts = ("waits", "authors", "cards", "constraints", "supersedes", "problems")
    views = [store.list("all").to_json(), index.statements(sorted(index.paths(threads)))]
    views += map(index.facts, facts)
    views += index.rows("SELECT place, text FROM index_rows")
    views += [hit.to_json() for hit in store.recall("sample melon", limit=0)]
    searches = [store.search(word, limit=0).to_json() for word in ("sample", "apple", "melon")]
    return views, searches


@pytest.fixture
def caches(repo, monkeypatch):
    caches = Caches(repo, monkeypatch)
    caches.write(ALPHA, "apple")
    caches.write(BETA, "berry", "resolved")
    caches.write(FIRST_KT, "cocoa")
    repo.commit_all()
    time.sleep(SHORT_SETTLE_SECONDS * 1.5)
    answers(caches.store)
    caches.parsed.clear()
    return caches


def edit_in_place(file, old, new):
    """Keep the inode, the size and the modification time."""
    before = file.stat()
    data = file.read_bytes().replace(old.encode(), new.encode())
    with file.open("r+b") as opened:
        opened.write(data)
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    for name in ("st_ino", "st_size", "st_mtime_ns"):
        assert getattr(file.stat(), name) == getattr(before, name)


def cli_titles(repo, *program, env=None):
    def titles(key, *words):
        result = repo.call(*program, *words, "--json", env=env)
        assert result.stderr == ""
        return sorted(row["title"] for row in json.loads(result.stdout)[key])

    listed = titles("threads", "list", "--all")
    assert titles("hits", "search", "sample", "--limit", "0") == listed
    return listed


def versions(folder):
    files = (file for file in folder.rglob("*") if file.is_file())
    return {file: (file.stat().st_ino, file.stat().st_ctime_ns) for file in files}


def test_the_other_tests_start_from_a_full_index(caches):
    assert caches.check() == []


@pytest.mark.parametrize("settled", [False, True])
@pytest.mark.parametrize(("path", "old"), [(ALPHA, "apple"), (FIRST_KT, "cocoa")])
def test_edit_in_place_with_size_and_mtime_kept(caches, path, old, settled):
    edit_in_place(caches.repo.path / path, old, "melon")
    time.sleep(SHORT_SETTLE_SECONDS * 1.5 * settled)
    assert caches.check() == [path]
    assert "melon" in caches.titles()
    assert not caches.store.search(old)
    assert caches.store.get(path).tags == ("melon",)


def test_edits_within_one_tick_of_a_coarse_clock(caches, monkeypatch):
    """Where times are whole seconds, two edits leave one stamp: only the file's youth saves it."""
    monkeypatch.setattr(scan, "SETTLE_NANOSECONDS", 3600 * 10**9)
    monkeypatch.setattr(scan, "hash", lambda _: 1, raising=False)
    for old, new in (("apple", "melon"), ("melon", "lemon"), ("lemon", "mango")):
        edit_in_place(caches.repo.path / ALPHA, old, new)
        assert caches.titles() == ["berry", "cocoa", new]


def test_real_processes_and_the_real_settling_time(repo):
    file = repo.write(ALPHA, thread_text(ALPHA, "apple"))
    time.sleep(SETTLE_SECONDS + 0.05)
    assert cli_titles(repo, GITTHREADS) == ["apple"]
    before = versions(repo.path / ".git/gitthreads")
    for words in (["list"], ["search", "apple"]):
        imports = repo.run(*words, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
        names = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
        assert "gitthreads.store.scan" in names
        unwanted = {
            "gitthreads.formats.markdown.document",
            "yaml",
            "rich",
            "git",
        }
        assert not names & unwanted
    assert versions(repo.path / ".git/gitthreads") == before
    for old, new in (("apple", "melon"), ("melon", "lemon")):
        edit_in_place(file, old, new)
        assert cli_titles(repo, GITTHREADS) == [new]


def test_edit_between_the_scan_and_the_read(caches, monkeypatch):
    load = reading.load
    for word, ask in (("lemon", caches.store.list), ("mango", lambda: caches.store.search("x"))):

        def load_then_edit(repository, path, word=word):
            document = load(repository, path)
            caches.write(ALPHA, word)
            return document

        caches.write(ALPHA, "melon")
        time.sleep(SHORT_SETTLE_SECONDS * 1.5)
        with monkeypatch.context() as patch:
            patch.setattr(reading, "load", load_then_edit)
            ask()
        time.sleep(SHORT_SETTLE_SECONDS * 1.5)
        assert word in [thread.title for thread in caches.store.list()]
    assert caches.titles() == ["berry", "cocoa", "mango"]


def test_checkout_and_merge(caches):
    repo = caches.repo
    repo.git("switch", "--quiet", "--create", "side")
    caches.write(ALPHA, "melon")
    caches.write(f"{MARKDOWN}/nested/gamma.md", "grape")
    repo.git("rm", "--quiet", FIRST_KT)
    repo.commit_all()
    caches.warm()
    repo.git("switch", "--quiet", "main")
    assert caches.check() == [FIRST_KT, ALPHA]
    assert caches.titles() == ["apple", "berry", "cocoa"]
    caches.write(BETA, "lemon")
    repo.commit_all()
    caches.warm()
    repo.git("merge", "--quiet", "--no-edit", "side")
    assert caches.titles() == ["grape", "lemon", "melon"]
    caches.warm()


def test_a_conflict_is_named_until_it_is_gone(caches):
    repo = caches.repo
    for branch, word in (("one", "melon"), ("two", "lemon")):
        repo.git("switch", "--quiet", "--create", branch, "main")
        caches.write(ALPHA, word)
        repo.commit_all()
    caches.warm()
    repo.git("merge", "one", status=1)
    caches.warm()
    for answer in (caches.store.list(), caches.store.search("sample")):
        assert [(p.path, p.cause) for p in answer.problems] == [
            (ALPHA, "unresolved merge conflict")
        ]
    assert caches.titles() == ["berry", "cocoa"]
    repo.git("merge", "--abort")
    assert caches.titles() == ["berry", "cocoa", "lemon"]
    assert not caches.store.list().problems
    assert not caches.store.search("sample").problems


def test_deleting_swapping_and_moving(caches):
    root = caches.repo.path
    (root / FIRST_KT).unlink()
    assert caches.check() == []
    assert caches.titles() == ["apple", "berry"]
    (root / ALPHA).rename(root / "spare")
    (root / BETA).rename(root / ALPHA)
    (root / "spare").rename(root / BETA)
    assert [hit.id for hit in caches.store.search("apple")] == ["beta"]
    caches.warm()
    # Moving a folder changes the times of no file in it.
    (root / MARKDOWN).rename(root / "away")
    assert caches.titles() == []
    (root / MARKDOWN).mkdir()
    (root / "away").rename(root / MARKDOWN / "old")
    assert [hit.id for hit in caches.store.search("apple")] == ["old/beta"]
    caches.warm()


def test_a_link_follows_its_target(caches):
    target = caches.repo.write("notes/real.md", thread_text(ALPHA, "melon"))
    (caches.repo.path / MARKDOWN / "link.md").symlink_to(target)
    time.sleep(SHORT_SETTLE_SECONDS * 1.5)
    assert caches.check() == [f"{MARKDOWN}/link.md"] and "melon" in caches.titles()
    before = versions(caches.folder)
    assert caches.check() == []
    assert versions(caches.folder) == before
    edit_in_place(target, "melon", "lemon")
    assert caches.titles() == ["apple", "berry", "cocoa", "lemon"]


def test_each_worktree_has_its_own(caches, tmp_path):
    other = caches.repo.worktree(tmp_path / "other", "other")
    other.write(ALPHA, thread_text(ALPHA, "melon"))
    assert cli_titles(other, "gitthreads") == ["berry", "cocoa", "melon"]
    caches.repo.git("worktree", "remove", "--force", other.path)
    assert caches.check() == []


def test_a_failure_to_read_is_not_remembered(caches, monkeypatch):
    caches.write(ALPHA, "melon")
    time.sleep(SHORT_SETTLE_SECONDS * 1.5)
    real_open = os.open

    def failing_open(path, *arguments, **options):
        if str(path).endswith("alpha.md"):
            raise OSError(5, "Input/output error")
        return real_open(path, *arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(os, "open", failing_open)
        assert caches.titles() == ["berry", "cocoa"]
        assert [problem.path for problem in caches.store.search("sample").problems] == [ALPHA]
    assert caches.titles() == ["berry", "cocoa", "melon"]


def test_another_fingerprint_discards_everything(caches, monkeypatch):
    monkeypatch.setattr(database, "code_version", lambda: 7)
    assert caches.check() == [FIRST_KT, ALPHA, BETA]
    assert caches.check() == []


def fingerprint_in(folder):
    code = "from gitthreads.index.version import *; print(code_version())"
    return int(subprocess.check_output([sys.executable, "-c", code], cwd=folder))


def test_the_fingerprint_follows_the_code(tmp_path):
    package = shutil.copytree(PROJECT / "gitthreads", tmp_path / "gitthreads")
    fingerprint = partial(fingerprint_in, tmp_path)
    seen = [fingerprint()]
    assert fingerprint() == seen[0]
    for name in (
        "model",
        "knowledge/standing",
        "sources/threads",
        "formats/markdown/outline",
        "store/paths",
        "index/words",
    ):
        assert (package / f"{name}.py").exists()
        with (package / f"{name}.py").open("a") as file:
            file.write("\n")
        seen.append(fingerprint())
    with (package / "__init__.py").open("a") as file:
        file.write("__version__ = '99'\n")
    assert len({*seen, fingerprint()}) == len(seen) + 1


def test_installations_share_a_fingerprint_until_the_code_differs(tmp_path):
    source = tmp_path / "source"
    shutil.copytree(PROJECT / "gitthreads", source / "gitthreads")
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(PROJECT / name, source)

    def installed(name):
        pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-build-isolation"]
        subprocess.check_output([*pip, "--no-index", "--no-compile", "-t", tmp_path / name, source])
        return fingerprint_in(tmp_path / name)

    first = installed("first")
    assert installed("second") == first
    with (source / "gitthreads/store/paths.py").open("a") as file:
        file.write("\n")
    assert installed("changed") != first


def rewrite(change):
    return lambda file: file.write_bytes(change(file.read_bytes()))


def replace_with(make):
    return lambda file: (file.unlink(), make(file))


DAMAGE = {
    "deleted": Path.unlink,
    "empty": rewrite(lambda data: b""),
    "cut short": rewrite(lambda data: data[: len(data) // 2]),
    "last byte lost": rewrite(lambda data: data[:-1]),
    "zeroed": rewrite(lambda data: bytes(len(data))),
    "noise": rewrite(lambda data: random.Random(1).randbytes(len(data))),
    "noise after the header": rewrite(lambda d: d[:100] + random.Random(1).randbytes(len(d))),
    "one word changed": rewrite(lambda d: d.replace(b"melon", b"lemon").replace(b"coc", b"kok")),
    "a folder": replace_with(lambda file: (file / "inner").mkdir(parents=True)),
    "a named pipe": replace_with(os.mkfifo),
    "a link to nothing": replace_with(lambda file: file.symlink_to("nowhere/at/all")),
    "a link to itself": replace_with(lambda file: file.symlink_to(file.name)),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_heals(caches, damage):
    caches.write(ALPHA, "melon")
    caches.warm()
    DAMAGE[damage](caches.folder / INDEX)
    assert caches.store.get("alpha").tags == ("melon",)
    assert caches.titles() == ["berry", "cocoa", "melon"]
    caches.warm()


def test_a_file_where_the_folder_belongs(caches):
    shutil.rmtree(caches.folder)
    caches.folder.write_text("stray")
    caches.store.get("alpha")
    caches.warm()
    assert caches.folder.is_dir()


@pytest.mark.parametrize("damage", ["empty", "cut short", "zeroed", "noise after the header"])
def test_index_damage_under_an_unbroken_seal(caches, damage):
    file = caches.folder / INDEX
    before = file.stat()
    DAMAGE[damage](file)
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert caches.check() == [FIRST_KT, ALPHA, BETA]
    assert caches.check() == []


def test_an_index_changed_through_sqlite_is_not_believed(caches):
    with closing(sqlite3.connect(caches.folder / INDEX, isolation_level=None)) as connection:
        connection.execute("DELETE FROM threads")
    assert caches.titles() == ["apple", "berry", "cocoa"]


def test_a_search_killed_in_mid_write(caches):
    caches.write(ALPHA, "melon")
    caches.write(BETA, "lemon")
    code = (
        "import os, gitthreads\n"
        "def dying(paths):\n    yield from paths\n    os._exit(9)\n"
        "store = gitthreads.Store.discover(); store.progress = dying; store.search('sample')"
    )
    caches.repo.call("forked-python", code, status=9)
    assert caches.titles() == ["cocoa", "lemon", "melon"]
    caches.warm()


def test_an_older_copy_of_the_index_is_safe(caches, tmp_path):
    for word in ("melon", "lemon", "mango"):
        caches.write(ALPHA, word)
        caches.warm()
        shutil.copy2(caches.folder / INDEX, tmp_path / word)
    for word in ("melon", "lemon", "mango"):
        shutil.copy2(tmp_path / word, caches.folder / INDEX)
        assert caches.titles() == ["berry", "cocoa", "mango"]


def test_full_text_is_filled_only_when_it_is_asked_for(caches):
    def waiting():
        rows = caches.store.index().rows("SELECT kind, count(*) FROM text_to_add GROUP BY kind")
        return dict(rows)

    shutil.rmtree(caches.folder)
    caches.store.list()
    assert waiting() == {"words": 3, "terms": 3}
    caches.parsed.clear()
    caches.store.search("apple")
    assert (waiting(), caches.parsed) == ({"terms": 3}, [])


def test_a_killed_reader_keeps_what_it_had_read(caches):
    for number in range(100, 700):
        caches.write(f"{KT}/KT-{number}.json", "extra")
    code = (
        "import os, gitthreads\n"
        "def dying(paths):\n    yield from paths[:550]\n    os._exit(9)\n"
        "store = gitthreads.Store.discover(); store.progress = dying; store.list()"
    )
    caches.repo.call("forked-python", code, status=9)
    caches.parsed.clear()
    assert (len(caches.store.list("all")), len(caches.parsed)) == (603, 100)


def test_a_repository_with_no_threads_gets_no_index(repo, store):
    assert not (store.list() or store.search("x") or store.recall("x") or store.surface())
    assert not (repo.path / ".git/gitthreads").exists()


def test_a_heading_dated_tomorrow_counts_once_that_day_has_come(caches, monkeypatch):
    def listed_in(zone):
        monkeypatch.setenv("TZ", zone)
        time.tzset()
        return time.strftime("%Y-%m-%d"), caches.store.list()[0].updated

    coming, _ = listed_in("EAST-14")
    caches.repo.write(ALPHA, f"# Alpha\n\nCreated: 2026-04-01\n\n## {coming}: more\n\nText\n")
    time.sleep(SHORT_SETTLE_SECONDS * 1.5)
    assert listed_in("WEST+12")[1] is None
    assert listed_in("EAST-14") == (coming, coming)


def test_yaml_is_parsed_once_and_a_shared_slot_answers_for_one_text(caches, monkeypatch):
    texts, read_yaml = [], yaml_block.read_yaml
    monkeypatch.setattr(reading, "read_yaml", lambda t: texts.append(t) or read_yaml(t))
    assert caches.store.get("alpha").tags == ("apple",)
    assert texts == []
    monkeypatch.setattr(reading, "_YAML_SLOTS", 1)
    for name, tag in (("alpha", "apple"), ("alpha", "apple"), ("beta", "berry")) * 2:
        assert caches.store.get(name).tags == (tag,)
    assert len(texts) == 4


def test_a_yaml_slot_gives_what_the_parser_gives(caches):
    text = "---\ntitle: Odd: one\ntags:\n  - 0123\n  - né\nwhat: w\npredicate: 'a: b'\n---\n"
    caches.repo.write(ALPHA, text)
    expected = parse(text.encode(), ALPHA, "alpha").thread
    assert [caches.store.get("alpha") for _ in range(2)] == [expected, expected]


def test_racing_processes(caches):
    repo = caches.repo
    for number in range(100, 350):
        caches.write(f"{KT}/KT-{number}.json", "extra")
    time.sleep(SETTLE_SECONDS)
    expected = caches.titles()
    rng = random.Random(3)
    for disturbed in (False, True):
        shutil.rmtree(caches.folder)
        words = [("list", "--all"), ("search", "sample", "--limit", "0")] * 4
        racers = [repo.start(*each, "--json") for each in words]
        for _ in range(30 * disturbed):
            shutil.rmtree(caches.folder, ignore_errors=True)
            time.sleep(rng.random() / 10)
        for racer, (output, errors) in [(racer, racer.communicate()) for racer in racers]:
            assert (racer.returncode, errors) == (0, "")
            result = json.loads(output)
            assert (
                sorted(row["title"] for row in result.get("hits") or result["threads"]) == expected
            )
        caches.warm()


def test_searches_racing_with_appends_see_every_finished_one(caches):
    code = (
        "import sys, gitthreads\nstore = gitthreads.Store.discover()\n"
        "for n in range(15):\n"
        "    word = f'{sys.argv[2]}{n}x'\n"
        "    thread = store.append(sys.argv[1], word, author='worker')\n"
        "    assert [hit.id for hit in store.search(word)] == [thread.id]\n"
        "    counts = {each.id: each.entry_count for each in store.list()}\n"
        "    assert counts[thread.id] == thread.entry_count"
    )
    racers = [
        subprocess.Popen(["forked-python", code, *words], cwd=caches.repo.path)
        for words in (("alpha", "left"), ("KT-001", "right"))
    ]
    assert [racer.wait() for racer in racers] == [0, 0]
    caches.warm()


def test_a_stuck_search_does_not_block_another(caches):
    caches.write(ALPHA, "melon")
    before = versions(caches.folder)
    with WriteLock(str(caches.folder)):
        assert [hit.id for hit in caches.store.search("melon")] == ["alpha"]
    assert versions(caches.folder) == before


@pytest.mark.parametrize("state", ["current", "behind", "damaged", "missing"])
def test_read_only_git_dir(caches, state):
    repo = caches.repo
    if state == "missing":
        shutil.rmtree(caches.folder)
    elif state == "damaged":
        for file in versions(caches.folder):
            DAMAGE["noise"](file)
    if state != "current":
        caches.write(ALPHA, "melon")
    program = plain_users_gitthreads()
    repo.call("chmod", "-R", "a-w", ".git")
    try:
        repo.call(*as_plain_user(), "touch", ".git/probe", status=1)
        before = versions(repo.path / ".git")
        word = "apple" if state == "current" else "melon"
        assert cli_titles(repo, program) == sorted([word, "berry", "cocoa"])
        repo.call(program, "append", "alpha", "written anyway")
        assert "written anyway" in repo.call(program, "search", "anyway").stdout
        assert versions(repo.path / ".git") == before
    finally:
        repo.call("chmod", "-R", "u+w", ".git")
    caches.warm()


def test_no_room_for_the_cache(caches):
    shutil.rmtree(caches.folder)
    no_room = ["sh", "-c", 'ulimit -f 0; exec "$@"', "sh"]
    titles = cli_titles(caches.repo, *no_room, GITTHREADS, env={"PYTHONDONTWRITEBYTECODE": "1"})
    assert titles == ["apple", "berry", "cocoa"]
    caches.warm()


@pytest.mark.parametrize("seed", range(3))
def test_random_changes_agree_with_an_uncached_read(caches, seed):
    rng, root = random.Random(seed), caches.repo.path
    names = [f"{MARKDOWN}/{name}.md" for name in ("alpha", "beta", "c", "d", "sub/e", "sub/é")]
    names += [f"{KT}/KT-00{number}.json" for number in range(1, 5)]
    words = ["apple", "berry", "cocoa", "melon", "lemon"]
    model = {ALPHA: "apple", BETA: "berry", FIRST_KT: "cocoa"}  # None: unreadable
    served_from_cache = 0
    for _ in range(50):
        for path in rng.sample(names, rng.choice([1, 1, 1, 2, 6])):
            action, word = rng.randrange(6), rng.choice(words)
            other = rng.choice([name for name in names if name[:3] == path[:3]])
            if action == 0 and path in model:
                (root / path).unlink()
                del model[path]
            elif action == 1 and model.get(path):
                edit_in_place(root / path, model[path], word)
                model[path] = word
            elif action == 2 and path in model and (root / other).parent.exists():
                (root / path).replace(root / other)
                model[other] = model.pop(path)
            elif action == 3:
                caches.repo.write(path, "<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n")
                model[path] = None
            else:
                caches.write(path, word, rng.choice(["open", "resolved"]))
                model[path] = word
        if rng.random() < 0.15:
            DAMAGE[rng.choice(["deleted", "cut short"])](
                rng.choice(sorted(versions(caches.folder)))
            )
        time.sleep(SHORT_SETTLE_SECONDS * 1.2 * (rng.random() < 0.6))
        served_from_cache += len(model) - len(caches.check())
        assert caches.titles() == sorted(filter(None, model.values()))
        unreadable = sorted(path for path in model if model[path] is None)
        assert [problem.path for problem in caches.store.search("x").problems] == unreadable
    assert served_from_cache > 100


@pytest.mark.parametrize("change", ["edit", "add", "remove", "rename"])
def test_an_older_change_is_seen_beside_a_file_that_was_just_written(caches, change):
    path = caches.repo.path / BETA
    if change in ("edit", "add"):
        caches.write(BETA if change == "edit" else f"{MARKDOWN}/gamma.md", "melon")
    else:
        path.rename(path.with_name("delta.md" if change == "rename" else "beta.txt"))
    time.sleep(SHORT_SETTLE_SECONDS * 1.5)
    caches.write(ALPHA, "apricot")
    assert ALPHA in caches.check()
