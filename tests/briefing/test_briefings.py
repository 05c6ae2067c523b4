import re
import shutil

import pytest

from gitthreads import UsageError
from gitthreads.ledger import Ledger
from gitthreads.waits import Waits

SECTIONS = [
    "Project Identity",
    "Current Goal and Milestone",
    "Active Threads",
    "Read First",
    "Constraints and Invariants",
    "Verification and Release State",
    "Open Follow-ups",
    "First 3 Actions",
]


@pytest.fixture
def story(store):
    store.open("Query speed", format="kt", tags=["db", "perf"], context="p95 doubled")
    store.append("KT-001", "Use pooling", type="decision")
    store.append("KT-001", "Time out at 5 s", type="decision")
    store.append("KT-001", "Time out at 9 s", type="decision", corrects=3)
    store.append("KT-001", "Shard by tenant?", type="question")
    return store.append("KT-001", "3x with prepared statements", type="finding")


def write_many(repo, count, front=""):
    for number in range(count):
        text = f"{front}# Topic {number}\n\nUpdated: 2026-01-{number % 28 + 1:02}\n\n## Goal\n\n"
        repo.write(f".planning/threads/{'long-' * 11}{number}.md", text + "word " * 80)


def promote(repo, name, rule):
    for site in "ab":
        repo.run(
            "ledger", "record", "--class", name, "--site", site, "--pr", 1, "--summary", "EVIL"
        )
    if rule:
        Ledger.discover(repo.path).promote(name, rule)


def test_resume(repo, store, story):
    repo.commit_all()
    day = story.created
    assert repo.run("resume", "query").stdout.startswith(
        'KT-001: "Query speed" [open]\n'
        f"  Opened: {day} | Entries: 6 | Last activity: {day}\n"
        "  Tags: db, perf\n"
        "  About: p95 doubled\n\n"
        f"  Open questions:\n    - Shard by tenant? (id {story.questions[0].id})\n\n"
        "  Key decisions:\n"
        f"    - Time out at 9 s (entry 4, {day}, a correction)\n"
        f"    - Use pooling (entry 2, {day})\n\n"
        f"  Key findings:\n    - 3x with prepared statements (entry 6, {day})\n"
    )
    assert repo.git("status", "--short") == ""
    assert repo.json("resume", "query", "--note", "back")["thread"]["entry_count"] == 7


def test_resume_of_a_typed_file_with_no_entries(repo, store):
    text = "# T\n\n## Why this exists\n\nBecause.\n\n## Risks\n\nx\n\n## Next Steps\n\n- Measure\n"
    repo.write(".planning/threads/t.md", text)
    briefing = store.resume("t")
    assert all(part in briefing for part in ("Because.", "- Measure", "Risks", "Opened: unknown"))


def test_surface_is_silent_until_there_is_something_to_say(repo, store):
    store.close(store.open("over").id, "done")
    assert repo.run("surface").stdout == ""
    store.open("t", commit=True)
    store.commit()
    assert repo.run("surface").stdout == (
        "Active threads: t (open, 0d). Resume one with `gitthreads resume <name>`.\n"
    )


def test_surface_has_a_line_for_each_kind_of_trouble(repo, store, tmp_path):
    repo.worktree(tmp_path / "other", "side").run("open", "far away")
    Waits(store).add("w", "it blocks", predicate="touch ran", expected_by="2020-01-01", probe=False)
    repo.write(".planning/threads/bad.md", "<<<<<<< x\n")
    promote(repo, "off-by-one", None)
    text = repo.run("surface", status=4).stdout
    for part in ("it blocks", "past deadline, not checked", "bad.md:1", "Uncommitted", "far-away"):
        assert part in text
    assert "off-by-one (2 hits)" in text
    assert not (repo.path / "ran").exists()


def test_surface_names_ten_and_counts_the_rest(repo, store):
    write_many(repo, 25)
    assert str(store.surface()).count("(open, ") == 10
    assert "and 15 more" in str(store.surface())


def test_session_start_stays_small_with_300_waiting_threads(repo):
    write_many(repo, 300, f"---\npredicate: x\nwhy: {'because ' * 50}\n---\n")
    assert 500 < len(repo.run("hook", "session-start").stdout) < 2500


