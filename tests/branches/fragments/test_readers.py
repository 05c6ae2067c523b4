"""Every reader answers the same before a fold, after it, and with fragments off."""

import os
import re
import shutil
from datetime import UTC, datetime, timedelta
from itertools import count
from random import Random

import pytest

from gitthreads import Store, times
from gitthreads.agents.event import Event
from gitthreads.agents.hooks.warn import warn_context
from gitthreads.ledger import Ledger
from gitthreads.ledger.prompt import due_classes
from gitthreads.rules.rulebook import read_rulebook
from gitthreads.waits import Waits
from gitthreads.watch import Watch
from tests.branches.fragments.writes import Writes, fragments_in, start
from tests.support.repo import Repo

SEEDS = range(*map(int, os.environ.get("BRANCH_SEEDS", "0:2").split(":")))


@pytest.fixture
def clock(monkeypatch):
    """Setting it again gives the same times again."""

    def set_to(moment):
        monkeypatch.setattr(times, "now", lambda: moment)

    return set_to


def answers(repo):
    store = Store.discover(repo.path, notify=lambda _: None)
    ledger = Ledger(store.repository)
    listing = store.list("all")
    book, due = read_rulebook(store.index()), due_classes(store.repository)
    Watch(store).register("worker")
    found = {
        "list": ([one.to_json() for one in listing], listing.problems),
        "everywhere": [one.to_json() for one in store.list("all", everywhere=True)],
        "show": [store.get(one.path).to_json() for one in listing],
        "at": [store.get(one.path, at="HEAD").to_json() for one in listing],
        "resume": [store.resume(one.path) for one in listing],
        "log": [row.to_json() for row in store.log()],
        "search": store.search("pool", status="all").to_json(),
        "recall": store.recall("why is the pool too small").to_json(),
        "why": store.why("app.py").to_json(),
        "surface": str(store.surface()),
        "warn": warn_context(store.repository, Event()),
        "waits": [check.to_json() for check in Waits(store).check()],
        "inbox": [(card.id, card.thread) for card in Watch(store).inbox("worker")],
        "ledger": (ledger.hits(), ledger.checklist(), ledger.retired(), ledger.classes()),
        "landed": (book.promoted, due, book.troubles, ledger.checklist(base="main")),
        "report": ledger.report().text(),
    }
    return {name: re.sub(r"\b[0-9a-f]{40}\b", "COMMIT", repr(one)) for name, one in found.items()}


@pytest.mark.parametrize("seed", SEEDS)
def test_the_same_before_and_after_a_fold_and_with_fragments_off(tmp_path, clock, seed):
    began = datetime.now(UTC).replace(microsecond=0) - timedelta(days=5)
    repos = [Repo.create(tmp_path / name) for name in ("on", "off")]
    repos[0].write(".gitthreads/fragments/README.md", "On\n")
    for repo in repos:
        random = Random(seed)
        clock(moment := began)
        repo.write("app.py", "POOL = 4\n")
        writes = Writes(repo.path, random, "a")
        start(writes.store)
        for step in range(45):
            # Also within one second, over midnight, and with a clock that is put back.
            clock(moment := moment + timedelta(seconds=random.choice([0, 0, 1, -90, 20_000])))
            writes.make_one()
            if step % 15 == 0:
                repo.commit_all()
            if step == 15 and seed % 2:
                writes.store.fold()
        repo.commit_all()
    on, off = repos
    assert fragments_in(on) and not (off.path / ".gitthreads").exists()
    expected = answers(off)
    assert answers(on) == expected
    Store.discover(on.path).fold(commit=True)
    assert not fragments_in(on) and not on.git("status", "--porcelain")
    assert answers(on) == expected
    for path in off.git("ls-files", "*index.json", "LEARNINGS.md").split():
        assert sorted(on.read(path).splitlines()) == sorted(off.read(path).splitlines())


def test_other_projects_threads_fold_to_the_bytes_of_direct_writes(tmp_path, shared, clock):
    files = sorted((shared / "corpus").glob("**/.planning/threads/*.md"))
    files += sorted((shared / "corpus").glob("**/KT-*.json"))
    assert files
    clock(times.now())
    on, off = repos = [Repo.create(tmp_path / name) for name in ("on", "off")]
    on.write(".gitthreads/fragments/README.md", "On\n")
    threads = []
    for repo in repos:
        store, numbers = Store.discover(repo.path, notify=lambda _: None), count(1)
        threads.append([])
        for file in files[:: max(1, len(files) // 40)]:
            folder = ".planning/threads" if file.suffix == ".md" else ".aether/data/threads"
            path = f"{folder}/KT-{next(numbers)}{file.suffix}"
            shutil.copy(file, repo.write(path, ""))
            if not store.get(path).active:
                store.reopen(path, "Again")
            store.append(path, "Is it so?", type="question", tags=["new"])
            store.append(path, "Yes", answers=store.get(path).questions[-1].id)
            threads[-1].append(store.close(path, "Done").to_json())
    assert threads[0] == threads[1]
    assert not Store.discover(on.path).fold().problems
    for thread in threads[0]:
        assert on.read(thread["path"]) == off.read(thread["path"])
