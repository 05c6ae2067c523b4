"""Writing a scope and checks, and reading them back."""

import json

import mdformat
import pytest
from hypothesis import given, strategies as st

from gitthreads import UsageError
from gitthreads.formats.markdown.entry_lines import parse_entry, render_entry
from gitthreads.knowledge.patterns import in_scope, scope_of
from gitthreads.knowledge.rule_terms import given_terms, split_terms, terms_in_attributes
from gitthreads.ledger import Ledger
from gitthreads.ledger.file.entries import why_invalid
from gitthreads.model import Entry
from tests.support.rules import add_rule

VALUES = st.lists(
    st.lists(st.sampled_from([*"a*_\\`%(), <>[]|&é", "<!--", "-->", "%41", "  "]), min_size=1)
    .map("".join)
    .filter(str.strip),
    max_size=3,
)


@given(VALUES, VALUES, VALUES, st.booleans())
def test_any_terms_come_back_from_an_entry_and_a_ledger_after_a_formatter(scope, a, b, no_edit):
    terms = given_terms(scope, a, b, no_edit, ["x"])
    entry = Entry(
        timestamp="2026-01-01T00:00:00Z",
        author="me",
        type="note",
        content="Text",
        attributes=terms.to_attributes(),
    )
    lines = mdformat.text("\n".join(render_entry(entry))).splitlines()
    assert terms_in_attributes(parse_entry(lines, 1).attributes) == terms
    rule = terms.after("Text (see `a`)")
    assert "marker" not in (why_invalid("rule", rule) or "")
    assert split_terms(mdformat.text(rule).strip()) == ("Text (see `a`)", terms)


@pytest.mark.parametrize(
    "text", ["Be kind (forbid)", "Use it (requires `a`) twice", "No (no-edit)"]
)
def test_a_rule_that_only_reads_like_terms_has_none(text):
    assert not split_terms(text)[1]


@pytest.mark.parametrize(
    "glob",
    ["*.py", "src/", "/src", "src/*", "src/**/*.py", "**/b", "a?c", "[ab].py", "src/a b", r"\#x"],
)
def test_a_glob_means_what_it_means_to_git(repo, glob):
    files = ["a.py", "src/a.py", "src/b/c.py", "x/src/a.txt", "abc", "src/a b", "#x", "é/b"]
    repo.write(".gitignore", f"{glob}\n")
    ignored = repo.git("check-ignore", "-z", "--stdin", stdin="\0".join(files), status=None)
    matched = [file for file in files if in_scope(scope_of([glob]), file)]
    assert matched == ignored.split("\0")[:-1] != []


def test_exclusions():
    def matched(*globs):
        return [f for f in ("a.py", "src/a.py", "src/gen/a.py") if in_scope(scope_of(globs), f)]

    assert matched("src/", "!src/gen/") == ["src/a.py"]
    assert matched("!gen/") == ["a.py", "src/a.py"]
    assert matched("./a.py") == ["a.py"]


@pytest.mark.parametrize(
    ("terms", "cause"),
    [
        ({"forbid": "print("}, "bad pattern `print\\(`: missing \\)"),
        ({"forbid": "a(?=b)"}, "bad pattern"),
        ({"forbid_command": "x*"}, "matches everything"),
        ({"forbid": "a\nb"}, "control character"),
        ({"forbid": "a" * 5000}, "over 4000 characters"),
        ({"no_edit": True}, "needs the files"),
        ({"applies_to": "../x"}, "bad glob"),
        ({"requires": "#x"}, "bad glob"),
        ({"forbid": "a", "type": "decision"}, "--forbid cannot go on a decision"),
    ],
)
def test_what_cannot_work_is_refused_and_not_written(store, terms, cause):
    with pytest.raises(UsageError, match=cause):
        add_rule(store, "No", **terms)
    assert store.get("style").entry_count == 0


