"""Citations driven through real git histories."""

import os
import random

import pytest

from gitthreads import Store
from gitthreads.citations.fingerprint import Code
from gitthreads.citations.locator import Locator
from gitthreads.citations.states import located, with_states
from gitthreads.git.timed import TimedGit
from tests.support.repo import Repo

FIRST, LAST = map(int, os.environ.get("CITATION_SEEDS", "0:6").split(":"))


def source(name, count=30):
    return "".join(
        f"{name}_{number} = compute({number}, '{name}')\n" for number in range(1, count + 1)
    )


def states(repo):
    found = Store.discover(repo.path).citations()
    return [(citation.place, citation.state) for citation in found]


def edit(repo, path, old, new):
    assert old in repo.read(path)
    repo.write(path, repo.read(path).replace(old, new, 1))


def shallow(repo, path):
    repo.git("clone", "--quiet", "--depth=1", f"file://{repo.path}", path)
    return Repo(path)


@pytest.fixture
def code(repo, store, built_once):
    def build():
        repo.write("src/a.py", source("a"))
        repo.write("src/b.py", source("b"))
        store.open("Topic")
        repo.commit_all()

    built_once("states code", build, repo.path)
    return repo


@pytest.fixture(params=["flag", "text"])
def cite(request, code, store):
    def append(place):
        if request.param == "flag":
            store.append("topic", "Keep it", type="decision", files=[place])
        else:
            store.append("topic", f"Keep `{place}`", type="decision")
        code.commit_all()

    return append


class Tracked:
    """A file, and what its two citations must say, worked out with no help from gitthreads."""

    def __init__(self, repo, name, rng):
        self.repo, self.rng, self.path, self.serial = repo, rng, f"src/{name}.py", 0
        self.lines = source(name, 40).splitlines()
        self.first = rng.randrange(5, 30)
        self.last = self.first + rng.randrange(3)
        self.state = "current"
        self.save()

    @property
    def place(self):
        span = f"{self.first}-{self.last}" if self.last > self.first else self.first
        return f"{self.path}:{span}"

    def save(self):
        self.repo.write(self.path, "\n".join(self.lines) + "\n")

    def step(self):
        self.serial += 1
        fresh = f"added_{self.serial} = {self.rng.random()}"
        action = self.rng.choices(
            ["above", "below", "indent", "rename", "move", "inside", "delete"],
            [4, 2, 2, 3, 3, 2, 1],
        )[0]
        if self.state == "gone":
            return
        if action == "above":
            self.lines.insert(self.rng.randrange(self.first - 2), fresh)
            self.first, self.last = self.first + 1, self.last + 1
        elif action == "below":
            self.lines[self.rng.randrange(self.last + 1, len(self.lines))] = fresh
        elif action == "indent":
            for at in range(self.first - 1, self.last):
                self.lines[at] = "\t" + self.lines[at]
        elif action == "inside":
            self.lines[self.rng.randint(self.first, self.last) - 1] = fresh
            self.state = "changed"
        else:
            (self.repo.path / self.path).unlink()
            folder, name = self.path.rsplit("/", 1)
            if action == "delete":
                self.state = "gone"
                return
            self.path = f"{folder}/r{name}" if action == "rename" else f"d{self.serial}/x/{name}"
        self.save()


