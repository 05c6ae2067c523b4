"""Answering a question by its id, or by its place among the open ones."""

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


def test_a_number_keeps_its_meaning_and_warns_once_shifted(store, asked, notices):
    store.append(asked.id, "Yes", answers=1)
    assert not notices
    assert store.append(asked.id, "Yes", answers=2).open_questions == ("B?",)
    assert "shifted" in notices[0] and '"C?"' in notices[0]


def test_a_question_asked_twice_has_two_ids(store, asked):
    again = store.append(asked.id, "A?", type="question").questions[-1]
    thread = store.append(asked.id, "Yes", answers=again.id)
    assert [question.id for question in thread.questions if not question.open] == [again.id]
    assert thread.open_questions == ("A?", "B?", "C?")
