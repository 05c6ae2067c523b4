"""Threads that people and other tools wrote, and what a stranger must be told about each."""

import pytest

from tests.support.statements import brief_of

FILES = "\n".join(f"src/parts/part_number_{number}.js" for number in range(60))
DONE = "\n".join(f"{n}. ✅ DONE: checked route {n} {'and logged it ' * 5}" for n in range(1, 15))
CLOSED_OUT = """---
status: closed
---
# Slow report

## Next Steps

- Rewrite the renderer.

## Closeout

**Verdict:** it is fast enough; leave it.
"""
PAUSED = """---
context: phase
status: paused
---
# Resume

<decisions_made>
- Keep the batches.
</decisions_made>

<next_action>
Run the import again.
</next_action>
"""
DEBUG = """---
status: investigating
trigger: "Report is blank"
---

## Current Focus
<!-- overwritten each time -->

hypothesis: wrong join
next_action: print the SQL

## Eliminated

- hypothesis: an empty table
  evidence: it has 40 rows
"""
# name: (the file, what must be told, what must not)
LOOK_ALIKES = {
    "closeout": (CLOSED_OUT, ["it is fast enough; leave it."], "Rewrite the renderer"),
    "done steps": (f"# T\n\n## Next Steps\n\n{DONE}\n15. Ship it.\n", ["Ship it."], "route"),
    "own headings": (
        "# T\n\n> Notes.\n\n## 事实\n\n- 队列每天清空\n\n"
        "## 其他\n\n- [ ] 谁读队列\n- [ ] 多久一次\n",
        ["队列每天清空", "谁读队列", "多久一次"],
        "Entries: 0",
    ),
    "long context": (
        f"# T\n\n## Context\n\n### Files\n\n```\n{FILES}\n```\n\n### Decisions\n\n- Share one.\n",
        ["Share one."],
        "part_number_9",
    ),
    "goal": (
        "# T\n\n## Goal\n\nWatch two runs.\n\n## Context\n\nThe old bug was a typo.\n",
        ["Goal: Watch two runs."],
        "unknown |",
    ),
    "tags": (PAUSED, ["Keep the batches.", "Run the import again."], "phase"),
    "debug": (DEBUG, ["Report is blank", "print the SQL", "an empty table"], '"Current Focus"'),
}


@pytest.mark.parametrize(("text", "told", "untold"), LOOK_ALIKES.values(), ids=LOOK_ALIKES)
def test_look_alikes(repo, store, text, told, untold):
    repo.write(".planning/threads/t.md", text)
    repo.commit_all()
    for briefing in (store.resume("t"), str(store.handoff())):
        assert [briefing.count(part) for part in told] == [1] * len(told), briefing
        assert untold not in briefing