@pytest.mark.parametrize("seed", range(FIRST, LAST))
def test_the_state_is_right_after_each_step(repo, store, tmp_path, seed):
    rng = random.Random(seed)
    files = [Tracked(repo, name, rng) for name in ("alpha", "beta", "gamma")]
    repo.commit_all()
    repo.git("switch", "-qc", "citing")
    store.open("Topic", format=("silver", "kt")[seed % 2])
    for file in files:
        store.append("topic", "Keep it", type="decision", files=[file.place])
        store.append("topic", f"See {file.place.removeprefix('src/' * (seed % 3 == 0))}.")
        repo.commit_all()

    def check(where=repo):
        for found, file in zip(states(where), [f for f in files for _ in "12"], strict=True):
            assert found[1] == file.state
            assert file.state == "gone" or found[0] == file.place

    def land(branch, way):
        repo.git("switch", "-q", "main")
        repo.write(f"other/{branch}.txt", branch)
        repo.commit_all()
        if way == "squash":
            repo.git("merge", "--squash", branch)
            repo.commit_all()
        else:
            if way == "rebase":
                repo.git("rebase", "main", branch)
                repo.git("switch", "-q", "main")
            repo.git("merge", "--no-edit", branch)
        repo.git("branch", "-D", branch)
        check()

    ways = ("squash", "rebase", "merge")
    land("citing", ways[seed % 3])
    for way in rng.sample(ways, 3):
        repo.git("switch", "-qc", way)
        for _ in range(2):
            for file in files:
                file.step()
            check()
            repo.commit_all()
            check()
        land(way, way)
        by_entry = {
            c.entry: c for c in Store.discover(shallow(repo, tmp_path / way).path).citations()
        }
        for at, file in enumerate(files):
            flagged, mentioned = (
                by_entry[2 * at + 1 + seed % 2],
                by_entry.get(2 * at + 2 + seed % 2),
            )
            assert mentioned is None or mentioned.state == "unknown"
            if file.state == "current":
                assert (flagged.place, flagged.state) == (file.place, "current")
            else:  # with no history, a file that both moved and changed looks new
                assert flagged.outdated
                assert flagged.state == file.state or flagged.path != file.path


def test_no_edit_marks_a_whole_file_and_diff_folds_its_note(code, cite):
    cite("src/a.py")
    edit(code, "src/a.py", "a_30", "z")
    assert states(code) == [("src/a.py", "current")]
    assert "::notice" not in code.run("diff", "--base=HEAD", "--format=github").stdout
    report = code.run("diff", "--base=HEAD", "--format=markdown").stdout
    assert report.count("Keep") == 1 and "Keep" in report.partition("<details>")[2]


CALL = "if a:\n    run(cmd, shell='a b', n=1)\n    done()\nend()\n"
WRAPPED = CALL.replace(
    "cmd, shell='a b', n=1", '\n        cmd,\n        shell="a b",\n        n = 1,\n    '
)


@pytest.mark.parametrize(
    ("new", "state"),
    [
        (WRAPPED, "current"),
        (WRAPPED.replace("a b", "ab"), "changed"),
        (WRAPPED.replace("    done", "done"), "changed"),
        (CALL.replace("done()", "done() or 1"), "changed"),
    ],
)
def test_reformatting_is_no_change(code, cite, new, state):
    code.write("a.py", CALL)
    cite("a.py:2-3")
    code.write("a.py", new)
    assert states(code)[0][1] == state


def test_a_mark_names_the_commit_that_did_more_than_format(code, cite, store):
    code.write("run.py", CALL)
    cite("run.py:2")
    code.write("run.py", WRAPPED)
    code.commit_all()
    edit(code, "run.py", "n = 1", "n = 2")
    assert "[you are changing this: run.py:2-6]" in store.resume("topic")
    code.commit_all()
    guilty = store.citations()[0].changed_in
    assert guilty in code.git("rev-parse", "HEAD")
    for number in range(5):
        code.write("run.py", code.read("run.py") + f"more({number})\n")
        code.commit_all()
    assert f"s ago in {guilty[:7]}]" in store.resume("topic")
    code.git("rm", "run.py")
    assert store.citations()[0].uncommitted
    code.commit_all("Drop it")
    assert [(one.state, one.subject) for one in store.citations()] == [("gone", "Drop it")]


