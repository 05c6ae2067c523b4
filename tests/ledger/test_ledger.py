import shutil

import pytest

from gitthreads import FileError
from gitthreads.errors import CommitError, UsageError
from gitthreads.ledger import (
    AlreadyPromotedError,
    AlreadyRecordedError,
    BelowThresholdError,
    Hit,
    Ledger,
    RefusedValueError,
    Rule,
)
from gitthreads.ledger.errors import LedgerFileError, OverBudgetError
from gitthreads.ledger.file.markers import RULES_END
from gitthreads.store.ledger_location import DEFAULT_PATH as PATH
from tests.support.repo import Repo

HIT = Hit("leak", "a.py", "abc1234", "one", 1, "2026-03-02")


def test_the_real_ledger(repo, ledger, shared):
    original = shared / "corpus/unraid-cache-cleaner" / PATH
    repo.write(PATH, original.read_bytes())
    assert ledger.stats()[:5] == (True, 23, 13, 16, 6)
    assert ledger.due() == []
    line = f"{ledger.record('leak', 'a.py', 125).hit}\n"
    assert repo.read(PATH).replace(line, "") == original.read_text() != repo.read(PATH)


def test_record_fills_in_the_fix_and_a_thread_that_repeats(repo, ledger):
    head = repo.git("rev-parse", "HEAD")
    assert head.startswith(ledger.record("leak", "a.py", 1).hit.fix)
    before = repo.read(PATH)
    for fix in (None, head, head[:7]):
        with pytest.raises(AlreadyRecordedError):
            ledger.record("leak", "a.py", 2, fix=fix)
    assert repo.read(PATH) == before
    assert ledger.record("leak", "b.py", 1, fix="a" * 64).hit.fix == "a" * 40
    assert repo.git("rev-parse", "HEAD") == head


def test_a_repository_with_no_commit(tmp_path):
    repo = Repo.create(tmp_path / "new", "--object-format=sha256", commit=False)
    ledger = Ledger.discover(repo.path)
    with pytest.raises(UsageError, match="no commit yet"):
        ledger.record("leak", "a.py", 1)
    ledger.record_all([HIT])
    ledger.promote("leak", "Close it.", threshold=1, commit=False)
    assert ledger.report().rules[0].commit is None
    assert ledger.commit() == ledger.report().rules[0].commit == repo.git("rev-parse", "HEAD")


@pytest.mark.parametrize(
    "wrong",
    [
        {"class_name": "9lives"},
        {"class_name": "leak\n"},
        {"site": "a`b"},
        {"site": "caf\udce9"},
        {"fix": "ABC1234"},
        {"thread": ""},
        {"pr": 0},
        {"pr": True},
        {"date": "2026-13-01"},
        {"summary": "two\nlines"},
        {"summary": "reads \u202e backwards"},
        {"summary": "x" * 1025},
    ],
)
def test_one_refused_value_writes_nothing(repo, ledger, wrong):
    with pytest.raises(RefusedValueError):
        ledger.record_all([HIT._replace(thread="good"), HIT._replace(**wrong)])
    assert not (repo.path / PATH).parent.exists()


def test_record_all_skips_known_threads(ledger):
    second = HIT._replace(thread="two", summary="x" * 1024)
    assert ledger.record_all([HIT]) == [HIT]
    assert ledger.record_all([HIT, second, second]) == [second]
    assert ledger.hits() == [HIT, second]


def test_a_new_class_that_looks_like_a_known_one_warns(ledger, find):
    find("unclosed-file")
    assert "unclosed-file?" in ledger.record("unclosed-files", "a", 1).warnings[0]
    assert "unclosed-file?" in ledger.record("file-unclosed", "a", 1).warnings[0]
    assert ledger.record("unclosed-files", "b", 1).warnings == []
    assert ledger.record("race", "a", 1).warnings == []


def test_figures_for_a_pull_request_go_by_date_not_by_line(ledger, find):
    find("leak", "race", pr=9, date="2026-03-09")
    find("leak", "leak", pr=7, date="2026-03-02")
    assert ledger.stats()[:5] == (True, 4, 2, 3, 0)
    assert [ledger.stats(pr=pr).pr[1:] for pr in (7, 9, 8)] == [(2, 2, 1), (2, 1, 1), (0, 0, 0)]
    assert ledger.stats(threshold=4).recurring == 0


def test_promote_commits_the_ledger_alone_with_the_evidence(repo, ledger, find):
    find("leak", summary="fixes #1")
    with pytest.raises(BelowThresholdError):
        ledger.promote("leak", "Close it.")
    find("leak", pr=4)
    repo.write("staged.txt", "mine")
    repo.git("add", "staged.txt")
    assert ledger.promote("leak", "Close it.").commit == repo.git("rev-parse", "HEAD")
    assert repo.committed_files() == [PATH]
    assert repo.git("status", "--short") == "A  staged.txt"
    assert repo.git("log", "-1", "--format=%B").split("\n") == [
        "Promote leak to a rule",
        "",
        "Rule for leak: Close it.",
        "",
        "Earned by 2 hits:",
        "- `leak` `app.py:1` `abc1234` `T1` PR #1 2026-03-02",
        "- `leak` `app.py:2` `abc1234` `T2` PR #4 2026-03-02",
    ]
    with pytest.raises(AlreadyPromotedError):
        ledger.promote("leak", "Again.")


