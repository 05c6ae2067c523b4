import json

import pytest

from gitthreads.git import process
from gitthreads.rules.change import between
from gitthreads.rules.redoing import redone
from gitthreads.sources import registry, work_tree
from gitthreads.text import DATA_LABEL
from tests.support.rules import Session
from tests.support.secrets import github_token

BEFORE = "import os\n\ndef edit(editor, path):\n    run(f'{editor} {path}')\n"
TRIED = "import os\nimport shlex\n\ndef edit(editor, path):\n    run(shlex.quote(editor), path)\n"
SUBJECT = "Quote the editor command"
REASON = "It broke editors that have options."
PROMPT = "quote the editor command"


def commit(repo, text, message, path="edit.py"):
    repo.write(path, text)
    return repo.commit_all(message)


def take_back(repo, message='Revert "{subject}"\n\nThis reverts commit {id}.\n\n{reason}'):
    commit(repo, BEFORE, "Add an editor")
    tried = commit(repo, TRIED, SUBJECT)
    return commit(repo, BEFORE, message.format(subject=SUBJECT, id=tried, reason=REASON))


def states(store):
    return [one.status or "stands" for one in store.statements(source="history")]


@pytest.mark.parametrize(
    "message",
    [
        'Revert "{subject}"\n\nThis reverts commit {id}.\n\n{reason}\n\nSigned-off-by: A <a@b.c>',
        'Revert "{subject} (#4)" (#5)\n\nReverts owner/name#4\n\n{reason}',
        "revert: {subject}\n\n{reason}\n\nRefs: 676104e, a215868",
        "revert(cli)!: {subject}\n\n{reason}",
        "Revert {id}\n\n{reason}",
    ],
)
def test_a_revert_is_a_dead_end(repo, store, message):
    revert = take_back(repo, message)[:8]
    [said] = store.statements(source="history")
    assert (said.kind, said.text) == ("dead-end", f"Reverted “{SUBJECT}”. {REASON}")
    assert f"commit {revert}" in Session(repo).told("prompt", prompt=PROMPT)
    assert REASON in Session(repo).read("edit.py")
    assert REASON in repo.run("why", "edit.py").stdout


def test_a_revert_with_no_reason_is_only_given_when_asked_for(repo):
    take_back(repo, 'Revert "{subject}"\n\nThis reverts commit {id}.\n\nConflicts:\n\ta b c')
    assert "dead-end" in repo.run("recall", "editor").stdout
    assert not Session(repo).told("prompt", prompt=PROMPT)
    assert not Session(repo).read("edit.py")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BEFORE + "#\n", f'Revert "Revert "{SUBJECT}""'),
        (BEFORE + "#\n", f'Reapply "{SUBJECT}"'),
        (BEFORE + "#\n", "Try once more\n\nThis reverts commit {revert}."),
        (BEFORE + "#\n", f"{SUBJECT} (#9)"),
        (TRIED, "Harden the launcher"),
    ],
)
def test_one_that_landed_again_stands_only_where_it_did_not(repo, store, text, message):
    revert = take_back(repo)
    assert states(store) == ["stands"]
    commit(repo, text, message.format(revert=revert))
    assert not Session(repo).told("prompt", prompt=PROMPT)
    assert [state[:12] for state in states(store)] == ["landed again"]
    repo.git("switch", "--quiet", "--detach", revert)
    assert REASON in Session(repo).told("prompt", prompt=PROMPT)
    repo.git("switch", "--quiet", "--detach", "HEAD~")
    assert states(store) == []
    assert [one.subject for one in store.recall("editors quote").commits] == [SUBJECT]


def test_putting_back_what_was_taken_out_is_noticed(repo, store):
    revert = take_back(repo)
    index = store.index(registry.history)

    def noticed(text, path="edit.py"):
        return [(one.revert.path, one.line) for one in redone(index, [between(path, BEFORE, text)])]

    assert noticed(TRIED) == noticed(TRIED.replace(", path)\n", ",path)\n")) == [(revert, 5)]
    assert noticed("import shlex\n" + BEFORE) == noticed(TRIED, "other/edit.py") == []
    repo.git("rm", "--quiet", "edit.py")
    assert noticed(TRIED, "src/edit.py") == [(revert, 5)]


def test_the_hook_holds_it_once_with_the_reason_as_data(repo):
    repo.run("init")
    take_back(repo)
    session = Session(repo)
    assert not session.edit("edit.py", "import os", "import os, shlex")
    held = session.edit("edit.py", "f'{editor} {path}'", "shlex.quote(editor), path")
    assert held.index("held this edit once") < held.index(DATA_LABEL) < held.index(REASON)
    assert not session.write("edit.py", TRIED)
    assert REASON in Session(repo, "two").write("edit.py", TRIED)
    repo.git("config", "gitthreads.enforce", "false")
    assert not Session(repo, "three").write("edit.py", TRIED)


def test_diff_remarks_on_a_branch_that_does_it_again(repo):
    revert = take_back(repo)
    repo.git("switch", "--quiet", "--create", "topic")
    assert repo.json("diff")["redone"] == []
    commit(repo, TRIED, SUBJECT)
    assert [(one["commit"], one["line"]) for one in repo.json("diff")["redone"]] == [(revert, 5)]
    assert REASON in repo.run("diff").stdout
    base = commit(repo, BEFORE, "Simplify")
    commit(repo, TRIED, "Quote")
    assert repo.json("diff", "--base", base)["redone"] == []  # it had landed again


