"""Three clones whose branches are merged as GitHub does it: no driver, and no attributes."""

import os
from collections import Counter
from random import Random

import pytest

from gitthreads import Store
from gitthreads.ledger import Ledger
from tests.branches.fragments.writes import Writes, fragments_in, start

SEEDS = range(*map(int, os.environ.get("BRANCH_SEEDS", "0:4").split(":")))


class Clone:
    def __init__(self, hub, path, random, name):
        self.hub, self.random = hub, random
        self.repo = hub.clone(path)
        self.writes = Writes(path, random, name)
        self.has_work = False

    def git(self, repo, *arguments):
        """Any conflict makes git exit 1, which fails the test."""
        repo.git("-c", f"merge.renames={self.random.choice(['true', 'false'])}", *arguments)

    def work(self):
        for _ in range(self.random.randint(1, 4)):
            self.writes.make_one()
        self.repo.git("add", "--all")
        self.repo.git("commit", "-q", "--allow-empty", "-m", "Work")
        self.has_work = True

    def update(self):
        self.git(self.repo, "pull", "-q", self.random.choice(["--rebase", "--no-rebase"]))

    def land(self):
        hub, how = self.hub, self.random.choice(["merge", "squash", "rebase"])
        hub.git("fetch", "-q", self.repo.path, "+main:pull")
        if how == "merge":
            self.git(hub, "merge", "-q", "--no-ff", "pull")
        elif how == "squash":
            self.git(hub, "merge", "-q", "--squash", "pull")
            hub.git("commit", "-q", "--allow-empty", "-m", "Squashed")
        else:
            self.git(hub, "rebase", "-q", "main", "pull")
            hub.git("switch", "-qC", "main")
        self.has_work = False

    def carry_on(self):
        # Otherwise it goes on as a stacked branch, and brings its fragments back.
        if self.writes.has_opened or self.random.random() < 0.5:
            self.repo.git("fetch", "-q")
            self.repo.git("reset", "-q", "--hard", "origin/main")
            self.writes.has_opened = False


@pytest.mark.parametrize("seed", SEEDS)
def test_nothing_conflicts_and_nothing_is_lost_or_doubled(repo, tmp_path, seed):
    random = Random(seed)
    repo.write(".gitthreads/fragments/README.md", "On\n")
    store = Store.discover(repo.path, notify=lambda _: None)
    start(store)
    first = repo.commit_all()
    clones = [Clone(repo, tmp_path / name, random, name) for name in "abc"]
    for turn, clone in enumerate([*clones, *random.choices(clones, k=3)]):
        if turn > 1 and random.random() < 0.25:
            clone.update()
        clone.work()
        if random.random() < 0.55:
            clone.land()
            clone.carry_on()
            if random.random() < 0.6:
                assert not store.fold().problems
                repo.git("add", "--all")
                repo.git("commit", "-q", "--allow-empty", "-m", "Fold")
    for clone in (clone for clone in clones if clone.has_work):
        clone.land()
    assert not (repo.path / ".gitattributes").exists()

    threads = {one.path: store.get(one.path) for one in store.list("all")}
    found = Counter((path, entry) for path in threads for entry in threads[path].entries)
    assert set(found.values()) <= {1}
    written = [clone.writes for clone in clones]
    assert {pair for writes in written for pair in writes.entries} <= found.keys()
    ledger = Ledger(store.repository)
    assert sorted(ledger.hits()) == sorted(hit for writes in written for hit in writes.hits)
    assert sorted(ledger.retired()) == sorted(one for writes in written for one in writes.retired)

    assert not store.fold().problems and not fragments_in(repo)
    assert {path: store.get(path) for path in threads} == threads
    for rule in (rule for writes in written for rule in writes.rules):
        # It stands, or is retired, or is the second wording of a class that was promoted twice.
        lines = [line for line in repo.read(ledger.path).splitlines() if rule.text in line]
        retired = [one for one in ledger.retired() if one.text == rule.text]
        assert lines and (not retired or str(rule) not in lines)
        assert retired or len(lines) == 1
    assert seed % 5 or store.verify(first).errors == []
