import json
import random
from contextlib import suppress
from functools import partial

import pytest

from gitthreads import ThreadError, UsageError
from gitthreads.knowledge.statement import disagreements
from gitthreads.ledger import Ledger
from tests.branches.helpers import diverge


class Scribe:
    def __init__(self, store, format):
        self.store = store
        self.id = store.open("Gateway", format=format).id

    def add(self, text, *type, **links):
        typed = {"type": type[0]} if type else {}
        return self.store.append(self.id, text, **typed, **links).entries[-1].id

    def retire(self, *names, **options):
        return self.store.retire(self.id, *names, **options).entries[-1].id

    def standing(self, kind):
        return [one.text for one in self.store.statements(self.id, kind=kind, state="standing")]

    @property
    def disagreements(self):
        return disagreements(self.store.statements(self.id))

    @property
    def now(self):
        return self.store.get(self.id)


@pytest.fixture(params=["silver", "kt", "fragments"])
def thread(request, store, built_once):
    if request.param == "fragments":
        built_once("fragments", lambda: store.init(fragments=True), store.root)
    return Scribe(store, request.param.replace("fragments", "silver"))


def test_a_kind_is_stored_as_an_old_type_and_an_attribute(thread):
    for kind, type in [("next", "note"), ("dead-end", "finding"), ("constraint", "decision")]:
        thread.add("text", kind)
        stored = thread.now.entries[-1].to_json()
        assert (stored["type"], stored["kind"]) == (type, kind)
        assert stored["attributes"] == {"kind": kind}


def test_a_step_is_open_through_its_corrections_until_it_is_done(thread):
    first = thread.add("Raise the limit", "next")
    thread.add("Tell support", "next")
    thread.add("Raise it to 60 s", corrects=first)
    assert thread.standing("next") == ["Tell support", "Raise it to 60 s"]
    note = thread.add("", done=first)
    assert thread.standing("next") == ["Tell support"]
    assert thread.now.entries[-1].content == "Done: Raise it to 60 s"
    with pytest.raises(ThreadError, match="already done"):
        thread.add("again", done=first)
    with pytest.raises(ThreadError, match="not a next step"):
        thread.add("again", done=note)
    thread.retire(note)
    assert thread.standing("next") == ["Tell support", "Raise it to 60 s"]


@pytest.mark.parametrize(
    "kind", ["constraint", "dead-end", "decision", "finding", "next", "question"]
)
def test_a_correction_keeps_its_kind_unless_a_type_is_given(thread, kind):
    second = thread.add("second", corrects=thread.add("first", kind))
    assert (thread.standing(kind), thread.now.entries[-1].kind) == (["second"], kind)
    thread.add("third", "note", corrects=second)
    assert (thread.standing(kind), thread.standing("note")[-1]) == ([], "third")


def test_a_correction_that_a_release_stored_as_a_note_keeps_its_meaning(repo, store):
    kinds = {"constraint": "decision", "dead-end": "finding", "question": "question"}
    path = store.open("Old", format="kt").path
    targets = [store.append("old", kind, type=kind).entries[-1] for kind in kinds]
    stored = json.loads(repo.read(path))
    head = {"timestamp": "2026-12-01T10:00:00Z", "author": "a", "type": "note"}
    stored["entries"] += [
        {**head, "content": f"not {e.content}", "corrects": e.id} for e in targets
    ]
    repo.write(path, json.dumps(stored))
    found = [(one.text, one.kind) for one in store.statements("old", state="standing")][1:]
    assert found == [(f"not {kind}", now) for kind, now in kinds.items()]
    [question] = [one for one in store.get("old").questions if one.open]
    assert question.text == "not question"
    assert store.append("old", "yes", answers=question.id).open_questions == ()


def test_two_corrections_disagree_until_one_is_corrected(thread, notices):
    first = thread.add("30 s", "decision")
    side = thread.add("35 s", corrects=first)
    thread.add("35 s.", corrects=first)
    assert thread.disagreements == []
    thread.add("40 s", corrects=first)
    (found,) = thread.disagreements
    assert found.subject.text == "30 s"
    assert [side.text for side in found.sides] == ["35 s", "35 s.", "40 s"]
    thread.add("Measured: 40 s", corrects=side)
    assert thread.disagreements == []
    assert thread.standing("decision") == ["Measured: 40 s"]
    assert "settles a disagreement" in notices[-1]


def test_retiring_one_side_settles_a_disagreement(thread):
    first = thread.add("30 s", "decision")
    thread.add("35 s", corrects=first)
    thread.retire(thread.add("40 s", corrects=first))
    assert (thread.disagreements, thread.standing("decision")) == ([], ["35 s"])


