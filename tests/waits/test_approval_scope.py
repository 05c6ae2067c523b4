"""An approval covers one wait, and the programs that it runs."""

import os

import pytest

from gitthreads.waits import Waits
from gitthreads.waits.programs import programs_run_by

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


RUNS = {
    "a.sh": [
        *("./a.sh data", "bash -eo pipefail a.sh data", "/bin/sh -e ./a.sh", ". ./a.sh"),
        *("source a.sh", "sh < a.sh", "cat a.sh | bash", 'eval "$(cat a.sh)"', "sh a.sh < data"),
        *('bash -c "$(<a.sh)"', "bash -lc 'true && ./a.sh data'", '[ "$(sh a.sh)" = ok ]'),
        *("X=1 env -i Y=2 timeout -k 1 5s nice -n 3 ./a.sh data", 'S=a.sh; sh "$S"', "! ./a.sh"),
        *('"$(git rev-parse --show-toplevel)/a.sh"', "$PWD/a.sh", "if sh a.sh; then cat data; fi"),
        *("for f in *.sh; do sh $f; done", "cat data | xargs -n1 sh a.sh", "cat data | sh a.sh"),
        *("awk -f a.sh data", "jq -ef a.sh data", "perl -w a.sh", "sh a.sh; echo '"),
        *("source <(cat a.sh)", "bash <(cat a.sh)", "ruby -Ilib a.sh data", "bash -s < a.sh"),
    ],
    "bin/b.py": [
        *("python3.12 -W ignore -u bin/b.py data", "python -m bin.b data", "uv run bin/b.py data"),
        *(
            "cd bin && python b.py",
            "(cd bin; ./b.py)",
            "PATH=bin:$PATH b.py",
            "python3 - < bin/b.py",
        ),
        *("poetry run python bin/b.py", "node --no-warnings bin/b.py data"),
    ],
    "bin/Makefile": ["make -s -C bin test", "make --file=bin/Makefile"],
    "": [
        *("grep -f data a.sh", "test -x ./a.sh", "cat a.sh", "timeout 5 cat ./a.sh", "[ -f a.sh ]"),
        *("python -c 'import sys' data", "awk '/x/' data", "python -m json.tool data", "\0"),
        *("cat data | python -c 'pass'", "sh -c 'grep x data'", "if [ -s data ]; then true; fi"),
        *("perl -ne 'exit 1' data", "node -e 1 data"),
    ],
}


def test_the_programs_of_a_command_are_told_from_its_data(tmp_path):
    (tmp_path / "bin").mkdir()
    for name in ("a.sh", "bin/b.py", "bin/Makefile", "data"):
        (tmp_path / name).touch()

    def found(command):
        paths = programs_run_by(command, str(tmp_path))
        return " ".join(os.path.relpath(p, tmp_path) for p in paths if p.startswith(str(tmp_path)))

    wanted = {command: name for name, commands in RUNS.items() for command in commands}
    assert {command: found(command) for command in wanted} == wanted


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