@pytest.mark.parametrize("format", ["silver", "kt"])
def test_a_correction_keeps_what_it_does_not_replace(store, format):
    name = store.open("Style", format=format).id
    first = store.append(
        name, "One", type="constraint", applies_to="src/", forbid="a", forbid_command="b"
    ).entry_count
    store.append(name, "Two", corrects=first)
    store.append(name, "Three", corrects=first + 1, forbid=["c", "d"])
    [rule] = store.rules()
    assert (rule.text, rule.scope) == ("Three", ("src/",))
    assert rule.checks == (("forbid-command", "b"), ("forbid", "c"), ("forbid", "d"))
    store.append(name, "Only advice", corrects=first + 2, type="decision")
    assert not store.rules()
    assert [note.content for note in store.why("src/new.py").notes] == ["Only advice"]


def test_why_gives_a_scope_for_a_file_that_is_not_written_and_it_never_goes_stale(ruled):
    ruled.write("src/app.py", "changed = True\n")
    for path in ("src/later.py", "src", "src/app.py:1", "."):
        assert "src/ [scope], forbid `print\\(` [check]" in ruled.run("why", path).stdout
    ruled.run("why", "README.md", status=1)


def promoted(repo, *flags):
    for number, line in enumerate(["f = open(a)", "g = open(b)", "h = io.FileIO(c)"], 1):
        repo.write(f"src/m{number}.py", f"{line}\n")
        repo.commit_all("Add")
        repo.write(f"src/m{number}.py", "with opened() as f: pass\n")
        repo.commit_all("Fix")
        Ledger.discover(repo.path).record("file-leak", f"src/m{number}.py:1", number)
    return repo.run("ledger", "promote", "--class", "file-leak", "--rule", "Use with.", *flags)


def test_a_promoted_rule_is_tried_on_its_hits_and_then_binds_like_a_constraint(repo, session):
    said = promoted(repo, "--applies-to", "src/", "--forbid", r"= open\(").stdout
    assert "would have stopped 2 of the last 7 commits" in said
    assert "would have caught 2 of the 3 hits whose code was found" in said
    assert "- Use with. (review rule file-leak)" in session.write("src/n.py", "k = open(d)\n")
    assert "review rule file-leak): Use with." in session.read("src/other.py")
    assert "Use with." in repo.run("why", "src/other.py").stdout
    repo.run("ledger", "retire", "--class", "file-leak", "--reason", "Done", "--no-commit")
    assert session.write("src/n.py", "k = open(d)\n")
    repo.commit_all()
    assert not session.write("src/n.py", "k = open(d)\n")


def test_writing_a_check_says_what_it_would_have_stopped(repo, store):
    for number in range(5):
        repo.write(f"src/m{number}.py", f"x = 1\nprint({number})\n")
        repo.commit_all(f"Add m{number}")
    store.open("Style")
    flags = ("--type", "constraint", "--forbid", r"print\(", "--applies-to")
    result = repo.run("append", "style", "No print", *flags, "src/", "--applies-to", "scr/")
    assert "would have stopped 5 of the last 6 commits" in result.stdout
    assert result.stdout.count("adds `print(") == 3
    assert "src/m4.py:2: adds `print(4)` (Add m4)" in result.stdout
    assert "that is many" in result.stderr
    assert "--applies-to `scr/` matches no file" in result.stderr
    trial = json.loads(repo.run("append", "style", "Nor here", *flags, "*.md", "--json").stdout)
    assert (trial["trial"]["commits"], trial["trial"]["stops"]) == (6, [])
    trials = repo.json("lint", "--history", "2")["trials"]
    assert [(one["commits"], len(one["stops"])) for one in trials] == [(2, 2), (2, 0)]


def test_the_start_of_a_shallow_clone_is_not_counted(ruled, tmp_path):
    ruled.commit_all("Nothing")
    ruled.git("clone", "-q", "--depth=2", f"file://{ruled.path}", tmp_path / "shallow")
    said = ruled.run("-C", tmp_path / "shallow", "lint", "--history", "9").stdout
    assert "stopped 0 of the last 1 commit" in said


@pytest.mark.parametrize("pattern", [r"a\nb", r"/console\.log/", r"\<eval\>", r"a[^\n]b", r"a\\n"])
def test_a_pattern_from_another_dialect_gets_a_warning(store, pattern):
    add_rule(store, "No", forbid=pattern)
    [trial] = store.try_rules()
    assert bool(trial.warnings) == (pattern not in (r"a[^\n]b", r"a\\n"))