@pytest.mark.parametrize(
    ("body", "kind", "expected"),
    [
        ("## What's next\n\nAsk Ops.", "steps", ["Ask Ops."]),
        ("## 🚀 3. What’s left\n\n* Ask Ops", "steps", ["Ask Ops"]),
        ("## Done and remaining work\n\n- [x] A\n- [ ] B", "steps", ["B"]),
        ("## TODO\n\n- ~~A~~\n- B — done\n- Done: C\n- Complete D", "steps", ["Complete D"]),
        (
            "## Next\n\n- Mark rows as done\n- Resolve #4",
            "steps",
            ["Mark rows as done", "Resolve #4"],
        ),
        (
            "## Next steps\n\nRun:\n\n```sh\n# once\nmake db\n```",
            "steps",
            ["Run: `# once; make db`"],
        ),
        ("## Next\n\n| Task | State |\n|--|--|\n| A | done |\n| B | open |", "steps", ["B — open"]),
        ("## Notes\n\nIt broke.\n**Next step:** bisect\nfrom v2.", "steps", ["bisect from v2."]),
        ("## Notes\n\n- **Next:**\n  - A\n  - B\n- Other", "steps", ["A", "B"]),
        ("## Next steps\n\n- A\n\n## Next steps (2026-03-01)\n\n- B", "steps", ["B", "A"]),
        ("## Remaining work\n\n- B\n\n<next_action>A</next_action>", "steps", ["A", "B"]),
        ("## Next\n\n- A (done)\n  - x\n- B\n  - y — done", "steps", ["B; y — done"]),
        ("## Attempts\n\n- Retries\n  - Outcome: slow", "dead_ends", ["Retries; Outcome: slow"]),
        ("## Resolution\n\nroot_cause:\nfix: [not yet]\nfiles: []", "verdict", []),
        ("## Archive\n\n### Next steps\n\n- [ ] A", "steps", []),
        ("## Next steps (obsolete)\n\n- A", "steps", []),
        ("## Next steps\n\nNone.", "steps", []),
        ("## Próximos passos\n\n1. Medir", "steps", ["Medir"]),
        ("## Session 2026-01-01\n\nNext: A\n\n## Session 2026-01-02\n\nNext: B", "steps", ["B"]),
        ("## Do not reopen\n\n- SAML\n- LDAP", "constraints", ["Do not reopen: SAML; LDAP"]),
        ("## What not to do\n\nForce-push.", "constraints", ["What not to do: Force-push."]),
        ("## Notes\n\nThe docs do not say.\n\nNever log it.", "constraints", ["Never log it."]),
        ("## Next steps\n\n- Don't merge yet.\n- Test.", "constraints", ["Don't merge yet."]),
        ("## What didn't work\n\n- Retries: still slow", "dead_ends", ["Retries: still slow"]),
        ("## Ruled out\n\n### DNS\n\nIt resolves.", "dead_ends", ["DNS: It resolves."]),
        (
            "## Decisions\n\n### Redis\n\nIt is there.\n\nMore.",
            "decisions",
            ["Redis: It is there."],
        ),
        ("## Decisions needed\n\n- Which queue", "questions", ["Which queue"]),
        ("## Blockers\n\n- No access\n- ~~No disk~~", "blockers", ["No access"]),
        ("## Verdict\n\nKeep it.", "verdict", ["Keep it."]),
        ("## Notes\n\n- Please don't skip it.", "constraints", ["Please don't skip it."]),
        ("## Notes\n\nWe tried a lock. Still slow.", "dead_ends", ["We tried a lock. Still slow."]),
        ("## Notes\n\nMore RAM did not help.", "dead_ends", ["More RAM did not help."]),
        ("## Notes\n\nLogin did not work.\n\nTried a lock, and it holds.", "dead_ends", []),
        ("## Notes\n\nWe chose Redis.\n\nNobody decided yet.", "decisions", ["We chose Redis."]),
        ("## Remaining\n\n- Optional: A\n\n## Work\n\n- [ ] B", "steps", ["B", "Optional: A"]),
        (
            "## Work\n\n- [x] Stage 1 copy\n- [ ] Stage 12\n\n## Remaining\n\n- Stage 1 again",
            "steps",
            ["Stage 12", "Stage 1 again (ticked elsewhere in the thread)"],
        ),
        ("## Open questions\n\n### 1. Size\n\nHow big?", "questions", ["Size — How big?"]),
    ],
)
def test_typed_text_is_sorted_by_what_it_says(repo, store, body, kind, expected):
    repo.write(".planning/threads/t.md", f"# T\n\n{body}\n")
    assert [point.text for point in getattr(brief_of(store.get("t")), kind)] == expected


def test_gsd_work_is_named_with_its_next_action_and_never_written(repo, store):
    repo.write(".planning/phases/03-import/.continue-here.md", PAUSED)
    repo.write(".planning/debug/blank.md", DEBUG)
    repo.write(".planning/HANDOFF.json", '{"phase": 3, "next_action": "Plan phase 4"}')
    repo.commit_all()
    for text in (str(store.surface()), str(store.handoff())):
        for part in ("03-import/.continue-here.md", "debug/blank.md", "HANDOFF.json"):
            assert part in text
        for part in ("Run the import again.", "print the SQL", "Plan phase 4", "Report is blank"):
            assert part in text
    assert "wrong join" in repo.run("resume", ".planning/debug/blank.md").stdout
    repo.run("resume", ".planning/debug/blank.md", "--note", "x", status=3)
    assert repo.git("status", "--short") == ""