def test_a_reworded_question_is_answered_by_its_new_id_only(thread):
    thread.add("How big?", "question")
    [old] = thread.now.questions
    thread.add("How many?", corrects=old.id)
    assert thread.now.open_questions == ("How many?",)
    with pytest.raises(ThreadError, match="no longer asks"):
        thread.add("Ten", answers=old.id)
    answer = thread.add("Ten", answers=thread.now.questions[-1].id)
    assert thread.now.open_questions == ()
    thread.retire(answer)
    assert thread.now.open_questions == ("How many?",)
    thread.add("Twelve", answers=thread.now.questions[-1].id)
    thread.add("How many rows?", corrects=thread.now.questions[-1].id)
    assert (thread.now.open_questions, thread.disagreements) == ((), [])


def test_retiring_takes_several_works_when_closed_and_can_be_undone(thread):
    rules = [thread.add(text, "constraint") for text in ("No Redis", "No Kafka", "No SAML")]
    thread.store.close(thread.id, "Done")
    retirement = thread.retire(rules[:2], reason="The audit is over")
    assert (thread.standing("constraint"), thread.now.active) == (["No SAML"], False)
    assert thread.now.entries[-1].content == "The audit is over"
    assert [one.retired for one in thread.store.statements(state="lapsed")] == [True, True]
    with pytest.raises(ThreadError, match="already retired"):
        thread.retire(rules[2], rules[0])
    thread.retire(retirement)
    assert len(thread.standing("constraint")) == 3


def test_undoing_one_retirement_leaves_the_others(repo, thread):
    rules = [thread.add(text, "constraint") for text in ("No Redis", "No Kafka")]
    _, second = map(thread.retire, rules)
    thread.retire(second)
    assert thread.standing("constraint") == ["No Kafka"]
    assert f", retires {second})\n    Undone." in repo.run("log").stdout


def test_the_same_words_about_something_else_are_left_standing(repo, thread):
    for name in ("a.py", "b.py"):
        repo.write(name, "size = 1\n")
        rule = thread.add("Generated", "constraint", applies_to=name, no_edit=True)
        step = thread.add("Add types", "next", files=repo.path / name)
        answer = thread.add("Yes", answers=thread.add(f"Is {name} used?", "question"))
    thread.retire(rule, answer)
    thread.add("", done=step)
    left = thread.store.statements(thread.id, kind=["constraint", "next"], state="standing")
    assert [(one.scope, [each.name for each in one.citations]) for one in left] == [
        (("a.py",), []),
        ((), ["a.py"]),
    ]
    assert thread.now.open_questions == ("Is b.py used?",)


@pytest.mark.parametrize("which", [0, 1])
def test_a_correction_replaces_every_copy(thread, notices, which):
    copies = [thread.add("Ten sockets", "decision") for _ in range(2)]
    thread.add("Ten sockets", "decision", applies_to="tools/")
    thread.add("Two sockets", corrects=copies[which])
    assert (thread.standing("decision"), thread.disagreements) == (
        ["Ten sockets", "Two sockets"],
        [],
    )
    assert notices[-1].startswith("this was said twice, so it also replaces entry")


def test_what_cannot_be_retired_is_refused_with_the_next_step(thread):
    first = thread.add("30 s", "decision")
    thread.add("35 s", corrects=first)
    ending = thread.store.close(thread.id, "Done").entries[-1]
    for name, cause in ((first, "been corrected"), (ending.id, "must replace"), (99, "no entry")):
        with pytest.raises(ThreadError, match=cause) as refusal:
            thread.retire(name)
        assert refusal.value.hint
    with pytest.raises(UsageError):
        thread.retire()
    assert thread.now.entries[-1] == ending


def test_a_resolution_corrected_before_reopening_does_not_come_back(thread):
    ending = thread.store.close(thread.id, "500").entries[-1]
    thread.add("50", corrects=ending.id)
    thread.store.reopen(thread.id, "It is back")
    assert thread.now.resolution is None
    assert thread.store.close(thread.id, "5").resolution == "5"
    assert thread.standing("resolution") == ["5"]


TYPED = """# Queue

Created: 2026-05-01

## Constraints

- Keep `src/a.py:1` as it is
- __Never__ retry

## Next steps

- [ ] Measure it

## Open questions

- Which broker?
"""