def test_a_folder_follows_a_move_and_no_edit_marks_it(code, cite):
    cite("src/")
    code.git("mv", "src", "lib")
    assert states(code) == [("lib/", "current")]
    code.commit_all()
    edit(code, "lib/a.py", "a_3", "z")
    assert states(code) == [("lib/", "current")]
    code.git("rm", "-rf", "lib")
    assert [state for _, state in states(code)] == ["gone"]


def test_writing_a_thread_does_not_change_the_root(code, store):
    store.append("topic", "No tabs", files=["."])
    assert states(code) == [("./", "current")]


@pytest.mark.parametrize(("edited", "state"), [(0, "current"), (1, "changed"), (2, "current")])
def test_a_line_is_told_from_its_copies(code, cite, edited, state):
    def functions(*results):
        return "".join(f"def f{n}():\n    return {result}\n" for n, result in enumerate(results))

    code.write("src/a.py", functions(None, None, None))
    cite("src/a.py:4")
    code.write("src/a.py", "\n\n" + functions(*(1 if n == edited else None for n in range(3))))
    assert states(code) == [("src/a.py:6", state)]


def test_a_copy_elsewhere_does_not_keep_a_deleted_file_current(code, cite):
    code.write("src/b.py", source("a"))
    cite("src/a.py:3-4")
    code.git("rm", "src/a.py")
    code.commit_all()
    assert states(code) == [("src/a.py:3-4", "gone")]


def test_lines_are_followed_into_a_file_that_git_sees_as_new(code, store):
    store.append("topic", "Keep it", files=["src/a.py:3-4"])
    code.commit_all()
    code.write("new.py", source("z") + source("a", 4))
    code.git("rm", "src/a.py")
    code.commit_all()
    assert states(code) == [("new.py:33-34", "current")]


@pytest.mark.parametrize("format", ["silver", "kt"])
def test_each_mention_has_the_baseline_of_its_own_commit(code, store, format):
    store.open("Other", format=format)
    store.append("other", "Größe\nof src/a.py:3\tmatters")
    code.commit_all()
    edit(code, "src/a.py", "a_3", "z")
    store.append("other", "Now src/a.py:3 is right")
    assert [state for _, state in states(code)] == ["changed", "current"]
    code.commit_all()
    assert [state for _, state in states(code)] == ["changed", "current"]


def test_the_baseline_outlives_moving_and_rewrapping_the_thread(code):
    path = ".planning/threads/theirs.md"
    code.write(
        path, "# Theirs\n\n## Notes\n\n- The limit\n  in a.py:3 is fixed\n" + "\nMore.\n" * 9
    )
    code.commit_all()
    edit(code, "src/a.py", "a_3", "z")
    edit(code, path, "limit\n  in", "limit in")
    code.commit_all()
    code.git("mv", path, ".planning/threads/moved.md")
    code.commit_all()
    assert states(code) == [("src/a.py:3", "changed")]


def test_a_note_about_a_removal_is_not_outdated_by_it(code, store):
    code.git("rm", "src/a.py")
    store.append("topic", "Removed src/a.py")
    code.commit_all()
    assert [(one.state, one.outdated) for one in store.citations()] == [("gone", False)]


def test_a_bare_name_counts_only_when_one_file_has_it(code, store):
    code.write("lib/b.py", "other\n")
    store.append("topic", "Both a.py and b.py, and/or Node.js, but not c.py")
    assert states(code) == [("src/a.py", "current")]


def test_a_sparse_checkout_does_not_make_code_gone(code, cite):
    cite("src/a.py:3")
    code.git("sparse-checkout", "set", ".planning")
    assert states(code) == [("src/a.py:3", "unknown")]


def test_out_of_time_only_a_fingerprint_has_a_state(code, store):
    store.append("topic", "See src/b.py:1", files=["src/a.py:3"])
    locator = Locator(TimedGit(store.repository, seconds=0))
    found = with_states(locator, located(locator, store.statements("topic")))
    assert [(one.path, one.state) for one in found] == [
        ("src/a.py", "current"),
        ("src/b.py", "unknown"),
    ]


