"""Settling an item typed by hand, in a file that someone goes on editing."""

import random

import pytest

PATH = ".planning/threads/plan.md"
LONG = "Keep every connection open for as long as the slowest report of the month may take"


def type_in(repo, sections):
    """Each is a heading with its bullets."""
    text = "".join(
        f"{heading}\n\n" + "".join(f"- {item}\n" for item in items) + "\n"
        for heading, items in sections
    )
    before = repo.read(PATH) if (repo.path / PATH).exists() else ""
    start, entries = before.partition("## Session")[1:]
    repo.write(PATH, f"# Plan\n\n{text}{start}{entries}")


def named(store, text):
    [found] = (one.id for one in store.statements("plan") if text in one.text and not one.entry)
    return found


def standing(store):
    found = store.statements("plan", kind=["decision", "constraint", "next"], state="standing")
    return sorted(one.text for one in found)


@pytest.mark.parametrize("seed", range(6))
def test_a_retirement_stays_with_its_item_among_others_with_the_same_words(repo, store, seed):
    rng, places = random.Random(seed), ["Staging", "Production", "Sandbox", "Canary"]
    present, retired = places[:3], set()
    for _ in range(6):
        rng.shuffle(present)
        type_in(repo, [("## Decisions", []), *((f"### {one}", ["Vacuum"]) for one in present)])
        left = set(present) - retired
        assert standing(store) == sorted(f"{one}: Vacuum" for one in left)
        if left and rng.random() < 0.4:
            retired.add(place := rng.choice(sorted(left)))
            store.retire("plan", named(store, place))
        else:
            present = rng.sample(places, rng.randint(2, 4))  # one alone is a renamed heading


def test_a_retired_non_goal_may_become_a_step(repo, store):
    type_in(repo, [("## Non-goals", ["Shard it"])])
    store.retire("plan", named(store, "Shard"))
    type_in(repo, [("## Non-goals", ["Shard it"]), ("## Next steps", ["[ ] Shard it"])])
    assert standing(store) == ["Shard it"]


@pytest.mark.parametrize(
    ("edited", "stands"),
    [
        ([("## Agreed", [LONG])], []),
        ([("## Decisions", [f"{LONG}, and more"])], []),
        ([("## Decisions", ["Close them all"])], ["Close them all"]),
    ],
)
def test_it_lasts_through_a_new_heading_or_a_new_end(repo, store, edited, stands):
    type_in(repo, [("## Decisions", [LONG])])
    store.retire("plan", named(store, "Keep"))
    type_in(repo, edited)
    assert standing(store) == stands


def test_it_does_not_pass_to_a_neighbour_that_starts_alike(repo, store):
    type_in(repo, [("## Decisions", [f"{LONG} here", f"{LONG} there"])])
    store.retire("plan", named(store, " here"))
    type_in(repo, [("## Decisions", [f"{LONG} there"])])
    assert standing(store) == [f"{LONG} there"]


def test_a_reworded_non_goal_keeps_its_heading_and_its_lines(repo, store):
    repo.write("db.py", "a = 1\nb = 2\n")
    type_in(repo, [("## Non-goals", ["Rewriting the pool in `db.py:2`"])])
    repo.commit_all()
    store.append("plan", "Replacing the pool", corrects=named(store, "Rewriting"))
    store.append("plan", "Touching the pool", corrects=1)
    assert standing(store) == ["Non-goals: Touching the pool"]
    repo.write("db.py", "a = 1\nb = 3\n")
    assert [(one.place, one.state) for one in store.why("db.py").notes] == [("db.py:2", "changed")]
    store.append("plan", "Never touch the pool", corrects=2)
    assert standing(store) == ["Never touch the pool"]


def test_a_correction_that_names_the_file_cites_its_own_lines(repo, store):
    repo.write("db.py", "a = 1\nb = 2\n")
    type_in(repo, [("## Decisions", ["Pool in `db.py:2`"])])
    repo.commit_all()
    store.append("plan", "Pool in `db.py:1`", corrects=named(store, "Pool"))
    assert [one.place for one in store.why("db.py").notes] == ["db.py:1"]


