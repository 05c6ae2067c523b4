"""`append --file`, `--confirms`, `why`, and what `diff` and `doctor` say of cited code."""

import pytest

from gitthreads.ledger import Ledger
from tests.support.repo import Repo

SOURCE = "".join(f"limit_{number} = compute({number})\n" for number in range(1, 21))
CHANGED = "# new\n" + SOURCE.replace("limit_4 =", "other =")


@pytest.fixture
def cited(repo, store):
    repo.write("src/a.py", SOURCE)
    repo.write("src/b.py", "unrelated = True\n")
    store.open("Limits")
    store.append("limits", "Keep the limits", type="decision", files=["src/a.py:3-5"])
    repo.commit_all()
    return repo


def notes(repo, *paths):
    found = repo.json("why", *paths, status=None)["notes"]
    return [(note["content"], note["state"]) for note in found]


def test_a_path_counts_from_the_current_folder_and_reads_well_in_a_diff(cited):
    said = Repo(cited.path / "src").run(
        "append", "limits", "Both", "--file", "a.py:7", "--file", "."
    )
    assert "cites src/a.py:7, src/" in said.stdout
    assert "file `src/a.py:7` 1." in cited.git("diff")
    assert notes(Repo(cited.path / "src"), "b.py") == [("Both", "current")]


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("a.py", "did you mean src/a.py?"),
        ("src/a.py:21", "20 lines in all"),
        ("src/a.py:0", "no such lines"),
        ("src/a.py:5-3", "no such lines"),
        ("src/a.py:x", "no such file"),
        ("src:3", "is a folder"),
        ("..", "outside the work tree"),
        (".git/config", "outside the work tree"),
        ("README.md:2", "is blank"),
        ("", "is empty"),
    ],
)
def test_a_bad_path_writes_nothing(cited, path, cause):
    assert cause in cited.run("append", "limits", "Text", "--file", path, status=2).stderr
    assert cited.git("status", "--short") == ""


@pytest.mark.parametrize("name", ["my file, (old) 100%.py", "größe.py", "a:3", "`x`.py"])
def test_an_unusual_name(cited, store, name):
    cited.write(name, "value = 1\n")
    store.append("limits", "Odd", files=[name, f"{name}:1"])
    assert [(note.path, note.state) for note in store.why(name).notes] == [(name, "current")] * 2


def test_constraints_and_decisions_come_first_from_resolved_threads_too(cited, store):
    store.append("limits", "Looked at a.py")
    store.open("Old")
    store.append("old", "Never reorder", type="constraint", files=["src"])
    store.close("old", "Done")
    first, *_ = found = cited.json("why", "src/a.py")["notes"]
    assert [note["kind"] for note in found] == ["constraint", "decision", "note"]
    assert (first["thread"], first["entry"], first["path"]) == ("old", 1, "src/")
    assert f"decision (limits entry 1, {first['date']}) src/a.py:3-5 [current]\n  Keep the" in (
        cited.run("why", "src/a.py").stdout
    )


def test_nothing_known_is_exit_1(cited):
    known = cited.json("why", "src/b.py", "src/a.py:600", status=1)
    assert (known["notes"], known["rules"], known["commits"]) == ([], [], [])
    assert cited.json("why", "src/a.py:6")["notes"] == []
    assert "There is no typo.py here" in cited.run("why", "typo.py", status=1).stderr


def test_a_line_and_a_name_are_those_of_today(cited):
    cited.git("mv", "src/a.py", "src/c.py")
    cited.write("src/c.py", "# new\n" * 5 + CHANGED)
    for asked in ("src/c.py:10", "src/a.py", "src", "c.py"):
        assert notes(cited, asked) == [("Keep the limits", "changed")]
    assert notes(cited, "src/c.py:4") == []


def test_confirming_moves_the_baseline_even_in_a_resolved_thread(cited, store):
    store.append("limits", "And src/a.py:4 is odd", type="decision")
    store.close("limits", "Done")
    cited.commit_all()
    cited.write("src/a.py", CHANGED)
    assert "2 recorded items may be out of date" in cited.run("doctor", status=None).stdout
    assert "cites src/a.py:4-6" in cited.run("append", "limits", "Holds", "--confirms", 1).stdout
    store.append("limits", "Holds", confirms=2)
    assert [state for _, state in notes(cited, "src/a.py")] == ["current", "current"]
    assert "out of date" not in cited.run("doctor", status=None).stdout
    assert not store.get("limits").active
    cited.write("src/a.py", SOURCE)
    assert [state for _, state in notes(cited, "src/a.py")] == ["changed", "changed"]


def test_confirming_can_name_where_the_code_went(cited, store):
    cited.git("rm", "src/a.py")
    store.append("limits", "It is here now", confirms=1, files="src/b.py:1")
    assert notes(cited, "src") == [("Keep the limits", "current")]


