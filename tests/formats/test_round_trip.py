import itertools

import pytest
import yaml
from hypothesis import example, given, settings, strategies as st

from gitthreads import GitthreadsError
from gitthreads.formats.document import Draft
from gitthreads.formats.parse import parse, render_new
from gitthreads.model import Wait
from tests.support.texts import HOSTILE_LINES, any_name, any_text

serial = itertools.count(1)


@pytest.mark.parametrize("format", ["silver", "kt"])
@settings(max_examples=settings().max_examples // 2)
@given(title=any_name, context=any_text, text=any_text, tag=any_name, author=any_name)
@example(title="t", context="Cause\n===", text="Fixed\n---\nmore", tag="a", author="a")
def test_any_text_survives_a_whole_life(store, format, title, context, text, tag, author):
    who = {"author": author, "commit": False}
    name = f"KT-{next(serial):03}" if format == "kt" else f"t{next(serial)}"
    store.open(title, context=context, tags=[tag], id=name, **who)
    store.append(name, text, type="question", tags=[text], **who)
    assert store.get(name).open_questions == (text.strip().split("\n")[0].strip(),)
    store.append(name, text, answers=store.get(name).entry_count, **who)
    assert store.close(name, text, **who).resolution == text.strip()
    store.reopen(name, text, **who)

    thread = store.get(name)
    assert (thread.title, thread.context) == (title.strip(), context.strip())
    assert thread.tags == tuple(dict.fromkeys([tag.strip(), text.strip()]))
    written = thread.entries[format == "kt" :]
    assert [(e.author, e.content) for e in written] == [(author.strip(), text.strip())] * 4
    assert (thread.active, thread.open_questions, thread.sections) == (True, (), ())
    assert len({entry.id for entry in thread.entries}) == thread.entry_count


@pytest.mark.parametrize("path", ["t.md", "KT-001.json"])
@given(predicate=st.one_of(any_text, st.just("echo 'a: #b' \"$(x)\" " * 280)), why=any_text)
def test_a_wait_comes_back_exactly(path, predicate, why):
    wait = Wait(id="t", what="w", why=why, predicate=predicate, expected_by="2h")
    draft = Draft("w", timestamp="2026-01-01T00:00:00Z", author="a", wait=wait)
    assert parse(render_new(draft, path, "t"), path, "t").thread.wait == wait


@pytest.mark.parametrize("tag", [line.strip() for line in HOSTILE_LINES if line.strip()])
def test_a_yaml_1_1_reader_sees_the_same_text(tag):
    data = render_new(Draft("t", timestamp="2026-01-01", author="a", tags=[tag]), "t.md", "t")
    assert yaml.safe_load(data.decode().split("\n")[1]) == {"tags": [tag]}


@given(
    name=st.one_of(
        st.text(max_size=20),
        st.lists(st.sampled_from(["..", ".", "", "a", ".git", "~", "\\", "README"])).map("/".join),
    ),
    format=st.sampled_from(["silver", "kt", None]),
    as_title=st.booleans(),
)
def test_no_id_leaves_the_threads_folders(repo, store, name, format, as_title):
    try:
        thread = store.open(name if as_title else "t", id=None if as_title else name, format=format)
    except GitthreadsError:
        pass
    else:
        assert store.get(thread.id).path == thread.path
    changed = repo.git("status", "--porcelain", "-z", "-uall").split("\0")[:-1]
    assert all(
        line[3:].startswith((".planning/threads/", ".aether/data/threads/")) for line in changed
    )
    assert [path.name for path in repo.path.parent.iterdir()] == ["repo"]