@pytest.mark.parametrize("fragments", [False, True])
def test_an_entry_does_not_move_the_date_of_text_that_was_committed_later(repo, store, fragments):
    store.init(fragments=fragments)
    repo.write(PATH, "# Plan\n\nUpdated: 2020-05-28\n\n## Decisions\n\n- Vacuum\n")
    for _ in range(3):
        repo.commit_all()
        assert [one.date for one in store.statements("plan", kind="decision")] == ["2020-05-28"]
        assert "Opened: 2020-05-28" in store.resume("plan")
        store.append("plan", "A plain note")


def test_show_doctor_and_the_page_follow_the_link_too(repo, store):
    type_in(repo, [("## Decisions", [LONG])])
    store.append("plan", "Close them", corrects=named(store, "Keep"))
    type_in(repo, [("## Decisions", [f"{LONG}, and more"])])
    name = named(store, "Keep")
    assert f"corrects {name}" in repo.run("show", "plan").stdout
    assert [one for one in store.doctor().findings if one.check == "references"] == []
    store.browse(repo.path.parent / "pages")
    page = (repo.path.parent / "pages/threads/plan.html").read_text()
    assert store.get("plan").entries[0].attributes["corrects"] not in page


@pytest.mark.parametrize(
    ("sections", "text", "stands"),
    [
        ([("## Plan", ["**Do NOT:** Open a branch"])], "Fork it", "Do NOT: Fork it"),
        ([("## Plan", ["**Do NOT:** Open a branch"])], "Never fork it", "Never fork it"),
        ([("## Rules", []), ("### Staging", ["Open a branch"])], "Fork it", "Staging: Fork it"),
        ([("## Rules", []), ("### Staging", ["Never Open"])], "No forks", "Staging: No forks"),
        ([("## Avoid", []), ("### Staging", ["Open it"])], "Forks", "Avoid: Staging: Forks"),
        ([("## Next", []), ("### Staging", ["Open a branch"])], "Fork it", "Staging: Fork it"),
        ([("## Decisions", []), ("### Use Redis", ["Open source"])], "Use Kafka", "Use Kafka"),
    ],
)
def test_a_correction_keeps_what_gave_the_item_its_sense(repo, store, sections, text, stands):
    type_in(repo, sections)
    store.append("plan", text, corrects=named(store, "Open"))
    assert standing(store) == [stands]


def test_the_same_box_under_two_headings_is_two_steps(repo, store):
    boxes = [(f"### {one}", ["[ ] Migrate", f"[ ] Tell {one}"]) for one in ("Staging", "Live")]
    type_in(repo, [("## Next steps", []), *boxes])
    assert all(f"{one}: Migrate" in store.resume("plan") for one in ("Staging", "Live"))
    store.append("plan", "", done=named(store, "Staging: Migrate"))
    assert standing(store) == ["Live: Migrate", "Tell Live", "Tell Staging"]


@pytest.mark.parametrize("as_entry", [False, True])
@pytest.mark.parametrize(
    "settle", [("append", "--done"), ("retire",), ("append", "Wait", "--type=note", "--corrects")]
)
def test_copies_are_settled_together_but_not_one_that_is_typed_later(repo, store, settle, as_entry):
    type_in(repo, [("## Next steps", ["[ ] Migrate"] * 2)])
    if as_entry:
        store.append("plan", "Migrate", type="next")
    repo.run(settle[0], "plan", *settle[1:], store.statements("plan", kind="next")[0].id)
    assert standing(store) == []
    repo.write(PATH, repo.read(PATH).replace("Migrate\n", "Migrate\n- [ ] Migrate\n", 1))
    assert standing(store) == ["Migrate"]


@pytest.mark.parametrize("fragments", [False, True])
@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_an_answer_goes_to_its_own_of_two_questions_that_read_alike(repo, store, order, fragments):
    store.init(fragments=fragments)
    asked = [(f"### {one}", ["Is it backed up?"]) for one in ("Staging", "Live")]
    type_in(repo, [("## Open questions", []), *asked])
    repo.commit_all()
    first, second = (store.get("plan").questions[at].id for at in order)
    store.append("plan", "Yes", answers=first)
    assert [one.id for one in store.get("plan").questions if one.open] == [second]
    store.append("plan", "No", answers=second)
    found = store.statements("plan", kind="question")
    assert {one.id: one.settled_by for one in found} == {first: (1,), second: (2,)}
    assert not any(one.disputed for one in store.statements("plan"))
