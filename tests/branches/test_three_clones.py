"""Three clones work at random and meet by merge, rebase and cherry-pick, with real git.

For a long run: `BRANCH_SEEDS=0:300 pytest tests/branches/test_three_clones.py`.
"""

import os
import random
import shlex
import threading
from collections import Counter
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta

import pytest

from gitthreads import Store, ThreadError, times
from gitthreads.branches.merge.driver import drive
from gitthreads.branches.reconcile.run import reconcile
from gitthreads.branches.report.verify import verify
from gitthreads.git.refs import operation_in_progress
from gitthreads.ledger import Ledger
from gitthreads.setup.init import initialise
from gitthreads.setup.merge_driver import DRIVER_KEY

SPANS = [span.split(":") for span in os.environ.get("BRANCH_SEEDS", "0:5,41").split(",")]
SEEDS = [
    seed
    for span in SPANS
    for seed in range(int(span[0]), int(span[1]) if span[1:] else int(span[0]) + 1)
]
STEPS = 45
CONTEXTS = ["text in common", "text in common", "text of a pasted report. " * 20 + "End"]
LACKS = ("the other does not have", "the other has none", "shares a thread")


@contextmanager
def driver_in_this_process(folder):
    """A driver command that hands each file to `drive` here, which saves starting Python."""
    asked, answered = folder / "asked", folder / "answered"
    os.mkfifo(asked)
    os.mkfifo(answered)

    def serve():
        while words := asked.read_text().splitlines():
            root, *files, path = words
            answer = "129"
            try:
                answer = "1" if drive(*(os.path.join(root, name) for name in files), path) else "0"
            finally:
                answered.write_text(answer + "\n")

    server = threading.Thread(target=serve)
    server.start()
    try:
        yield (
            f'printf "%%s\\n" "$PWD" %O %A %B %P >{shlex.quote(str(asked))}; '
            f"read status <{shlex.quote(str(answered))}; exit $status"
        )
    finally:
        if server.is_alive():
            asked.write_text("")
        server.join()


