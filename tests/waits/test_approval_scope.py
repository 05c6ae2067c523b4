"""An approval covers one wait, and the programs that it names."""

import pytest

from gitthreads.waits import Waits
from gitthreads.waits.grants import hash_programs

CHECK = "sh check.sh"


@pytest.fixture
def waits(repo, store):
    repo.write("check.sh", "exit 1\n")
    repo.commit_all()
    return Waits(store)


def add(waits, name, predicate=CHECK, **options):
    return waits.add(name, "why", predicate=predicate, expected_by="2020-01-01", id=name, **options)


def verdicts(waits):
    return {check.id: check.verdict for check in waits.check()}


def change_script(repo):
    repo.write("check.sh", "touch ran; exit 1\n")
    repo.commit_all()


def test_a_pulled_change_to_the_script_is_not_run(repo, waits, tmp_path):
    add(waits, "w")
    repo.commit_all()
    other = repo.clone(tmp_path / "other")
    change_script(other)
    repo.git("pull", other.path, "main")
    assert "check.sh changed since it was approved" in repo.run("hook", "warn").stdout
    assert "check.sh changed" in repo.run("check", status=None).stdout
    assert "check.sh changed" in repo.run("doctor", status=None).stdout
    assert not (repo.path / "ran").exists() and not waits.is_trusted(CHECK)
    assert "the program check.sh" in repo.run("trust", "--yes").stdout
    assert verdicts(waits) == {"w": "orphaned"} and (repo.path / "ran").exists()


def test_data_and_untracked_programs_may_change(repo, waits):
    repo.write("own.sh", "exit 1")
    add(waits, "own", "sh own.sh")
    add(waits, "data", "grep -q touch check.sh")
    repo.write("own.sh", "exit 0")
    repo.write("check.sh", "touch")
    assert verdicts(waits) == {"own": "met", "data": "met"}
    repo.commit_all()
    assert verdicts(waits) == {"own": "untrusted", "data": "met"}


def test_a_program_that_arrives_later_or_behind_a_link_is_not_run(repo, waits):
    (repo.path / "link.sh").symlink_to("check.sh")
    add(waits, "late", "sh late.sh")
    add(waits, "link", "sh link.sh")
    repo.write("late.sh", "true")
    change_script(repo)
    assert set(verdicts(waits).values()) == {"untrusted"}


def test_an_approval_ends_with_its_wait(repo, store, waits):
    first = add(waits, "first")
    repo.write(".planning/threads/copy.md", repo.read(first.path))
    assert verdicts(waits) == {"first": "orphaned", "copy": "untrusted"}
    store.close("first", "done")
    add(waits, "second", approve=False)
    store.reopen("first", "again")
    assert set(verdicts(waits).values()) == {"untrusted"}
    repo.run("trust", "first", "--yes")
    assert verdicts(waits) == {"first": "orphaned", "copy": "untrusted", "second": "untrusted"}


def test_an_approval_survives_a_snooze_an_append_and_a_move(repo, store, waits):
    path = repo.path / add(waits, "w").path
    waits.snooze("w", "1d")
    store.append("w", "note")
    path.rename(path.with_name("moved.md"))
    assert verdicts(waits) == {"moved": "waiting"}


def test_text_trusted_in_advance_serves_one_wait(store, waits):
    waits.trust(CHECK)
    assert waits.is_trusted(CHECK)
    add(waits, "first", approve=False)
    assert verdicts(waits) == {"first": "orphaned"}
    add(waits, "second", approve=False)
    assert verdicts(waits)["second"] == "untrusted"


@pytest.mark.parametrize("text", ["{oops", ""])
def test_a_damaged_or_empty_approval_grants_nothing(home, waits, text):
    add(waits, "w")
    for file in home.glob(".local/state/gitthreads/approved/*/*"):
        file.write_text(text)
    assert verdicts(waits) == {"w": "untrusted"}
    assert not waits.is_trusted(CHECK)
    waits.trust(CHECK)
    assert verdicts(waits) == {"w": "orphaned"}


def test_the_author_owns_a_wait(repo, store):
    repo.run("add", "--what=w", "--why=y", "--predicate=false", "--expected-by=1d", "--author=bob")
    assert store.list()[0].wait.owner == "bob"


def test_a_file_that_is_named_is_a_program_unless_it_is_only_read(repo, store):
    repo.write("bin/a", "")
    runs = ["./bin/a", "any-tool --file=bin/a", "cd bin && sh a", "sh < bin/a", "cat bin/a | sh"]
    runs += ["bash -c 'true && bin/a'", '[ "$(sh bin/a)" = ok ]', "S=bin/a; sh $S"]
    reads = ["grep -q x bin/a", "! test -s bin/a", "jq -e .ok bin/a", "\0"]
    named = [one for one in (*runs, *reads) if "bin/a" in hash_programs(store.repository, one)]
    assert named == runs


def test_a_wait_for_a_thread_takes_no_match_from_inside_a_word(store, waits):
    store.open("Rapid retries")
    wait = waits.add("w", "y", until="thread-resolved:api", expected_by="1d").wait
    assert wait.predicate == "gitthreads is thread-resolved:api"


def test_reopening_says_that_a_shell_wait_needs_approving_again(repo, store, waits):
    add(waits, "shell")
    add(waits, "built-in", "gitthreads is file-exists:x")
    store.close_all(["shell", "built-in"], "Done")
    assert "`gitthreads trust shell`" in repo.run("reopen", "shell", "--reason", "No").stderr
    assert repo.run("reopen", "built-in", "--reason", "No").stderr == ""