def test_a_correction_takes_the_place_of_what_it_corrects(cited, store):
    store.append("limits", "About b.py")
    cited.write("src/a.py", CHANGED)
    store.append("limits", "The limits may go", corrects=1)
    store.append("limits", "Not so", corrects=2)
    assert notes(cited, "src/a.py:5") == [("The limits may go", "current")]
    assert notes(cited, "src/b.py") == [("Not so", "current")]
    assert "entry 3" in cited.run("append", "limits", "Yes", "--confirms", 1, status=3).stderr


def test_only_landed_rules_that_were_earned_there(cited):
    ledger = Ledger.discover(cited.path)
    for name, site in (("leak", "src/a.py"), ("slow", "src/b.py"), ("race", "src/a.py")):
        if name == "race":
            cited.git("switch", "-c", "topic")
        for line in (1, 2):
            ledger.record(name, f"{site}:{line}", line)
        ledger.promote(name, f"No {name}.")
    cited.git("mv", "src/a.py", "src/c.py")
    rules = cited.json("why", "src/c.py")["rules"]
    assert rules == [{"class": "leak", "text": "No leak.", "sites": ["src/a.py:1", "src/a.py:2"]}]


def test_an_unreadable_thread_is_named(cited):
    cited.write(".aether/data/threads/KT-001.json", "{")
    result = cited.run("why", "src/a.py", status=4)
    assert "Keep the limits" in result.stdout and "KT-001.json" in result.stderr


def test_diff_remarks_on_the_changed_line(cited):
    cited.git("switch", "-c", "topic")
    cited.write("src/a.py", "# new\n" + SOURCE)
    assert cited.json("diff")["decisions"] == []
    cited.git("mv", "src/a.py", "src/c.py")
    cited.write("src/c.py", CHANGED)
    cited.commit_all()
    said = cited.run("diff").stdout
    assert "This branch changes the code behind these decisions" in said
    assert "decision src/c.py:4-6: Keep the limits" in said
    assert "::notice file=src/c.py,line=5," in cited.run("diff", "--format", "github").stdout


def test_diff_quotes_typed_text_that_names_the_lines_but_no_passing_note(cited, store):
    cited.write(".planning/threads/theirs.md", "# Theirs\n\nKeep b.py:1 true.\n\nSaw b.py.\n")
    store.append("limits", "Looked at b.py:1")
    cited.commit_all()
    cited.write("src/b.py", "unrelated = False\n")
    assert [change.citation.content for change in store.diff().decisions] == ["Keep b.py:1 true."]


def test_diff_leaves_out_what_had_changed_before_the_branch(cited, store):
    cited.write("src/a.py", CHANGED)
    cited.commit_all()
    cited.git("switch", "-c", "topic")
    cited.write("src/a.py", CHANGED + "more = 1\n")
    assert store.diff().decisions == []
    cited.write("src/a.py", CHANGED.replace("limit_5 =", "again ="))
    assert [change.line for change in store.diff().decisions] == [6]
    cited.git("rm", "-f", "src/a.py")
    assert [change.citation.state for change in store.diff().decisions] == ["gone"]


def test_briefings_and_recall_mark_an_entry_until_it_is_confirmed(cited, store):
    cited.write(
        ".planning/threads/theirs.md", "# Theirs\n\n## Decisions\n\n- Keep `src/b.py`\n- Other\n"
    )
    cited.commit_all()
    cited.write("src/a.py", CHANGED)
    cited.git("rm", "src/b.py")
    cited.commit_all()
    commands = (["resume", "limits"], ["handoff"], ["recall", "keep limits"])
    for command in commands:
        assert "Keep the limits [code changed: src/a.py:4-6, " in cited.run(*command).stdout
    assert store.resume("theirs").count("[code gone: src/b.py, ") == 1
    prompt = '{"prompt": "should we keep the limits in src/a.py?"}'
    assert "[code changed: src/a.py:4-6, " in cited.run("hook", "prompt", stdin=prompt).stdout
    store.append("limits", "Holds", confirms=1)
    assert not any("code changed" in cited.run(*command).stdout for command in commands)


def test_recall_lifts_a_thread_that_cites_the_named_file(cited, store):
    store.open("Tidy the queue", context="Tidy the queue and its workers")
    assert [hit.id for hit in store.recall("tidy the queue in src/b.py")] == ["tidy-the-queue"]
    cited.git("mv", "src/a.py", "src/c.py")
    assert store.recall("tidy the queue in c.py")[0].id == "limits"


def test_a_line_past_the_end_is_remarked_on(repo, store):
    repo.write("a.py", "x = 1\ny = 2\n")
    assert "a.py has only 2 lines" in repo.run("why", "a.py:99999", status=1).stderr
    assert "has only" not in repo.run("why", "a.py:2-9", "gone.py:9", status=1).stderr
