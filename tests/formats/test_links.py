"""Links between entries, after the entries' text has changed."""

from dataclasses import replace

import pytest

from gitthreads.formats.links import anchors_for, linked
from gitthreads.model import Entry


def said(content, **attributes):
    return Entry(
        timestamp="2026-01-02T03:04:05Z",
        author="ann",
        type="decision",
        content=content,
        attributes=attributes,
    )


def correction(target, entries):
    link = said("No", corrects=target.id)
    return replace(link, anchors=anchors_for(link.attributes, entries))


@pytest.mark.parametrize("changed", ["Use **b**", "[redacted]"])
def test_a_link_finds_its_entry_among_those_of_one_second(changed):
    before = [said("Use a"), said("Use __b__"), said("Use c")]
    after = linked([before[0], said(changed), before[2], correction(before[1], before)])
    assert after[-1].targets("corrects") == [after[1].id]


def test_a_link_to_a_removed_entry_does_not_move_to_its_neighbour():
    before = [said("Use a"), said("Use b"), said("Use c")]
    after = linked([before[0], before[2], correction(before[1], before)])
    assert after[-1].targets("corrects") == [before[1].id]


def test_a_rewritten_entry_answers_to_the_ids_that_it_keeps():
    old = said("The key is hunter2")
    after = linked([said("[redacted]", was=old.id), said("No", corrects=old.id)])
    assert after[1].targets("corrects") == [after[0].id]


@pytest.mark.parametrize(
    ("written", "formatted"),
    [
        ("Drop __init__.py and **this**", "Drop **init**.py and **this**"),
        ("It is *slow*: 2 * 3", "It is _slow_: 2 \\* 3"),
        ("One \nTwo\nThree  \nFour", "One\nTwo\nThree\nFour"),
        ("Steps:\n* a\n* b", "Steps:\n\n- a\n- b"),
    ],
)
def test_a_link_with_no_anchor_survives_a_formatter(written, formatted):
    after = linked([said("Other"), said(formatted), said("No", corrects=said(written).id)])
    assert after[2].targets("corrects") == [after[1].id]
