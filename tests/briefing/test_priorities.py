"""What briefings put first, and what they keep when there is little room."""

import json
import re

import pytest

from gitthreads.ledger import Ledger
from gitthreads.waits import Waits

TOKEN = "ghp_" + "a1B2" * 9
KINDS = ("note", "finding", "decision", "note")


def session_start(repo):
    reply = json.loads(repo.run("hook", "session-start", stdin="{}").stdout)
    return reply["hookSpecificOutput"]["additionalContext"]


def section(handoff, name):
    return str(handoff).partition(f"## {name}\n")[2].partition("\n## ")[0]


def named(store):
    return re.findall(r"(\S+) \((?:open|in_progress)", str(store.surface()))


@pytest.fixture
def long_thread(repo, store):
    store.open("Gateway")
    store.append("gateway", "Never retry a POST", type="constraint")
    store.append("gateway", "A bigger pool changed nothing", type="dead-end")
    store.append("gateway", "Which region?", type="question")
    finished = store.append("gateway", "Draw the graph", type="next").entries[-1]
    store.append("gateway", "Drawn", done=finished.id)
    step = store.append("gateway", "Ship the keep-alive", type="next").entries[-1]
    path = ".planning/threads/gateway.md"
    line = next(
        line for line in repo.read(path).split("\n") if "Which region" in line and "**" in line
    )
    more = (
        line.replace("question", KINDS[n % 4]).replace("Which region?", f"Filler {n} {'x ' * 30}")
        for n in range(194)
    )
    last = next(line for line in repo.read(path).split("\n") if "Ship the keep" in line)
    repo.write(path, repo.read(path).replace(last, "\n".join([last, *more])))
    assert store.get("gateway").entry_count == 200
    return step


def test_what_matters_survives_200_entries_and_is_said_once(repo, store, long_thread):
    for text in (store.resume("gateway"), session_start(repo), str(store.handoff())):
        for part in ("Never retry a POST", "Ship the keep-alive", "A bigger pool", long_thread.id):
            assert text.count(part) == 1, text
        assert "Draw the graph" not in text
    handoff = store.handoff()
    assert "Never retry" in section(handoff, "Constraints and Invariants")
    assert section(handoff, "First 3 Actions").startswith("\n1. Ship the keep-alive")


def test_the_order_holds_within_any_budget(store, long_thread):
    Waits(store).add("CI", "it blocks", predicate="false", expected_by="2020-01-01", probe=False)
    order = ["Never retry", "past deadline", "Ship the", "Which region", "- Decision", "A bigger"]
    counts = set()
    for budget in (*range(680, 1200, 30), 3600):
        text = str(store.handoff(max_chars=budget))
        present = [part in text for part in order]
        assert len(text) < budget and present == sorted(present, reverse=True), text
        counts.add(sum(present))
    assert len(counts) > 3 and len(order) in counts


def test_a_closed_threads_constraint_shows_until_it_is_corrected(repo, store):
    store.open("Old")
    store.append("old", "Keep Python 3.11", type="constraint")
    store.append("old", "Try 3.13", type="next")
    store.close("old", "over")
    for text in (session_start(repo), str(store.handoff()), store.resume("old")):
        assert "Keep Python 3.11" in text and "Try 3.13" not in text
    store.reopen("old", "it changed")
    store.append("old", "Any version will do", corrects=1, type="decision")
    store.close("old", "over")
    assert str(store.surface()) == ""


def test_session_start_counts_the_constraints_that_do_not_fit(repo, store):
    for name in "abcd":
        store.open(name)
        store.append(name, f"Step {name}", type="next")
        for number in range(5):
            store.append(name, f"{name}{number} {'holds ' * 40}END", type="constraint")
    repo.write(".gitthreads/config.toml", "rulesBudget = 2000\n")
    text = session_start(repo)
    shown = text.count("(constraint in ")
    assert len(text) < 2500 and text.count("END") == shown > 3 and "Next: Step" in text
    assert f"{20 - shown} more rules did not fit" in text


def test_the_branch_comes_first_then_the_recent_then_the_superseded(repo, store):
    for name, header in {
        "replaced": "Updated: 2099-01-01",
        "recent": "Updated: 2098-01-01\nSupersedes: `replaced.md`",
        "2021-03-04-named": "Supersedes: none (see recent)",
        "mine": "Updated: 2020-01-01",
    }.items():
        repo.write(f".planning/threads/{name}.md", f"# T\n\n{header}\n\n## Next\n\n- Do {name}\n")
    repo.commit_all()
    assert named(store) == ["recent", "2021-03-04-named", "mine", "replaced"]
    repo.git("switch", "-c", "side")
    repo.write(".planning/threads/mine.md", repo.read(".planning/threads/mine.md") + "- More\n")
    repo.commit_all()
    assert named(store) == ["mine", "recent", "2021-03-04-named", "replaced"]
    actions = section(store.handoff(), "First 3 Actions")
    assert re.findall(r"\d\. (.*) \(id t\w+\) \(", actions) == ["Do mine", "More", "Do recent"]