def test_a_typed_statement_keeps_its_id_when_it_is_moved_reformatted_or_ticked(repo, store):
    def ids():
        return {one.id for one in store.statements("queue")}

    repo.write(".planning/threads/queue.md", TYPED)
    before = ids()
    text = TYPED.replace("__Never__", "**Never**").replace("- Keep `src/a.py:1` as it is\n", "")
    text = text.replace("retry\n", "retry\n1. Keep `src/a.py:1`\n   as it is\n").replace(
        "[ ]", "[x]"
    )
    repo.write(".planning/threads/queue.md", text.replace("\n", "\r\n"))
    assert ids() == before and len(before) == 4


@pytest.mark.parametrize("fragments", [False, True])
def test_a_typed_statement_is_settled_by_command(repo, store, fragments):
    store.init(fragments=fragments)
    repo.write("src/a.py", "limit = 1\n")
    repo.write(".planning/threads/queue.md", TYPED)
    repo.commit_all()
    repo.write("src/a.py", "limit = 2\n")
    repo.commit_all()
    [note] = store.why("src/a.py").notes
    assert note.outdated and f"--confirms {note.id}" in repo.run("why", "src/a.py").stderr
    repo.run("append", "queue", "Still so", "--confirms", note.id)
    assert [(one.id, one.state) for one in store.why("src/a.py").notes] == [(note.id, "current")]
    by_text = {one.text: one.id for one in store.statements("queue")}
    assert all(name in store.resume("queue") for name in list(by_text.values())[1:])
    repo.run("append", "queue", "--done", by_text["Measure it"])
    repo.run("append", "queue", "Keep it above 1", "--corrects", note.id)
    said = repo.run(
        "retire", "queue", by_text["Constraints: __Never__ retry"], by_text["Which broker?"]
    )
    assert 'retired: "Which broker?"' in said.stdout
    left = store.statements("queue", state="standing", kind=["constraint", "next", "question"])
    assert [(one.kind, one.text) for one in left] == [("constraint", "Keep it above 1")]
    assert [note.content for note in store.why("src/a.py").notes] == ["Keep it above 1"]
    assert [one for one in store.doctor().findings if one.check == "references"] == []
    assert store.verify("HEAD").ok


def test_a_withdrawn_claim_supersedes_nothing(store):
    store.open("Old plan")
    store.append("old-plan", "No Redis", type="constraint")
    store.open("New plan")
    store.append("new-plan", "Supersedes: old-plan")
    assert store.statements(kind="constraint")[0].superseded_by == "new-plan"
    store.retire("new-plan", 1)
    assert store.statements(kind="constraint")[0].superseded_by is None


def superseded(store):
    return sorted({one.thread for one in store.statements() if one.superseded_by})


def test_every_claim_in_a_run_of_entries_counts(store, thread):
    for name in ("old-a", "old-b", "old-c"):
        store.open(name, context="Why", format="silver")
    first = thread.add("Supersedes: old-a")
    thread.add("Supersedes: old-b")
    assert superseded(store) == ["old-a", "old-b"]
    thread.add("Supersedes: old-c", corrects=first)
    assert superseded(store) == ["old-b", "old-c"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("---\nsupersedes: [old-a, old-b]\n---\n# New\n\nWhy", ["old-a", "old-b"]),
        ("# New\n\nOwner: ada\nSupersedes:\n- old-a\n- old-b\n", ["old-a", "old-b"]),
        ("# New (supersedes old-a)\n\nWhy", ["old-a"]),
        ("# New\n\n## Context\n\nIt is faster. This\nsupersedes `old-b`.\n", ["old-b"]),
        ("# New\n\n## Context\n\nI doubt that this\nsupersedes `old-b`.\n", []),
        ("# New\n\n## Context\n\nThis supersedes old-b?\n", []),
        ("# New\n\n## Open questions\n\n- Supersedes: old-a?\n", []),
        ("# New\n\n## Next steps\n\n- [ ] Write Supersedes: old-a\n", []),
        ("# New\n\nSuperseded by: old-a\n\n## Decisions\n\n- Use A\n", ["new"]),
        ("---\nsuperseded_by: old-a\n---\n# New\n\nWhy", ["new"]),
        ("# New\n\n## Decisions\n\n- Use A\n  - Superseded by B\n", []),
    ],
)
def test_only_a_claim_supersedes(repo, store, text, expected):
    for name, typed in {"old-a": "# A\n\nWhy", "old-b": "# B\n\nWhy", "new": text}.items():
        repo.write(f".planning/threads/{name}.md", typed)
    assert superseded(store) == expected


def test_a_question_or_a_reason_supersedes_nothing(store, thread):
    store.open("Old plan", context="Why", format="silver")
    thread.add("Not sure whether this supersedes old-plan", "question")
    thread.retire(thread.add("Supersedes: old-plan"), reason="Wrong: this supersedes old-plan")
    assert superseded(store) == []