def test_trailers_are_statements_and_prose_is_not(repo, store):
    body = "We must never block.\nConstraint: not a trailer\n\n"
    body += "Constraint: the vendor allows\n  ten calls a second\nRejected: batching | too slow"
    id = commit(repo, BEFORE, f"Throttle the vendor calls\n\n{body}")
    assert [(one.kind, one.text, one.is_rule) for one in store.statements(source="history")] == [
        ("constraint", "the vendor allows ten calls a second", False),
        ("dead-end", "batching | too slow", False),
    ]
    assert "ten calls" in Session(repo).read("edit.py")
    repo.git("revert", "--no-edit", id)
    assert sorted(state[:11] for state in states(store)) == ["reverted in", "reverted in", "stands"]


def test_messages_come_after_the_threads_and_are_never_volunteered(repo, store):
    store.open("Socket timeouts", context="The proxy closes them.")
    commit(repo, BEFORE, f"Raise the socket timeouts\n\nSeen with {github_token()} in staging.")
    said = repo.run("recall", "socket timeouts").stdout
    assert (
        said.index("socket-timeouts:") < said.index("In commit messages:\n  ") < said.index("Raise")
    )
    assert "Raise" not in Session(repo).told("prompt", prompt="raise the socket timeouts")
    for command in (
        "recall staging",
        "recall staging --json",
        "why edit.py:1",
        "why edit.py:1 --json",
    ):
        said = repo.run(*command.split()).stdout
        assert "in staging" in said and github_token() not in said


def test_a_secret_in_a_revert_is_masked(repo):
    take_back(repo, 'Revert "{subject}"\n\nIt printed ' + github_token() + " in the log.")
    commands = ("recall editor", "why edit.py", "why edit.py --json", "log --type dead-end")
    said = [repo.run(*command.split()).stdout for command in commands]
    said += [
        Session(repo).told("prompt", prompt=PROMPT),
        Session(repo).read("edit.py"),
    ]
    assert all("in the log" in one and github_token() not in one for one in said)


def test_why_gives_the_commits_that_explain_the_lines(repo, store):
    commit(repo, "wait = 1\nother = 0\n", "Add a wait")
    assert [one.subject for one in store.why(f"{repo.path}/edit.py:1").commits] == ["Add a wait"]
    commit(repo, "wait = 30\nother = 0\n", "Wait longer\n\nThe proxy is slow.")
    commit(repo, "wait = 31\nother = 0\n", "Fix an early wake")
    commit(repo, "wait=(31)\nother = 0\n", "Tidy\n\nWith the new tool.")
    ignored = commit(repo, "WAIT=(31)\nother = 0\n", "Shout\n\nAll constants.")
    commit(repo, "WAIT=(31)\nother = 1\n", "Fix the other")
    commit(repo, f"# capitals\n{ignored}\n", "Ignore", path=".git-blame-ignore-revs")
    repo.git("mv", "edit.py", "wait.py")
    repo.commit_all("Move")
    repo.write("wait.py", "# new\n# lines\nWAIT=(31)\nother = 1\n")
    found = store.why(f"{repo.path}/wait.py:3").commits
    assert [one.subject for one in found] == ["Fix an early wake", "Wait longer"]
    assert store.why(f"{repo.path}/wait.py:1-2").commits == []


def test_only_new_commits_are_read_and_a_warm_hook_starts_nothing(repo, store, monkeypatch):
    old = take_back(repo)
    repo.run("init")
    started, start = [], process.Process.__init__
    monkeypatch.setattr(
        process.Process, "__init__", lambda *given: started.append(given[2]) or start(*given)
    )
    new = commit(repo, "x = 1\n", "Add a zebra", path="other.py")
    assert [one.id for one in store.recall("zebra").commits] == [new]
    walks = [words for words in started if "log" in words and "--stdin" not in words]
    assert walks and all(f"{old}...{new}" in words for words in walks)
    started.clear()
    Session(repo).told("prompt", prompt="run the tests")
    Session(repo).read("README.md")
    assert [words for words in started if "config" not in words] == []


def test_a_cold_hook_reads_only_the_newest_commits(repo, store, monkeypatch):
    take_back(repo)
    store.open("Unrelated")
    store.list()
    commit(repo, "x = 1\n", "Later", path="other.py")
    monkeypatch.setattr(work_tree.FOUND_IN_HOOK[1], "_newest", 1)
    assert not Session(repo).read("edit.py")
    assert not Session(repo).told("prompt", prompt=PROMPT)
    repo.run("recall", "editor")
    assert REASON in Session(repo).told("prompt", prompt=PROMPT)


@pytest.mark.parametrize(
    ("option", "gap"), [("--depth=2", "shallow"), ("--filter=blob:none", "partial")]
)
def test_a_clone_gives_what_it_has_and_fetches_nothing(repo, tmp_path, option, gap):
    take_back(repo)
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "--quiet", option, f"file://{repo.path}", str(tmp_path / "clone"))
    clone = type(repo)(tmp_path / "clone")
    objects = clone.git("count-objects", "-v")
    said = clone.run("recall", "editor")
    assert REASON in said.stdout and f"this clone is {gap}" in said.stderr
    assert REASON in Session(clone).read("edit.py")
    assert REASON in clone.run("why", "edit.py:4").stdout
    assert gap in json.dumps(clone.json("doctor", status=None)["history_gap"])
    assert clone.git("count-objects", "-v") == objects


def test_it_can_be_turned_off(repo):
    take_back(repo)
    repo.run("recall", "editor")
    repo.write(".gitthreads/config.toml", "[sources]\nhistory = false\n")
    assert not Session(repo).told("prompt", prompt=PROMPT)
    repo.run("recall", "editor", status=1)
    repo.run("why", "edit.py:4", status=1)
