"""`lint`, and what `diff` says of rules."""

from collections import Counter

import pytest
from hypothesis import given, strategies as st

from gitthreads.rules.change import between, only_new
from tests.support.repo import Repo
from tests.support.rules import Session, add_rule


def places(repo, *flags):
    found = repo.json("lint", *flags, status=None)
    assert found["ok"] == (not found["violations"])
    return [f"{one['path']}:{one['line']}" for one in found["violations"]]


def test_each_selection(ruled):
    ruled.git("switch", "-c", "topic")
    for name, step in (("committed", ruled.commit_all), ("staged", lambda: ruled.git("add", "."))):
        ruled.write(f"src/{name}.py", f"\nprint('{name}')\n")
        step()
    ruled.write("src/new.py", "print('new')\n")
    assert places(ruled) == ["src/committed.py:2", "src/new.py:1", "src/staged.py:2"]
    assert places(ruled, "--base", "HEAD") == ["src/new.py:1", "src/staged.py:2"]
    assert places(ruled, "--staged") == ["src/staged.py:2"]
    assert places(ruled, "--all") == ["src/app.py:5", *places(ruled)]
    said = ruled.run("-C", "src", "lint", "--staged", status=1).stdout
    assert said.startswith("src/staged.py:2: Log, never print: stdout is the protocol (style")
    annotation = ruled.run("lint", "--staged", "--format", "github", status=1).stdout
    assert "::error file=src/staged.py,line=2," in annotation


def test_moving_renaming_and_new_line_endings_add_nothing(ruled):
    text = ruled.read("src/app.py")
    ruled.write("src/app.py", "\ufeff" + text.replace("\n", "\r\n"))
    assert not places(ruled)
    ruled.write("src/app.py", "import sys\n")
    ruled.write("src/cli.py", "print('old')\n")
    assert not places(ruled)
    ruled.git("checkout", "src/app.py")
    assert places(ruled) == ["src/cli.py:1"]
    (ruled.path / "src/cli.py").unlink()
    ruled.git("mv", "src/app.py", "src/main.py")
    assert not places(ruled)


def test_a_file_that_is_moved_into_the_scope_is_new_to_it(ruled):
    ruled.write("tool.py", "x = 1\nprint('old')\n")
    ruled.commit_all()
    session = Session(ruled)
    session.start()
    ruled.git("mv", "tool.py", "src/tool.py")
    assert places(ruled) == places(ruled, "--staged") == ["src/tool.py:2"]
    assert "src/tool.py:2" in session.stop()
    ruled.git("mv", "src/tool.py", "other.py")
    ruled.git("mv", "src/app.py", "src/main.py")
    assert not places(ruled)


@pytest.mark.parametrize(
    ("word", "encoding", "end"),
    [
        ("café", "latin-1", "\r\n"),
        ("表示", "sjis", "\n"),
        ("é", "utf-16", "\n"),
        ("a", "utf-8", "\r"),
    ],
)
def test_converting_a_file_adds_nothing(ruled, word, encoding, end):
    text = f"x = 1\nprint('{word}')\n"
    ruled.write("src/a.py", text)
    for data in (text.replace("\n", end).encode(encoding), text):
        ruled.commit_all()
        ruled.write("src/a.py", data)
        assert not places(ruled)
    ruled.commit_all()
    ruled.write("src/a.py", "print('ü')\n")
    assert places(ruled) == ["src/a.py:1"]


@pytest.mark.parametrize("name", ["a b.py", "配置.py", 'q"\t.py', "x b/y.py"])
def test_any_name_and_any_git_settings(ruled, name):
    for key, value in (("noprefix", "true"), ("external", "false"), ("interHunkContext", "9")):
        ruled.git("config", f"diff.{key}", value)
    ruled.git("config", "color.ui", "always")
    ruled.write(f"src/{name}", b"++ b/z\n@@ -1 +9 @@\n\xff print(1)")
    ruled.write("src/image.png", b"\0print(1)")
    for _ in ("untracked", "staged"):
        assert places(ruled) == [f"src/{name}:3"]
        ruled.git("add", ".")


@pytest.mark.parametrize("pattern", [r"^b$", r"\Ab\z", r"(?i)^B"])
def test_a_pattern_is_matched_against_each_line(repo, store, pattern):
    add_rule(store, "No", forbid=[pattern, r"a\sb"])
    repo.write("f", "a\nb\nc\n")
    assert places(repo) == ["f:2"]