def test_many_changes_go_in_one_commit_of_bounded_size(repo, ledger):
    ledger.record_all(
        HIT._replace(class_name=f"c{n % 8}", site="é" * 300, thread=f"t{n}") for n in range(800)
    )
    for number in range(7):
        ledger.promote(f"c{number}", "Check it.", commit=False)
    assert ledger.commit()
    assert repo.git("log", "--format=%s").split("\n") == ["Promote 7 review rules", "Start"]
    assert ledger.commit() is None


def test_a_failed_commit_keeps_the_rule_and_says_how_to_finish(repo):
    ledger = Ledger.discover(repo.path, file="my lessons.md")
    ledger.record_all([HIT])
    repo.hook("pre-commit", "echo not today; exit 1")
    with pytest.raises(CommitError, match="not today") as failure:
        ledger.promote("leak", "Close it.", threshold=1)
    assert "`ADB_PATTERN_LEDGER='my lessons.md' gitthreads commit`" in failure.value.hint
    assert ledger.checklist() == [Rule("leak", "Close it.")]


def test_a_git_hook_may_use_the_ledger_during_the_commit(repo, ledger, find):
    find("leak", "leak")
    repo.hook("post-commit", "gitthreads ledger record --class race --site a --pr 1")
    ledger.promote("leak", "Close it.")
    assert ledger.stats().hits == 3


def test_a_retired_class_is_due_only_after_a_threshold_of_new_hits(repo, ledger, find):
    find("leak", "leak", "leak")
    ledger.promote("leak", "Close it.")
    ledger.retire("leak", "A linter does it")
    assert "Retired: A linter does it" in repo.git("log", "-1", "--format=%b")
    assert repo.committed_files() == [PATH]
    assert (ledger.checklist(), ledger.retired()[0].text) == ([], "Close it.")
    with pytest.raises(RefusedValueError, match="no rule"):
        ledger.retire("leak", "Twice")
    find("leak", date="2020-01-01")
    assert ledger.due() == []
    with pytest.raises(BelowThresholdError, match="1 hit since"):
        ledger.promote("leak", "Close it again.")
    find("leak")
    assert ledger.due() == [("leak", 5, 2, False)]
    assert ledger.promote("leak", "Close it again.").commit


def test_the_prompt_budget_is_exact(repo, ledger):
    ledger.record_all(HIT._replace(class_name=f"c{n:02}", thread=f"t{n}") for n in range(17))
    for number in range(16):  # each line is 1,024 bytes
        ledger.promote(f"c{number:02}", "x" * 1011, threshold=1, commit=False)
    assert (len(ledger.checklist()), ledger.verify().checklist_bytes) == (16, 16_384)
    with pytest.raises(RefusedValueError, match="budget"):
        ledger.promote("c16", "x", threshold=1)
    repo.write(PATH, repo.read(PATH).replace(RULES_END, f"- `c16` — x\n{RULES_END}"))
    with pytest.raises(OverBudgetError):
        ledger.checklist()
    assert repo.run("ledger", "verify", status=21).stdout == ""
    ledger.retire("c00", "Too long")
    assert len(ledger.checklist()) == 16


def test_the_size_limit_holds_for_reading_and_writing(repo, ledger, sample):
    data = sample.encode().ljust((32 << 20) - 10, b"x")
    repo.write(PATH, data)
    with pytest.raises(RefusedValueError, match="32 MiB"):
        ledger.record_all([HIT])
    repo.write(PATH, data + b"x" * 11)
    with pytest.raises(LedgerFileError, match="32 MiB"):
        ledger.stats()


def test_links_are_followed_only_inside_the_repository(repo, sample, tmp_path):
    link = repo.path / PATH
    link.parent.mkdir()
    link.symlink_to(repo.write("docs/lessons.md", sample))
    Ledger.discover(repo.path).retire("leak", "Done")
    assert repo.committed_files() == ["docs/lessons.md"]
    link.unlink()
    link.symlink_to(shutil.copy(repo.path / "docs/lessons.md", tmp_path))
    with pytest.raises(LedgerFileError, match="leads out"):
        Ledger.discover(repo.path).record_all([HIT])


def test_a_ledger_hidden_by_a_sparse_checkout_is_not_absent(repo, ledger, find):
    find("leak")
    repo.commit_all()
    repo.git("sparse-checkout", "set", "src")
    for attempt in (ledger.stats, lambda: ledger.record_all([HIT])):
        with pytest.raises(LedgerFileError, match="sparse"):
            attempt()


def test_a_blank_site_is_refused(ledger):
    with pytest.raises(RefusedValueError, match="the site is empty"):
        ledger.record("leak", " ", 1)


def test_except_file_error_catches_a_bad_ledger_with_its_own_exit_code(repo, ledger, find):
    find("race")
    file = repo.path / ledger.path
    file.write_text(file.read_text().replace("<!-- adb:hits:end -->", ""))
    with pytest.raises(FileError) as malformed:
        find("race")
    file.unlink()
    file.mkdir()
    with pytest.raises(FileError) as unreadable:
        find("race")
    assert (malformed.value.exit_code, unreadable.value.exit_code) == (18, 20)
