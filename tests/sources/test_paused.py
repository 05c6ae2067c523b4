import json

from gitthreads.index.summaries import problems, summaries
from gitthreads.sources import paused

DEBUG = """---
status: {}
trigger: {}
---

## Current Focus

next_action: read the query
"""


def test_paused_work_is_found_wherever_gsd_keeps_it(repo, store):
    saved = {"phase": 2, "next_action": "Rerun it", "decisions": [{"decision": "Keep the queue"}]}
    repo.write(".planning/HANDOFF.json", json.dumps(saved))
    for folder in ("", "phases/02-export/", "workstreams/web/phases/01-login/", "milestones/v1/"):
        repo.write(f".planning/{folder}.continue-here.md", "<next_action>\nGo\n</next_action>\n")
    repo.write(".planning/debug/empty.md", DEBUG.format("investigating", '"Export is empty"'))
    repo.write(".planning/debug/colon.md", DEBUG.format("fixing", "Error: no rows"))
    repo.write(".planning/debug/over.md", DEBUG.format("resolved", "Over"))
    repo.write(".planning/debug/resolved/moved.md", DEBUG.format("verifying", "Moved"))
    repo.write(".planning/debug/knowledge-base.md", "# Known causes\n")
    index = store.index(paused)
    found = summaries(index, paused)
    assert problems(index) == []
    assert sorted(work.title for work in found) == [
        "Error: no rows",
        "Export is empty",
        "Paused in 01-login",
        "Paused in 02-export",
        "Paused in phase 2",
        "Paused work",
    ]
    assert {work.id for work in found} < set(index.paths(paused))


def test_an_empty_checkpoint_is_no_work_and_a_broken_one_is_named(repo, store):
    repo.write(".planning/HANDOFF.json", '{"status": "auto-checkpoint", "next_action": null}')
    assert summaries(store.index(paused), paused) == []
    repo.write(".planning/HANDOFF.json", "{\n,")
    assert list(map(str, problems(store.index(paused)))) == [
        ".planning/HANDOFF.json:2: not valid JSON: "
        "Expecting property name enclosed in double quotes"
    ]
