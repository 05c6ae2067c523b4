"""Which rules bind."""

import random
import shutil

import pytest

from gitthreads import Store
from gitthreads.text import DATA_LABEL
from tests.support.rules import Session, add_rule

THREAD = ".planning/threads/style.md"


def binding(repo):
    return [rule["text"] for rule in repo.json("rules", status=None)["rules"]]


@pytest.fixture(params=["files", "fragments"])
def landed(request, repo, store, built_once):
    def build():
        if request.param == "fragments":
            repo.run("init", "--fragments")
        add_rule(store, "Landed", forbid="aaa")
        repo.commit_all()

    built_once(f"rule in {request.param}", build, repo.path)
    return repo


def test_a_rule_binds_its_writer_at_once_and_others_when_it_lands(landed, store, tmp_path):
    landed.git("switch", "-c", "topic")
    add_rule(store, "New", forbid="bbb")
    landed.commit_all()
    assert binding(landed) == ["Landed", "New"]
    landed.git("switch", "main")
    assert binding(landed) == ["Landed"]
    other = landed.clone(tmp_path / "other")
    other.git("switch", "topic")
    assert binding(other) == ["Landed"]
    assert not Session(other).write("a", "bbb")
    rules, data = Session(other).start().split(DATA_LABEL)
    assert ("Landed" in rules, "New" in rules, "Constraint: New" in data) == (True, False, True)
    assert "1 rule on this branch, not landed yet." in data
    assert "Rules from style:\n- Landed\nFrom style:\n- New" in other.run("handoff").stdout
    landed.git("merge", "topic")
    other.git("fetch")
    assert Session(other).write("a", "bbb")


@pytest.mark.parametrize("how", ["merge --squash origin/topic", "checkout origin/topic -- ."])
def test_what_git_stages_from_another_branch_is_not_ones_own(landed, store, tmp_path, how):
    landed.git("switch", "-c", "topic")
    add_rule(store, "New", forbid="bbb")
    landed.commit_all()
    landed.git("switch", "main")
    other = landed.clone(tmp_path / "other")
    other.git(*how.split())
    assert binding(other) == ["Landed"]


def test_a_rule_written_in_a_sandbox_is_noted_by_the_next_hook(landed, store):
    landed.git("switch", "-c", "topic")
    add_rule(store, "New", forbid="bbb")
    (landed.path / ".git/gitthreads/own-rules").unlink()
    Session(landed).shell("git commit -am Rule")
    landed.commit_all()
    assert binding(landed) == ["Landed", "New"]


def test_a_landed_rule_binds_until_its_retirement_is_committed(landed, store, settle):
    landed.git("switch", "-c", "topic")
    assert "binds until you run `gitthreads commit`" in landed.run("retire", "style", 1).stderr
    settle()
    assert binding(landed) == ["Landed"]
    landed.commit_all()
    assert binding(landed) == []


def test_a_landed_rule_is_disputed_as_soon_as_its_rival_is_written(repo, store):
    add_rule(store, "First")
    store.append("style", "Landed", corrects=1)
    repo.commit_all()
    store.append("style", "Rival", corrects=1)
    assert [(one.text, one.disputed) for one in store.rules()] == [
        ("Landed", True),
        ("Rival", True),
    ]


@pytest.mark.parametrize("retired_on", ["main", "topic"])
def test_a_rule_that_is_brought_back_binds_at_once_for_who_did_that(landed, tmp_path, retired_on):
    landed.git("switch", "-C", retired_on)
    landed.run("retire", "style", 1, "--commit")
    landed.git("switch", "main")
    mine, theirs = (landed.clone(tmp_path / name) for name in ("mine", "theirs"))
    mine.git("switch", "-c", "again", f"origin/{retired_on}")
    assert binding(mine) == []
    said = mine.run("retire", "style", 2, *["--commit"] * (retired_on == "main")).stdout
    assert 'stands again: "Landed"' in said
    assert Session(mine).write("a", "aaa")
    mine.commit_all()
    theirs.git("fetch", str(mine.path), "again:again")
    theirs.git("switch", "again")
    assert binding(theirs) == ["Landed"] * (retired_on == "topic")
    mine.run("retire", "style", 1, "--commit")
    assert binding(mine) == []


def test_a_review_rule_that_is_promoted_again_binds_at_once(repo):
    def promote(*numbers):
        for number in numbers:
            hit = ("--site=a.py:1", f"--pr={number}", f"--thread=t{number}", "--fix=abc1234")
            repo.run("ledger", "record", "--class=leak", *hit)
        repo.run("ledger", "promote", "--class=leak", "--rule=Close it")

    promote(1, 2)
    repo.git("branch", "behind")
    repo.run("ledger", "retire", "--class=leak", "--reason=Mended")
    repo.git("switch", "-c", "topic")
    promote(3, 4)
    assert binding(repo) == ["Close it"]
    repo.git("switch", "behind")
    assert binding(repo) == []


def test_a_redacted_rule_binds_those_whom_it_bound(landed, store, tmp_path):
    landed.git("switch", "-c", "topic")
    add_rule(store, "Never call hostname", forbid="bbb")
    landed.commit_all()
    landed.git("switch", "main")
    other = landed.clone(tmp_path / "other")
    for clone, own in ((other, []), (landed, ["Never call REDACTED"])):
        clone.git("switch", "topic")
        clone.run("redact", "style", "--text=hostname")
        assert binding(clone) == ["Landed", *own]