def test_before_the_first_commit(tmp_path):
    repo = Repo.create(tmp_path / "new", commit=False)
    repo.write("src/a.py", source("a"))
    repo.run("open", "Topic")
    repo.run("append", "topic", "See a.py:3 and b.py", "--file", "src")
    assert states(repo) == [("src/", "current"), ("src/a.py:3", "current")]


GUARDED = "def f(a,\n      b):\n    if admin:\n        log()\n        delete_all()\n"


@pytest.mark.parametrize("place", ["a.py:3-5", "a.py:5"])
def test_indentation_counts_where_it_changes_nesting(code, cite, place):
    code.write("a.py", GUARDED)
    cite(place)
    for same in (GUARDED.replace("    ", "\t"), GUARDED.replace("      b", " b") + "\n"):
        code.write("a.py", same)
        assert states(code) == [(place, "current")]
    code.write("a.py", GUARDED.replace("    delete", "delete"))
    assert states(code) == [(place, "changed")]
    assert len(code.json("diff", "--base=HEAD")["decisions"]) == 1


@pytest.mark.parametrize(
    ("name", "old", "new", "state"),
    [
        ("a.yml", "a:\n- b: 1\n  c: 2\n", "a:\n  - b: 1\n    c: 2\n", "current"),
        ("a.yml", "a:\n  b: 1\n  c: 2\n", "a:\n  b: 1\nc: 2\n", "changed"),
        ("a.c", "case 1:\n  b();\n  c();\n", "case 1:\nb();\nc();\n", "current"),
        ("a.py", 'if a:\n  """\nx"""; b()\n', 'if a:\n  """\n  x"""; b()\n', "current"),
    ],
)
def test_nesting_in_other_text(code, cite, name, old, new, state):
    code.write(name, old)
    cite(f"{name}:3")
    code.write(name, new)
    assert states(code) == [(f"{name}:3", state)]


def test_a_fingerprint_stored_without_nesting_still_holds(code, store):
    code.write("a.py", GUARDED)
    stored = f"`a.py:5` {Code(GUARDED.encode()).fingerprint((5, 5))}"
    store.append("topic", "Keep it", attributes={"file": stored})
    assert states(code) == [("a.py:5", "current")]


def test_deleted_lines_are_not_placed_at_their_old_numbers(code, cite):
    cite("src/a.py:3")
    edit(code, "src/a.py", "a_3 = compute(3, 'a')\n", "")
    assert states(code) == [("src/a.py", "changed")]
    assert (
        "[you are changing this: src/a.py (was src/a.py:3)]" in code.run("resume", "topic").stdout
    )
    assert code.json("diff", "--base=HEAD")["decisions"][0]["changed_line"] == 3


def test_what_is_not_checked_out_is_not_gone(code, cite, store):
    cite("src/")
    code.write("lib/core.py", source("c"))
    store.append("topic", "Keep it", type="decision", files="lib/core.py:3")
    (code.path / "lib/core.py").unlink()
    code.git("update-index", "--add", "--cacheinfo", f"160000,{code.git('rev-parse', 'HEAD')},lib")
    code.commit_all()
    code.git("sparse-checkout", "set", ".planning")
    store.append("topic", "Holds", confirms=2)
    assert sorted(states(code)) == [("lib/core.py:3", "unknown"), ("src/", "unknown")]


@pytest.mark.parametrize(
    "setting", ["diff.renameLimit=1", "i18n.logOutputEncoding=UTF-16", "diff.orderFile=missing"]
)
def test_no_setting_hides_a_rename(code, cite, setting):
    cite("src/a.py:3")
    for name in "ab":
        code.git("mv", f"src/{name}.py", f"src/new_{name}.py")
        edit(code, f"src/new_{name}.py", "compute(3,", "compute(33,")
    code.commit_all()
    code.git("config", *setting.split("="))
    assert states(code) == [("src/new_a.py:3", "changed")]