def test_a_thread_left_behind_by_its_closed_copy_gives_no_steps(repo, store):
    text = "# T\n\nStatus: {}\nCreated: 2026-01-01\n\n## Next\n\n- Look into it\n"
    repo.write(".planning/threads/t.md", text.format("open"))
    repo.write(".planning/threads/resolved/t.md", text.format("resolved"))
    for briefing in (str(store.surface()), str(store.handoff())):
        assert "superseded by resolved/t" in briefing and "Look into it" not in briefing


def test_git_dates_a_thread_that_does_not_date_itself(repo, store):
    for day in ("2021-02-03", "2022-03-04"):
        repo.write(".planning/threads/t.md", f"# T\n\n{len(day) * day[3]}\n")
        repo.git("add", "-A")
        repo.git("commit", "-m", "Note", f"--date={day}T12:00:00")
        assert re.search(f"Opened: 2021-02-03 .* activity: {day}", store.resume("t"))
    for command in ("surface", "handoff", "list"):
        assert "undated" not in repo.run(command).stdout


def test_disagreements_duplicates_and_question_ids(store):
    store.open("Queue")
    store.append("queue", "Time out at 5 s", type="decision")
    store.append("queue", "Time out at 9 s", corrects=1)
    store.append("queue", "Time out at 2 s", corrects=1)
    question = store.append("queue", "Which broker?", type="question").questions[0]
    store.close(store.open("Jobs").id, duplicate_of="queue")
    for text in (store.resume("queue"), str(store.handoff()), str(store.surface())):
        assert re.search("different corrections of.* 9 s.* 2 s", text) and question.id in text
        assert text.count("9 s") == 1
    assert "duplicates of this: jobs" in store.resume("queue")
    assert "Duplicates: jobs" in str(store.handoff())


def test_no_briefing_shows_any_part_of_a_secret(repo, store, stores_secrets):
    body = "".join(
        f"## {name}\n\n- {'word ' * length}{TOKEN} {name}\n\n"
        for name in ("Goal", "Next steps", "Constraints", "Open Questions", "Other")
        for length in (1, 28, 41, 45, 61)
    )
    repo.write(
        ".planning/threads/t.md",
        f"---\nwhy: {TOKEN}\npredicate: echo {TOKEN}\n---\n# {TOKEN}\n\n{body}",
    )
    for text in (store.resume("t"), session_start(repo), str(store.handoff())):
        assert "ghp_" not in text and "[secret]" in text


def test_the_most_hit_rules_that_fit_are_given_and_the_rest_counted(repo, store):
    ledger = Ledger.discover(repo.path)
    for number in range(24):
        for hit in range(3 if number == 23 else 2):
            ledger.record(f"c{number}", site="a.py", pr=1, fix="abc1234", thread=f"t{number}-{hit}")
        ledger.promote(f"c{number}", "Check it. " * 42 + "END")
    repo.commit_all()
    for text in (session_start(repo), str(store.handoff())):
        shown = re.findall(r"- `(c\d+)`: .*END", text)
        assert shown[0] == "c23" and 8 < len(shown) < 24
        assert re.search(f"{24 - len(shown)} more (review )?rules", text)
    assert str(store.handoff(max_chars=30_000)).count("END") == 24


def test_the_handoff_knows_the_remote_the_pages_and_the_workstream(repo, store, tmp_path):
    repo.git("init", "--bare", str(tmp_path / "far.git"))
    repo.git("remote", "add", "origin", str(tmp_path / "far.git"))
    repo.git("push", "-u", "origin", "main")
    repo.git("remote", "set-url", "origin", "https://me:hunter2@example.com/far.git")
    pages = ("docs/ARCHITECTURE.md", ".planning/codebase/TESTING.md", "CHANGELOG.md", "TODO")
    for path in pages:
        repo.write(path, "x\n")
    repo.write(".planning/STATE.md", "Current focus: another stream\n")
    repo.write(".planning/active-workstream", "web\n")
    state = "# State\n\n## Archive\n\n### v1\n\nCurrent focus: long ago\n\n## Now\n\nPhase: 4\n"
    repo.write(".planning/workstreams/web/STATE.md", state)
    repo.git("add", "-A")
    repo.git("commit", "-m", "Real work")
    for name in "abc":
        store.open(name, commit=True)
    text = str(store.handoff())
    for part in (*pages, "https://example.com/far.git", "4 unpushed", "Real work", "Phase: 4"):
        assert part in text
    assert not re.search("hunter2|threads: |long ago|another stream", text)