@pytest.mark.parametrize("damage", ["delete", "conflict", "older branch"])
def test_nothing_else_lifts_it(landed, damage):
    landed.git("switch", "-c", "topic", "HEAD~" if damage == "older branch" else "HEAD")
    if damage == "delete":
        shutil.rmtree(landed.path / ".planning")
    elif damage == "conflict":
        landed.write(THREAD, "<<<<<<< a\n=======\n>>>>>>> b\n")
    landed.commit_all()
    assert Session(landed).write("a", "aaa")


def test_ones_own_rule_ends_when_the_default_branch_retires_it(landed, store):
    landed.git("branch", "topic")
    store.retire("style", 1)
    landed.commit_all()
    landed.git("switch", "topic")
    assert binding(landed) == []


def test_someone_elses_rewording_leaves_the_check_with_the_landed_words(landed, store, tmp_path):
    other = landed.clone(tmp_path / "other")
    landed.git("switch", "-c", "topic")
    store.append("style", "Reworded", corrects=1)
    landed.commit_all()
    assert binding(landed) == ["Reworded"]
    other.git("fetch")
    other.git("switch", "topic")
    assert binding(other) == ["Landed"]


@pytest.mark.parametrize("seed", [4, 7])
def test_after_any_edits_of_ones_own_every_standing_rule_binds(landed, tmp_path, seed):
    choose, mine = random.Random(seed).choice, landed.clone(tmp_path / "mine")
    store, retirements = Store.discover(mine.path, notify=lambda _: None), []
    mine.git("switch", "-c", "topic")
    for step in range(12):
        rules = store.statements("style", kind="constraint", state="standing")
        action = choose(["add", "retire", "retire", "undo", "undo", "reword", "commit", "land"])
        if action == "add":
            add_rule(store, f"Rule {step}", forbid=f"word{step}")
        elif action == "retire" and rules:
            retirements.append(store.retire("style", choose(rules).id).entries[-1].id)
        elif action == "undo" and retirements:
            store.retire("style", retirements.pop(0))
        elif action == "reword" and rules:
            store.append("style", f"Rule {step}", corrects=choose(rules).id)
        elif action in ("commit", "land"):
            head = mine.commit_all()
            mine.git(
                "update-ref", f"refs/remotes/origin/{'main' if action == 'land' else 'x'}", head
            )
        standing = {one.text for one in store.statements("style", kind="constraint") if one.stands}
        extra = set(binding(mine)) - standing
        assert standing <= set(binding(mine)) and not (extra and action in ("commit", "land"))


def test_a_sentence_that_only_reads_like_a_constraint_is_data(repo):
    text = "# Thread: Work\n\n## Context\n\nNever run the migration twice.\n\n"
    text += "## Constraints\n\n- Stay on 3.11\n"
    repo.write(".planning/threads/work.md", text)
    repo.commit_all()
    rules, data = Session(repo).start().split(DATA_LABEL)
    assert "Stay on 3.11" in rules
    assert "Stay on 3.11" not in data
    assert "migration twice" in data
    assert "migration twice" not in rules


def test_a_bad_pattern_that_was_pulled_is_named_and_stops_no_other_rule(repo, store):
    add_rule(store, "Broken", forbid="aaa")
    add_rule(store, "Sound", forbid="bbb")
    repo.write(THREAD, repo.read(THREAD).replace("`aaa`", "`[`"))
    repo.commit_all()
    assert Session(repo).write("a", "bbb")
    assert "style entry 1" in Session(repo).start().partition("Rules not read")[2]
    assert "is not checked: bad pattern `[`" in repo.run("lint", status=4).stderr
    assert "is not checked: bad pattern `[`" in repo.run("doctor", status=1).stdout


@pytest.mark.parametrize(
    ("name", "typed"), [("forbid", "forbids"), ("applies-to", "applies_to"), ("no-edit", "no_edit")]
)
def test_a_misspelt_term_is_named(repo, store, name, typed):
    add_rule(store, "No", applies_to="src/", forbid="aaa", no_edit=name == "no-edit")
    repo.write(THREAD, repo.read(THREAD).replace(name, typed))
    said = repo.run("lint", status=4).stderr + repo.run("doctor", status=1).stdout
    assert said.count(f"`{typed}` in style entry 1") == said.count(f"write `{name}`") == 2


def test_a_packages_rule_holds_in_that_package_from_anywhere(repo, store):
    add_rule(store, "No aaa", forbid="aaa")
    (repo.path / "pkg").mkdir()
    shutil.move(repo.path / ".planning", repo.path / "pkg")
    repo.commit_all()
    repo.write("a", "aaa\n")
    repo.write("pkg/a", "aaa\n")
    assert [one.path for one in Store.discover(repo.path).lint().violations] == ["pkg/a"]


def test_the_room_at_session_start_goes_to_rules_with_neither_scope_nor_check(repo, store):
    store.open("Style")
    for number in range(37):
        terms = [{"applies_to": "src/"}, {"forbid": "zzz"}, {}][number % 3]
        store.append("style", f"Rule {number:02} {'word ' * 15}", type="constraint", **terms)
    assert "did not fit" not in Session(repo).start()
    repo.write(".gitthreads/config.toml", "rulesBudget = 1450\n")
    for text in (Session(repo).start(), repo.run("surface").stdout):
        assert [number for number in range(37) if f"Rule {number:02}" in text] == [*range(2, 37, 3)]
        assert "25 more rules did not fit: `gitthreads rules`." in text


def test_session_start_says_where_a_rules_code_is_now(ruled, store):
    add_rule(store, "Callers test for exactly 0", files="src/app.py:6")
    ruled.write("src/app.py", "\n" + ruled.read("src/app.py"))
    assert "exactly 0 (constraint in style, for src/app.py:7)" in Session(ruled).start()