def test_retiring_its_correction_undoes_a_retirement_or_a_done(thread):
    rule, step = thread.add("No Redis", "constraint"), thread.add("Measure it", "next")
    for settling in (thread.retire(rule), thread.add("", done=step)):
        thread.retire(thread.add("A better reason", corrects=settling))
    assert thread.standing(["constraint", "next"]) == ["No Redis", "Measure it"]


def test_statements_come_from_every_source(repo, store):
    store.open("Queue")
    store.append("queue", "One queue", type="decision", author="ada")
    repo.write(".planning/.continue-here.md", "<next_action>\nRerun it\n</next_action>\n")
    ledger = Ledger(store.repository)
    for pr in (1, 2, 3):
        ledger.record("no-timeout", "README.md", pr, thread=f"T{pr}")
    ledger.promote("no-timeout", "Give every call a timeout.")
    found = [(one.source, one.kind, one.author) for one in store.statements()]
    assert found == [
        ("threads", "decision", "ada"),
        ("gsd", "next", None),
        ("ledger", "rule", None),
    ]
    assert json.dumps([one.to_json() for one in store.statements(source="ledger")])
    with pytest.raises(UsageError, match="no such state"):
        store.statements(state="open")


@pytest.mark.parametrize("seed", range(5))
def test_the_index_and_the_thread_agree_after_any_edits(thread, seed):
    rng, names = random.Random(seed), []
    for number in range(25):
        kind = rng.choice(["constraint", "decision", "next", "question", "note"])
        link = rng.choice(["", "", "corrects", "done", "answers", "retire"]) if names else ""
        with suppress(ThreadError):
            if link == "retire":
                names.append(thread.retire(rng.choice(names)))
            elif link:
                names.append(thread.add(f"text {number}", **{link: rng.choice(names)}))
            else:
                names.append(thread.add(f"text {number}", kind))
    statements = thread.store.statements(thread.id)
    assert statements == thread.store.statements()
    assert sorted(thread.now.open_questions) == sorted(thread.standing("question"))
    for one in statements:
        if one.state == "corrected":
            assert all(number > one.entry for number in one.settled_by)
            assert all(statements[n - 1].state != "corrected" for n in one.settled_by)


def test_typed_text_loses_its_bold_and_keeps_its_other_stars(repo, store):
    said = "keep src/**/*.py, **/*.md, `f(**rest)` and 2**8"
    repo.write(".planning/threads/a.md", f"# A\n\n## Constraints\n\n- **Always** {said}\n")
    assert [one.text for one in store.statements(kind="constraint")] == [
        f"Constraints: Always {said}"
    ]


def test_a_rule_that_two_branches_retired_comes_back_with_one_command(repo, store):
    store.open("Gateway")
    for text in ("No retries", "No pools"):
        store.append("gateway", text, type="constraint")
    store.init()
    diverge(repo, *(partial(store.retire, "gateway", 1, reason=why) for why in ("One", "Two")))
    repo.git("merge", "main")
    result = repo.run("retire", "gateway", 3)
    assert 'stands again: "No retries"' in result.stdout and "undone too" in result.stderr
    assert len(store.statements("gateway", kind="constraint", state="standing")) == 2


@pytest.mark.parametrize("format", ["silver", "kt"])
def test_two_branches_that_close_differently_disagree(repo, store, format):
    name = store.open("Pool", format=format).id
    store.init()
    diverge(repo, *(partial(store.close, name, f"Size {size}") for size in (10, 20)))
    repo.git("merge", "main")
    [found] = disagreements(store.statements(name))
    assert sorted(side.text for side in found.sides) == ["Size 10", "Size 20"]
    assert "different resolutions: Size" in store.resume(name)
    assert "are different resolutions" in repo.run("show", name).stdout
    assert "0 [disputed]" in repo.run("list", "--all").stdout and store.get(name).disputed
    store.append(name, "Size 15", corrects=found.sides[0].id)
    assert "disputed" not in repo.run("list", "--all").stdout
    assert [one.text for one in store.statements(name, kind="resolution", state="standing")] == [
        "Size 15"
    ]


def test_a_thread_that_was_reopened_by_hand_has_one_resolution(repo, store):
    path = store.open("Pool").path
    store.close("pool", "Size 10")
    repo.write(path, repo.read(path).replace("resolved", "open"))
    store.close("pool", "Size 20")
    [ending] = store.statements("pool", kind="resolution", state="standing")
    assert (ending.text, ending.disputed) == ("Size 20", False)