class Team:
    def __init__(self, seed, origin, folder, drivers):
        self.random = random.Random(seed)
        self.now = datetime(2026, 3, 1, 9, tzinfo=UTC)
        self.serial = 0
        self.entries = {}  # by title, which is unique: what has been written to each thread
        self.tags, self.hits, self.rules = {}, [], set()
        self.picks = []
        self.done = Counter()
        initialise(Store.discover(origin.path).repository)
        self.start = origin.commit_all()
        origin.git("config", "receive.denyCurrentBranch", "ignore")
        self.clones = [origin.clone(folder / name) for name in "abc"]
        for clone, driver in zip(self.clones, drivers, strict=True):
            clone.store = Store.discover(clone.path, notify=lambda _: None)
            clone.git("config", "user.name", f"agent-{clone.path.name}")
            clone.git("config", "core.editor", "true")
            clone.has_driver = bool(driver)
            if driver:
                clone.git("config", DRIVER_KEY, driver)

    def step(self):
        self.now += timedelta(seconds=self.random.choice([0, 0, 1, 60, 4000, 90_000]))
        clone = self.random.choice(self.clones)
        actions = {self.open: 3, self.write: 10, self.record: 3, self.meet: 5, self.pick: 2}
        self.random.choices(list(actions), list(actions.values()))[0](clone)

    def text(self):
        self.serial += 1
        tail = self.random.choice(["", "", "", "\n\n## Resolution\n=======\n  é"])
        return f"text {self.serial}{tail}"

    def commit(self, clone):
        self.picks.append((clone, clone.commit_all(f"Step {self.serial}")))

    def open(self, clone):
        self.serial += 1
        context, title = self.random.choice(CONTEXTS), f"Title {self.serial}"
        slug = self.random.choice([None, None, None, "one", "two", f"own-{self.serial}"])
        with suppress(ThreadError):  # this clone has that slug
            thread = clone.store.open(
                title, context=context, id=slug, format=None if slug else "kt"
            )
            self.entries[title], self.tags[title] = [e.content for e in thread.entries], set()
            self.commit(clone)

    def write(self, clone):
        store, choose = clone.store, self.random.choice
        if not (threads := sorted(thread.id for thread in store.list("all"))):
            return self.open(clone)
        thread, text = store.get(choose(threads)), self.text()
        kind = choose(["note", "note", "finding", "question", "answer", "tag", "close"])
        if not thread.active:
            store.reopen(thread.id, text)
        elif kind == "close":
            store.close(thread.id, text)
        elif kind == "tag":
            self.tags[thread.title].add(tag := f"tag-{self.serial}")
            store.append(thread.id, text, tags=[tag])
        elif kind == "answer":
            asked = (question.id for question in thread.questions if question.open)
            store.append(thread.id, text, answers=next(asked, None))
        else:
            store.append(thread.id, text, type=kind)
        self.entries[thread.title].append(text)
        return self.commit(clone)

    def record(self, clone):
        ledger = Ledger(clone.store.repository)
        if due := ledger.due():
            self.rules.add(name := due[0].class_name)
            ledger.promote(name, f"Look for {name}.", commit=False)
        else:
            self.serial += 1
            self.hits.append(thread := f"T{self.serial}")
            ledger.record(self.random.choice("xyz"), "app.py", 1, fix="abc1234", thread=thread)
        self.commit(clone)

    def meet(self, clone):
        how = self.random.choice(["merge", "rebase"])
        if self.random.random() < 0.5:
            self.publish(clone, how)
        else:
            other = self.random.choice([one for one in self.clones if one is not clone])
            ref = f"refs/remotes/{other.path.name}/work"
            clone.git("fetch", "-q", other.path, f"+main:{ref}")
            self.combine(clone, how, ref)

    def publish(self, clone, how):
        clone.git("fetch", "-q", "origin")
        self.combine(clone, how, "origin/main")
        verdict = verify(clone.store.repository)
        if {finding.kind for finding in verdict.errors} == {"thread-doubled"}:
            self.tidy(clone)  # as the finding says
            verdict = verify(clone.store.repository)
        assert verdict.ok, verdict.errors
        clone.git("push", "-q", "origin", "main")

    def pick(self, clone):
        if others := [pick for pick in self.picks[-8:] if pick[0] is not clone]:
            source, commit = self.random.choice(others)
            clone.git("-c", "protocol.version=2", "fetch", "-q", source.path, commit)
            self.combine(clone, "cherry-pick", commit)

    def combine(self, clone, how, what):
        self.run_to_the_end(clone, how, what)
        if not clone.has_driver:  # plain git may have doubled a line without a word
            self.tidy(clone)

    def tidy(self, clone):
        result = reconcile(clone.store.repository)
        assert not result.conflicts
        if result.staged:
            self.done["tidied"] += any("index" not in path for path in result.staged)
            clone.git("commit", "-qm", "Reconcile")

    def run_to_the_end(self, clone, how, what):
        """As the manual says: when git stops, run `reconcile` and carry on."""
        repository = clone.store.repository
        result = clone.call("git", how, what, status=None)
        self.done[how] += 1
        print(clone.path.name, how, what[:22], result.returncode)
        for _ in range(200):
            if not result.returncode:
                return
            assert operation_in_progress(repository), result.stdout + result.stderr
            result = reconcile(repository)
            print("   ", result.renamed, result.conflicts)
            self.done.update(stops=1, renames=len(result.renamed))
            if how == "cherry-pick" and (
                result.conflicts or not clone.git("diff", "--cached", "--name-only")
            ):
                # An entry for a thread that has not come here yet, or one that already has.
                assert all(
                    problem.cause.endswith(LACKS) or LACKS[2] in problem.cause
                    for problem in result.conflicts
                )
                clone.git("cherry-pick", "--abort")
                return
            assert not result.conflicts, (how, result.conflicts)
            result = clone.call("git", how, "--continue", status=None)
        pytest.fail(result.stdout + result.stderr)

    def converge(self):
        for clone in self.clones * 3:
            if len({one.git("rev-parse", "HEAD") for one in self.clones}) == 1:
                return
            self.publish(clone, "merge")
        pytest.fail("the clones never agree")

    def check(self):
        clone = self.clones[0]
        listing = clone.store.list("all")
        assert not listing.problems
        assert sorted(thread.title for thread in listing) == sorted(self.entries)
        for thread in (clone.store.get(summary.id) for summary in listing):
            own = [entry for entry in thread.entries if entry.content.startswith("text ")]
            assert sorted(entry.content for entry in own) == sorted(self.entries[thread.title])
            assert set(thread.tags) == self.tags[thread.title]
            links = Counter(
                (name, target)
                for entry in own
                for name, value in entry.attributes.items()
                for target in value.split()
            )
            closes = [e for e in own if e.type == "resolution" and not links["reopens", e.id]]
            assert thread.active == (not closes), thread.id
            asked = [e for e in own if e.type == "question" and not links["answers", e.id]]
            assert sorted(thread.open_questions) == sorted(e.content.split("\n")[0] for e in asked)
        ledger = Ledger(clone.store.repository)
        assert sorted(hit.thread for hit in ledger.hits()) == sorted(self.hits)
        assert sorted(rule.class_name for rule in ledger.checklist()) == sorted(self.rules)
        assert verify(clone.store.repository, self.start).ok


@pytest.mark.parametrize("seed", SEEDS)
def test_nothing_is_lost_doubled_or_misplaced(seed, repo, tmp_path, monkeypatch, record_property):
    with driver_in_this_process(tmp_path) as driver:
        drivers = [[driver] * 3, [None] * 3, [driver, None, driver]][seed % 3]
        team = Team(seed, repo, tmp_path, drivers)
        monkeypatch.setattr(times, "now", lambda: team.now)
        for _ in range(STEPS):
            team.step()
        team.converge()
        team.check()
    for name, count in team.done.items():
        record_property(name, count)