def test_a_closed_threads_prohibition_still_shows_and_its_non_goals_do_not(repo, store):
    text = "# T\n\nStatus: closed\n\n## Do not reopen\n\n- SAML\n\n## Non-goals\n\n- A logo\n"
    repo.write(".planning/threads/t.md", text)
    for briefing in (str(store.surface()), str(store.handoff())):
        assert "Do not reopen: SAML" in briefing and "logo" not in briefing


def test_a_long_item_keeps_its_warning_whole(repo, store):
    warning = "Do not run it against the live database, as it truncates every table first."
    repo.write(
        ".planning/threads/t.md", f"# T\n\n## Next\n\n- {'Load one more file. ' * 40}{warning}\n"
    )
    for briefing in (store.resume("t"), str(store.surface()), str(store.handoff())):
        assert warning in briefing and briefing.count("Load one more") < 20


JOURNAL = """# Slow upload

Started: 2024-03-01

## Context

*Created from conversation on 2024-03-01.*

Uploads take a minute.

## 2024-03-02

Looked at the proxy.

Next: read its log.

## Update, 9 April 2024

Looked at the disk.

Next: move the spool.

## Deadline 2024-05-01

## 2999-01-01 launch
"""


def test_a_journal_is_as_recent_as_its_last_update_and_gives_that_ones_step(repo, store):
    repo.write(".planning/threads/t.md", JOURNAL)
    brief = brief_of(store.get("t"))
    assert brief.thread.last_active_on == "2024-04-09"
    assert brief.goal == "Uploads take a minute."
    assert [step.text for step in brief.steps] == ["move the spool."]
    resume, handoff = store.resume("t"), str(store.handoff())
    assert resume.index("the disk") < resume.index("the proxy") < resume.index("read its log")
    assert "the disk" in handoff and "the proxy" not in handoff


def test_a_thread_was_last_active_when_it_was_resolved(repo, store):
    text = "---\nstatus: resolved\nopened: 2024-03-01\nresolved: 2024-03-08\n---\n# T\n"
    repo.write(".planning/threads/t.md", text)
    repo.git("rm", "README.md")
    handoff = str(store.handoff())
    assert "- t (2024-03-08)" in handoff
    assert "under Read First" not in handoff  # there is nothing under it


def test_typed_constraints_come_before_decisions_and_later_steps_say_so(repo, store):
    def listed(words):
        return "".join(f"- {words} {number} {'of the many ' * 8}\n" for number in range(6))

    sections = {"Constraints": "Never drop table", "Decisions": "Use", "Next": "Move table"}
    body = "".join(f"## {name}\n\n{listed(words)}\n" for name, words in sections.items())
    repo.write(".planning/threads/t.md", f"# T\n\n{body}")
    assert str(store.surface()).count("Never drop") == 6
    for budget in range(1500, 3300, 300):
        text = str(store.handoff(max_chars=budget))
        assert "Decision:" not in text or text.count("Never drop") == 6
    assert "- Later: Move table 3" in text and "1. Move table 0" in text


def test_bare_waits_leave_session_start_to_the_work(repo, store):
    store.open("Import")
    store.append("import", "Load March", type="next")
    repo.commit_all()
    for format in ("silver", "kt", "silver"):
        wait = ("--what", "DNS", "--why", "for the move", "--owner", "ops", "--format", format)
        repo.run("add", *wait, "--predicate", "false", "--expected-by", "2024-01-01", "--force")
    assert "Next: Load March" in str(store.surface())
    assert str(store.handoff()).count("owner ops): for the move") == 3
    assert "lines" not in repo.run("list").stdout


def test_ls_lists(store):
    assert store.route("ls").kind == "list"


@pytest.mark.parametrize("budget", [1000, 1200, 1500])
def test_a_short_handoff_names_whole_paths(repo, store, budget):
    (repo.path / "README.md").unlink()
    paths = [store.open(f"A title that makes a rather long path, number {n}").path for n in "123"]
    for path in paths * 3:
        store.append(path, f"Never {len(store.get(path).entries)} {path}", type="constraint")
    reading = str(store.handoff(max_chars=budget)).split("## Read First\n\n- ")[1].split("\n")[0]
    assert set(reading.partition(" (+")[0].split(", ")) <= set(paths)
