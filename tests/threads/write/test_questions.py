"""Answering a question by its id, or by its entry's number."""

import re

import pytest

from gitthreads import ThreadError


@pytest.fixture(params=["silver", "kt"])
def asked(request, store):
    thread = store.open("One", format=request.param)
    for text in ("A?", "B?", "C?"):
        thread = store.append(thread.id, text, type="question")
    return thread


def test_ids_are_offered_and_never_shift(repo, store, asked):
    (last,) = re.findall(
        r"--answers (\w+)", repo.run("append", asked.id, "D?", "--type=question").stdout
    )
    first, second, third = (question.id for question in asked.questions)
    for name, text in ((first, "A?"), (second, "B?")):
        result = repo.run("append", asked.id, "Yes", "--answers", name)
        assert f'answered {name} "{text}"' in result.stdout and not result.stderr
    for command in ("resume", "show"):
        text = repo.run(command, asked.id).stdout
        for name, question in ((third, "C?"), (last, "D?")):
            assert any(name in line and question in line for line in text.splitlines())
        assert "1. C?" not in text
    with pytest.raises(ThreadError, match="already answered"):
        store.append(asked.id, "Again", answers=first)


def test_a_number_is_an_entry_whatever_was_answered_before(store, asked):
    first, second, _ = (entry.number for entry in asked.entries[-3:])
    answer = store.append(asked.id, "Yes", answers=first).entries[-1]
    assert store.append(asked.id, "Yes", answers=second).open_questions == ("C?",)
    with pytest.raises(ThreadError, match="already answered"):
        store.append(asked.id, "Again", answers=first)
    with pytest.raises(ThreadError, match=f"asks no question in entry {answer.number}"):
        store.append(asked.id, "Yes", answers=answer.number)


def test_a_question_asked_twice_has_two_ids(store, asked):
    again = store.append(asked.id, "A?", type="question").questions[-1]
    thread = store.append(asked.id, "Yes", answers=again.id)
    assert [question.id for question in thread.questions if not question.open] == [again.id]
    assert thread.open_questions == ("A?", "B?", "C?")
