import pytest

from gitthreads import ThreadError
from gitthreads.knowledge.duplicates import duplicates_of
from gitthreads.knowledge.standing import statements_of
from tests.support.statements import standing


@pytest.fixture(params=["silver", "kt"])
def refs(request, store):
    return [store.open(title, format=request.param).id for title in ("Gateway", "Cut", "Slow")]


def test_closing_names_what_is_left_open_and_learns_the_lessons(repo, store, refs):
    said = {"next": "Tell support", "question": "Why?", "constraint": "No Redis"}
    for type, text in (said | {"dead-end": "Retries double the load"}).items():
        store.append(refs[0], text, type=type)
    remarks = repo.run("close", refs[0], "--resolution", "Done", "--learn").stderr
    for words in ("1 open next step:", "Tell support", "1 open question:", "Why?"):
        assert words in remarks
    lessons = repo.read("LEARNINGS.md")
    assert "- **Constraint:** No Redis\n- **Dead end:** Retries double the load\n" in lessons


def test_a_closed_threads_constraint_can_be_lifted(store, refs):
    rule = store.append(refs[0], "No Redis", type="constraint").entries[-1]
    assert standing(store.close(refs[0], "Done"), "constraint") == [rule.content]
    thread = store.append(refs[0], "Redis is allowed", corrects=rule.id, type="decision")
    assert (standing(thread, "constraint"), thread.resolution) == ([], "Done")


def test_a_duplicate_is_linked_until_it_is_reopened(repo, store, refs):
    survivor, *others = refs
    repo.commit_all()
    repo.run("close", *others, "--duplicate-of", survivor, "--commit")
    assert repo.git("status", "--porcelain") == ""
    assert duplicates_of(statements_of(store.get(survivor))) == others
    assert survivor in store.get(others[0]).resolution
    for briefing in (store.resume(survivor), str(store.handoff())):
        assert ", ".join(others) in briefing
    with pytest.raises(ThreadError, match="its own duplicate"):
        store.close(survivor, duplicate_of=survivor)
    with pytest.raises(ThreadError, match="itself closed as a duplicate"):
        store.close(survivor, duplicate_of=others[0])
    store.reopen(others[0], "It is another fault")
    assert duplicates_of(statements_of(store.get(survivor))) == others[1:]


def test_closing_names_the_steps_and_keeps_the_lessons_that_were_typed_by_hand(repo, store):
    sections = {
        "Next steps": "- ~~Copy it~~\n- Measure it",
        "Do not reopen": "- Kafka",
        "Non-goals": "- A dashboard",
        "Ruled out": "- Polling",
    }
    body = "".join(f"## {name}\n\n{text}\n\n" for name, text in sections.items())
    repo.write(".planning/threads/queue.md", f"# Queue\n\n{body}")
    said = repo.run("close", "queue", "--resolution", "Shipped", "--learn").stderr
    struck, step = store.statements(kind="next")
    assert (struck.state, step.state) == ("done", "lapsed")
    assert f"1 open next step:\n  {step.id}  Measure it" in said
    lessons = (repo.path / "LEARNINGS.md").read_text()
    assert "- **Constraint:** Do not reopen: Kafka\n- **Dead end:** Polling\n" in lessons
    assert "dashboard" not in lessons
