import pytest

from gitthreads.ledger import Ledger, LedgerHit
from gitthreads.ledger.file.grammar import parse
from gitthreads.store.ledger_location import DEFAULT_PATH as PATH


def outcomes(ledger):
    return [
        (row.rule.class_name, row.before, row.after, row.verdict) for row in ledger.report().rules
    ]


def merge_keeping_both_sides(repo, branch):
    repo.write(".git/info/attributes", "patterns.md merge=union\n")
    repo.git("merge", "--no-edit", branch)


def test_a_rule_is_judged_by_the_hits_in_later_commits(repo, ledger, find):
    find("leak", "leak", "race", "race")
    ledger.promote("leak", "Close it.", commit=False)
    assert outcomes(ledger) == [("leak", 2, 0, "untested")]
    commit = ledger.promote("race", "Lock it.").commit
    find("race", pr=2, date="2020-01-01")
    repo.write(PATH, repo.read(PATH).replace("Lock it.", "Lock it first."))
    repo.commit_all()
    find("race", pr=3)
    find("other", "leak", pr=1)  # not a later pull request
    assert outcomes(ledger) == [("race", 2, 2, "recurring"), ("leak", 3, 0, "holding")]
    assert {(row.commit, row.later_prs) for row in ledger.report().rules} == {(commit, 2)}


def test_an_old_pull_request_that_is_recorded_late_is_before_the_rule(ledger, find):
    find("leak", "leak", pr=10)
    ledger.promote("leak", "Close it.")
    find("leak", pr=3, date="2020-01-01")
    assert outcomes(ledger) == [("leak", 3, 0, "untested")]
    find("leak", pr=4, date="2999-01-01")  # as when a project moves, and its numbers start again
    assert outcomes(ledger) == [("leak", 3, 1, "recurring")]


@pytest.mark.parametrize("way", ["--squash", "--no-ff"])
def test_a_pull_request_is_one_step_however_it_is_merged(repo, ledger, find, way):
    repo.git("switch", "-c", "topic")
    find("leak", "leak")
    ledger.promote("leak", "Close it.")
    find("leak")
    repo.commit_all()
    repo.git("switch", "main")
    repo.git("merge", way, "--no-commit", "topic")
    repo.commit_all()
    assert outcomes(ledger) == [("leak", 3, 0, "untested")]
    find("leak", pr=2)
    assert outcomes(ledger) == [("leak", 3, 1, "recurring")]


def test_two_first_hits_merge_into_a_class_that_is_due(repo, ledger, find):
    find("other")
    repo.commit_all()
    repo.git("branch", "topic")
    for branch in ("topic", "main"):
        repo.git("switch", branch)
        find("leak")
        assert ledger.due() == []
        repo.commit_all()
    merge_keeping_both_sides(repo, "topic")
    assert ledger.due() == [("leak", 2, 2, False)]


def test_two_branches_that_retire_one_rule_leave_no_hit_new(repo, ledger, find):
    find("leak", "leak")
    ledger.promote("leak", "Close it.")
    repo.git("branch", "topic")
    for branch in ("topic", "main"):
        repo.git("switch", branch)
        find("leak", pr=2)
        ledger.retire("leak", f"Said on {branch}")
    merge_keeping_both_sides(repo, "topic")
    find("leak", pr=3)
    document = parse((repo.path / PATH).read_bytes(), PATH)
    repo.write(PATH, document.edited(hits=document.hits[::-1]))
    assert ledger.classes() == [("leak", 5, 1, False)]
    assert outcomes(ledger) == [("leak", 2, 1, "retired")] * 2


@pytest.mark.parametrize("commit", [True, False])
def test_a_second_rule_for_a_class_starts_afresh(ledger, find, commit):
    find("leak", "leak")
    ledger.promote("leak", "Close it.")
    find("leak", pr=2)
    ledger.retire("leak", "Vague", commit=commit)
    find("leak", "leak", pr=3)
    ledger.promote("leak", "Use a with block.")
    assert outcomes(ledger) == [("leak", 5, 0, "untested"), ("leak", 2, 1, "retired")]


def test_history_survives_damage_a_move_and_a_new_encoding(repo, ledger, find):
    find("leak", "leak")
    ledger.promote("leak", "Close it.")
    find("leak", pr=2)
    good = repo.read(PATH)
    for version in (good.replace("<!-- adb:checklist:end -->", ""), good.encode("utf-16")):
        repo.write(PATH, version)
        repo.commit_all()
    repo.git("mv", PATH, "lessons.md")
    moved = Ledger(ledger.repository, "lessons.md")
    repo.commit_all()
    assert outcomes(moved) == [("leak", 2, 1, "recurring")]


def test_a_shallow_clone_does_not_pass_for_a_clean_record(repo, ledger, find, tmp_path):
    find("leak", "leak")
    ledger.promote("leak", "Close it.")
    find("leak", pr=2)
    repo.commit_all()
    repo.git("clone", "--depth=1", repo.path.as_uri(), tmp_path / "shallow")
    shallow = Ledger.discover(tmp_path / "shallow")
    assert outcomes(shallow) == [("leak", None, None, "unknown")]
    assert "older than this clone's history" in shallow.report().text()


def test_the_charts(ledger, find):
    find("leak", "leak", pr=9)
    find("leak", "a", pr=10, summary="SUMMARY")
    find("b", pr=11)
    find("c", pr=12)
    ledger.promote("leak", "Close it.")
    ledger.retire("leak", "a | b <img> `c`")
    text, markdown = ledger.report().text(), ledger.report().markdown()
    assert " #9  2  ████████\n#10  2  ████████\n#11  1  ████\n" in text
    assert "Median: 2 in the first 2, 1 in the last 2.\nMost: 2, in #9." in text
    assert '["9", "10", "11", "12"]' in markdown
    assert "bar [2, 2, 1, 1]\n" in markdown
    assert r": a \| b \<img\> \`c\` |" in markdown
    assert "SUMMARY" not in text + markdown


def test_the_report_leads_with_the_fall_in_findings_and_the_rules_that_fail(ledger, find):
    ledger.record_all(
        LedgerHit("leak", "a", "abc1234", f"t{n}", 1, "2026-03-02") for n in range(215)
    )
    find("race", "race", pr=2)
    ledger.promote("race", "Lock it.")
    ledger.promote("leak", "Close it.")
    for pr in range(3, 26):
        find("leak", pr=pr)
    for shown in (ledger.report().text(), ledger.report().markdown()):
        order = ["Most: 215, in #1.", "#25", "not working", "leak", "Other rules", "race"]
        assert sorted(order, key=shown.index) == order and "%" not in shown


def test_a_large_report_fits_80_columns_and_says_what_it_leaves_out(ledger):
    name = "c" * 48
    ledger.record_all(
        LedgerHit(name, "a", "abc1234", f"t{n}", 10**11 + min(n, 24), "2026-03-02")
        for n in range(1500)
    )
    ledger.promote(name, "Check it.")
    text = ledger.report().text()
    assert max(map(len, text.split("\n"))) <= 80
    assert "Not drawn: 5 earlier pull requests" in text