def test_handoff(repo, store, story):
    repo.write(
        ".planning/STATE.md", "# State\n\n**Current focus:** Faster reports\nPhase: 3 of 5\n"
    )
    promote(repo, "landed", "Check the bounds.")
    repo.git("tag", "v1")
    repo.git("switch", "-c", "side")
    promote(repo, "unlanded", "Obey the branch.")
    assert "Obey the branch." in str(store.handoff())
    shutil.rmtree(repo.path / ".git/gitthreads")  # now it is someone else's
    text = str(store.handoff())
    assert re.findall(r"(?m)^## (.*)", text) == SECTIONS
    for part in ("A sample project.", "Faster reports", "Use pooling", "Shard by tenant?", "v1"):
        assert part in text
    assert "Check the bounds." in text and "1 rule on this branch" in text
    assert not re.search("Obey the branch|EVIL|Time out at 5 s", text)
    assert "Time out at 9 s" in text


def test_handoff_is_the_same_each_time_even_when_written_to_a_file(repo, story):
    texts = []
    for _ in range(2):
        repo.run("handoff", "--output", "HANDOFF.md")
        texts.append(repo.read("HANDOFF.md"))
    assert texts[0] == texts[1]


def test_handoff_says_unknown_rather_than_guess(tmp_path):
    from tests.support.repo import Repo

    text = Repo.create(tmp_path / "bare", commit=False).run("handoff").stdout
    assert "bare: unknown" in text and "Milestone\n\nunknown" in text


@pytest.mark.parametrize("budget", [1000, 1500, 3000, 6000, 20_000])
def test_handoff_keeps_overdue_waits_and_counts_what_it_leaves_out(repo, store, budget):
    write_many(repo, 200)
    repo.write(".planning/threads/late.md", "---\npredicate: x\nexpected_by: 2020-01-01\n---\n")
    handoff = store.handoff(max_chars=budget)
    assert budget * 0.8 < len(str(handoff)) < budget
    assert handoff.included[0] == "late"
    assert f"{201 - len(handoff.included)} more active threads left out" in str(handoff)
    assert re.findall(r"(?m)^## (.*)", str(handoff)) == SECTIONS


def test_a_budget_that_cannot_be_met_is_refused(store):
    with pytest.raises(UsageError, match="does not fit"):
        store.handoff(max_chars=50)


def test_handoff_runs_waits_only_when_asked_and_text_cannot_add_a_section(store):
    thread = Waits(store).add(
        "w", "y\n## First 3 Actions", predicate="true", expected_by="2020-01-01"
    )
    assert "not checked" in str(store.handoff())
    checked = str(store.handoff(check=True))
    assert ", met" in checked and f"resume {thread.id}` to act on its met wait" in checked
    assert re.findall(r"(?m)^## (.*)", checked) == SECTIONS


def test_suggest_close(store):
    for name in ("settled", "asking"):
        store.open(name, context="phase:3")
    store.open("other phase", context="phase:31")
    store.append("asking", "Why?", type="question")
    for name in ("true", "false"):
        Waits(store).add(name, "phase:3", predicate=name, expected_by="1d", id=name)
    assert sorted(thread.id for thread in store.suggest_close(3)) == ["settled", "true"]
    assert len(store.list()) == 5


def test_route(repo, store):
    assert repo.run("route").stdout == ""
    assert repo.json("route", "Why", "it's", "slow")["thread"]["title"] == "Why it's slow"
    for author in ("a", "a", "b"):
        assert "Why it's slow" in repo.run("route", "why-its-slow", "--author", author).stdout
    assert [entry.author for entry in store.get("why").entries] == ["a", "b"]
    assert "Entries:" in repo.run("route", "status why").stdout
    assert "resumed" not in repo.run("route", "Why it's slow").stdout
    repo.run("route", "close wh the rest", status=3)
    repo.run("route", "-", stdin="close why-its-slow it's the $(cache)\n")
    assert store.get("why").resolution == "it's the $(cache)"
    assert len(repo.json("route", "list", "--resolved")["threads"]) == 1


@pytest.mark.parametrize("path", [".planning/threads/t.md", ".ai-dev-baseline/patterns.md"])
def test_a_handoff_never_overwrites_a_thread_or_the_ledger(repo, store, path):
    store.open("t", commit=True)
    repo.run("handoff", "--output", path, status=2)
    assert repo.git("status", "--short") == ""


def test_label_lines_are_not_taken_for_the_context(repo, store):
    repo.write(".planning/threads/t.md", "# T\n\nSupersedes: none\n\n## Framing\n\nThe point.\n")
    assert "About: The point." in str(store.handoff())


def test_resume_gives_a_short_finding_once_and_more_of_a_long_decision(store):
    store.open("Gateway")
    store.append("gateway", "It idles out", type="finding")
    store.append("gateway", "Keep it alive " * 15 + "always", type="decision")
    store.append("gateway", "Tried it")
    said = store.resume("gateway")
    assert (said.count("It idles out"), said.count("always")) == (1, 1)
