"""A large backlog is shared among processes, and the index comes out the same."""

import json
import marshal
import os
import shutil
import sqlite3
import sys
from contextlib import closing

import pytest

from gitthreads import Store
from gitthreads.errors import FileError
from gitthreads.index import updating
from gitthreads.store import reading, scan

FOLDER = ".planning/threads"
BROKEN = f"{FOLDER}/broken.md"
TABLES = ("files", "threads", "summaries", "statements", "facts", "citations", "memos")


@pytest.fixture
def parsed_here(repo, monkeypatch):
    """The paths that this process parses, in a store that is large enough for two workers."""
    for number in range(7):
        text = f"---\ntags: [t{number}]\n---\n# Pool {number}\n\nNever edit `src/a{number}.py`.\n"
        repo.write(f"{FOLDER}/pool-{number}.md", text)
    repo.write(BROKEN, "# Broken\n\n<<<<<<< ours\n")
    paths, load = [], reading.load
    monkeypatch.setattr(reading, "load", lambda r, path: paths.append(path) or load(r, path))
    monkeypatch.setattr(updating, "_FILES_PER_WORKER", 4)
    monkeypatch.setattr(updating, "_BATCH", 3)
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    monkeypatch.setattr(scan, "SETTLE_NANOSECONDS", -(10**9))
    return paths


def cold_index(repo, progress):
    """Every row, after a listing with the cache empty."""
    store = Store.discover(repo.path, notify=lambda _: None)
    shutil.rmtree(store.repository.cache_dir, ignore_errors=True)
    store.progress = progress
    assert [problem.path for problem in store.list().problems] == [BROKEN]
    with closing(sqlite3.connect(f"{store.repository.cache_dir}/index.sqlite")) as database:
        tables = {name: database.execute(f"SELECT * FROM {name}").fetchall() for name in TABLES}
    assert all(tables.values())
    return {
        name: [(*key, marshal.loads(end) if type(end) is bytes else end) for *key, end in rows]
        for name, rows in tables.items()
    }


def test_workers_leave_only_errors_to_the_command(repo, parsed_here):
    alone = cold_index(repo, None)
    assert len(parsed_here) == 8
    assert cold_index(repo, iter) == alone
    assert parsed_here[8:] == [BROKEN]


@pytest.mark.parametrize(
    "fault",
    [
        (sys, "executable", "/no/such/python"),
        (sys, "executable", shutil.which("false")),
        (updating, "code_version", lambda: 0),
        (sys, "executable", None),
        (sys, "frozen", True),
    ],
    ids=["cannot start", "ends at once", "has other code", "embedded", "is the host program"],
)
def test_the_command_reads_what_a_worker_does_not(repo, parsed_here, monkeypatch, fault):
    alone = cold_index(repo, None)
    monkeypatch.setattr(*fault, raising=fault[1] != "frozen")
    assert cold_index(repo, iter) == alone
    assert len(parsed_here) == 16


def test_a_changed_file_keeps_its_place_among_new_ones(repo, parsed_here):
    repo.run("list", status=FileError.exit_code)
    for name in ("pool-3", *(f"new-{number}" for number in range(8))):
        repo.write(f"{FOLDER}/{name}.md", f"# Title of {name}\n")
    parsed_here.clear()
    listed = json.loads(repo.run("list", "--json", status=FileError.exit_code).stdout)["threads"]
    assert sum(one["title"] == f"Title of {one['id']}" for one in listed) == 9
    assert parsed_here == [f"{FOLDER}/pool-3.md"]


def test_rows_go_to_their_own_file_in_whatever_order_progress_gives(repo, parsed_here):
    assert cold_index(repo, reversed)
    assert parsed_here == [BROKEN]
    with closing(sqlite3.connect(repo.path / ".git/gitthreads/cache/index.sqlite")) as database:
        query = "SELECT files.path = threads.path FROM files JOIN threads ON id = file"
        assert database.execute(query).fetchall() == [(True,)] * 7


@pytest.mark.parametrize("said", ["Loading settings\n", "Using a proxy"])
def test_what_python_prints_as_it_starts_is_no_result(
    repo, parsed_here, monkeypatch, tmp_path, said
):
    (tmp_path / "sitecustomize.py").write_text(f"print({said!r}, end='')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert cold_index(repo, iter)
    assert parsed_here == [BROKEN]


PLANTED = "open(__file__ + '.ran', 'w')"


def test_a_worker_imports_nothing_from_the_folder_changed_to(repo, parsed_here, monkeypatch):
    repo.write("pickle.py", PLANTED)
    monkeypatch.setenv("PYTHONPATH", ".")
    monkeypatch.chdir(repo.path)
    assert cold_index(repo, iter)
    assert not (repo.path / "pickle.py.ran").exists()
    assert parsed_here == [BROKEN]


@pytest.mark.parametrize("option", ["-I", "-E"])
def test_a_worker_ignores_the_environment_that_its_parent_does(repo, parsed_here, option):
    repo.write("planted/pickle.py", PLANTED)
    script = (
        "import os, gitthreads.cli.main as cli, gitthreads.index.updating as updating;"
        "updating._FILES_PER_WORKER, os.cpu_count = 4, lambda: 2; cli.main(['list'])"
    )
    env = {"PYTHONPATH": str(repo.path / "planted")}
    assert "Pool 6" in repo.call(sys.executable, option, "-c", script, env=env).stdout
    assert not (repo.path / "planted/pickle.py.ran").exists()