def test_a_merge_commit_is_not_blamed_for_the_other_side(ruled):
    ruled.git("switch", "-c", "topic")
    ruled.write("src/theirs.py", "print(1)\n")
    ruled.commit_all()
    ruled.git("switch", "main")
    ruled.git("merge", "--no-ff", "--no-commit", "topic")
    ruled.write("src/resolved.py", "print(2)\n")
    ruled.git("add", ".")
    assert places(ruled, "--staged") == ["src/resolved.py:1"]


def test_requires_judges_the_whole_branch(ruled, store):
    add_rule(store, "Add a migration", applies_to="models.py", requires="migrations/")
    ruled.commit_all()
    ruled.git("switch", "-c", "topic")
    ruled.write("src/models.py", "a = 1\n")
    assert "nothing in `migrations/` did" in ruled.run("lint", status=1).stdout
    ruled.write("migrations/1.sql", "alter\n")
    ruled.commit_all()
    ruled.write("src/models.py", "a = 2\n")
    ruled.git("add", ".")
    assert not places(ruled) and not places(ruled, "--staged")
    assert places(ruled, "--base", "HEAD") == ["src/models.py:1"]


def test_a_secret_in_a_forbidden_line_is_masked(ruled):
    token = "ghp_" + "aB3dE6gH9" * 4
    ruled.write("src/new.py", f"print('{token}')\n")
    for flags in ([], ["--json"], ["--format", "github"]):
        assert token not in ruled.run("lint", *flags, status=1).stdout


def test_diff_lists_rules_and_exceptions(ruled, store):
    add_rule(store, "Going", forbid="aaa")
    ruled.commit_all()
    ruled.git("switch", "-c", "topic")
    store.append("style", "Log, never print", corrects=1, applies_to="src/core/")
    store.retire("style", 2, reason="Not needed")
    add_rule(store, "Coming", forbid_command="bbb")
    ruled.write("src/new.js", "print(1) /* gitthreads:allow the banner */\n")
    found = ruled.json("diff")
    assert [(one["change"], one["text"]) for one in found["constraints"]] == [
        ("changed", "Log, never print"),
        ("retired", "Going"),
        ("added", "Coming"),
    ]
    said = ruled.run("diff").stdout
    assert "3 rules changed, 1 exception added" in said
    assert "terms were: applies-to `src/`, forbid `print\\(`" in said
    assert "allows src/new.js:1: the banner\n" in said


LINES = st.lists(st.sampled_from(["a", " a", "b", "c", ""]), max_size=8)


@given(st.lists(st.tuples(LINES, LINES), max_size=3))
def test_new_lines_are_exactly_those_of_which_there_are_more(files):
    texts = [["".join(f"{line}\n" for line in side) for side in sides] for sides in files]
    changes = only_new([between(str(at), *sides) for at, sides in enumerate(texts)])
    before, after = (Counter(t.strip() for sides in files for t in sides[at]) for at in (0, 1))
    assert Counter(line.text.strip() for one in changes for line in one.added) == after - before
    for one in changes:
        assert all(files[int(one.path)][1][number - 1] == text for number, text in one.added)


def test_without_a_default_branch_the_base_has_the_rules_or_it_says_so(ruled, tmp_path):
    base = ruled.git("rev-parse", "HEAD")
    ruled.git("switch", "-c", "topic")
    ruled.write("src/new.py", "print(1)\n")
    ruled.commit_all()
    other = ruled.clone(tmp_path / "other")
    other.git("remote", "remove", "origin")
    assert places(other, "--base", base) == ["src/new.py:1"]
    assert "1 rule not checked: cannot tell" in other.run("lint", "--all", status=4).stderr


def test_before_the_first_commit(tmp_path):
    repo = Repo.create(tmp_path / "new", commit=False)
    repo.run("open", "Style")
    repo.run("append", "style", "No", "--type=constraint", "--forbid", "--force")
    repo.write("a.sh", "git push --force\n")
    repo.git("add", ".")
    assert places(repo) == places(repo, "--staged") == ["a.sh:1"]
    assert Session(repo).write("b.sh", "rm --force\n")
