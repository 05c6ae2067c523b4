import difflib
import hashlib
import json

import pytest

from gitthreads import FileError
from gitthreads.formats.encoding import decode
from gitthreads.formats.parse import parse

PATH = ".planning/threads/t.md"
SILVER = """\
# Thread: Slow imports

Status: in_progress
Created: 2026-04-15
Last updated: 2026-04-22

## Context

Imports take a minute, naïvely. See phase:3, TD-042, #118, [[cache-plan]] and SEED-007.

```
## Resolution
Status: resolved
```

## Sessions

### Session 2026-04-15

Typed by hand.

### Session 2026-04-22

- **finding** (2026-04-22T14:03:22Z, agent%2C7, colour deep red): One
  two

## Open Questions

- Is it the index?
- ~~Is it the disk?~~
- None

## Resolution

<how it ended>
"""


def read(text):
    return parse(text if isinstance(text, bytes) else text.encode(), PATH, "t").thread


def removed_lines(before, after):
    diff = difflib.ndiff(before.splitlines(), after.splitlines())
    return [line[2:] for line in diff if line.startswith("- ")]


def test_every_part_of_a_silver_file():
    thread = read(SILVER)
    assert (thread.title, thread.status) == ("Slow imports", "in_progress")
    assert (thread.created, thread.updated) == ("2026-04-15", "2026-04-22")
    assert thread.context.endswith("Status: resolved\n```")
    assert thread.open_questions == ("Is it the index?",)
    assert thread.resolution is None
    assert thread.references == ("phase:3", "TD-042", "#118", "[[cache-plan]]", "SEED-007")
    typed, finding = thread.entries
    assert (typed.timestamp, typed.type, typed.content) == ("2026-04-15", "note", "Typed by hand.")
    parts = ["2026-04-22T14:03:22Z", "agent,7", "finding", "One\ntwo", [["colour", "deep red"]]]
    compact = json.dumps(parts, separators=(",", ":")).encode()
    assert finding.id == hashlib.sha256(compact).hexdigest()[:7]


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("# T\n\n**Status:** Active — more to come  \n", "in_progress"),
        ("# T\n\n**Status**: DONE\n", "resolved"),
        ("# T\n\n- status: Shipped (v2)\n", "resolved"),
        ("# T\n\n> **Status: ✅ Complete**\n", "resolved"),
        ("# T\n\n**Branch:** x · **Status:** in progress · **Date:** 2026-01-02\n", "in_progress"),
        ("# T\n\n## Status: IN PROGRESS\n", "in_progress"),
        ("# T\n\n## Status\n\n- **Closed** — 2026-05-28\n", "resolved"),
        ("---\nStatus: 'superseded'\n---\n# T\n", "resolved"),
        ("# T\n\n---\nstatus: closed\n---\n", "resolved"),
        ("T\n====\n\nStatus: done\n", "resolved"),
        ("# T\n\nStatus: canonical (v1 shipped)\n", "open"),
        ("# T\n\nStatus: done-ish\n", "open"),
        ("---\nstatus: partially-shipped\nresolved: 2026-01-01\n---\n# T\n", "open"),
        ("# T\n\n**Status update 2026-01-01:** shipped\n", "open"),
        ("# T\n\n## Status\n\nThe library is complete.\n", "open"),
        ("# T\n\n## Pass status\n\nDone\n\n## Part one\n\n**Status:** Shipped\n", "open"),
        ("# T\n\n```\nStatus: resolved\n```\n", "open"),
        ("# T\n\n<!--\nStatus: resolved\n-->\nStatus: open\n", "open"),
        ("# T\n\nThe server says:\n\n    Status: closed\n", "open"),
        ("# T\n\n## Status\n\n- Done: the parser\n- Pending: the writer\n", "open"),
        ("# T\n\n## Status\n\n### Done\n\n- the parser\n", "open"),
        ("# T\nStatus\n---\nDone\n", "resolved"),
        ("# T #\n\n**Status:** Completed\n", "resolved"),
        ("T\n===\n\nStatus\n------\n\nDone\n", "resolved"),
        ("T\n===\n", "open"),
        ("# T\n", "open"),
    ],
)
def test_status_in_the_wild_is_read_and_can_be_changed(repo, store, text, status):
    repo.write(PATH, text)
    assert (store.get("t").title, store.get("t").status) == ("T", status)
    if status == "resolved":
        assert store.reopen("t", "again").status == "in_progress"
    store.append("t", "a note")
    assert store.close("t", "over").status == "resolved"
    assert len(removed_lines(text, repo.read(PATH))) <= 1


def test_a_status_typed_as_prose_stays_behind_the_new_one(repo, store):
    repo.write(PATH, "# T\n\n**Status:** Earmarked for later  \nUpdated: 2026-01-02 (by hand)\n")
    today = store.append("t", "x").updated
    store.close("t", "y")
    assert repo.read(PATH).startswith(
        f"# T\n\n**Status:** resolved; was Earmarked for later  \nUpdated: {today} (by hand)\n"
    )


@pytest.mark.parametrize(
    "written",
    [
        "2026-04-15 (a comment)",
        "2026-04-15T09:00:00+02:00",
        "2026/4/15",
        "15 April 2026",
        "Apr 15th, 2026",
        "15.04.2026",
        "04/15/2026",
        "2026年4月15日",
    ],
)
def test_dates_however_they_are_spelled(written):
    assert read(f"# T\n\n**Date:** {written}\n").created == "2026-04-15"


@pytest.mark.parametrize("written", ["soon", "2026-02-30", "04/05/2026", ""])
def test_a_date_that_is_not_certain_is_null(written):
    assert read(f"# T\n\nCreated: {written}\n").created is None


def test_gsd_file_keeps_every_byte_but_status_and_date(repo, store):
    before = (
        '---\n# a comment\ntitle: "The real: title"\nstatus: open  # why\nhash: 0123456\n'
        'updated: "2026-01-02"\ncontent: x\ntags:\n  - one\n---\n\n# Thread: Heading\n\n'
        "## Goal\n\nFind out.\n\n## References\n\n- a\n\n## Next Steps\n\n- Measure\n"
    )
    repo.write(PATH, before)
    thread = store.append("t", "a note", tags=["two"])
    assert (thread.title, thread.context) == ("The real: title", "Find out.")
    assert (thread.next_steps, thread.sections) == ("- Measure", (("References", "- a"),))
    expected = before.replace("open  #", "in_progress  #").replace("2026-01-02", thread.updated)
    assert repo.read(PATH).startswith(expected.replace("one\n", "one\n  - two\n") + "\n## Sessions")


@pytest.mark.parametrize(
    "written",
    ["tags:", "tags: []", "tags: [a,]", "tags: a", "tags: [\n  a\n]", "tags:\n- a", "x: y"],
)
def test_a_tag_is_added_to_any_spelling_of_the_list(repo, store, written):
    repo.write(PATH, f"---\n{written}\nlast: 1\n---\n# T\n")
    before = store.get("t").tags
    assert store.append("t", "x", tags=["new"]).tags == (*before, "new")


SAVED_AS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "cp1252": lambda text: text.encode("cp1252"),
    "no last newline": lambda text: text.rstrip("\n").encode(),
}


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_a_file_reads_the_same_and_stays_as_it_was_saved(repo, store, monkeypatch, save):
    from gitthreads import times

    moment = times.now()
    monkeypatch.setattr(times, "now", lambda: moment)
    text = "---\ntags: [a]\n---\n" + SILVER
    results = []
    for data in (text.encode(), save(text)):
        path = repo.write(PATH, data)
        assert store.get("t") == read(text)
        word = "cafe" if save is SAVED_AS["cp1252"] else "café"  # only ASCII is written on a guess
        store.append("t", f"{word}\nsecond line", type="question", tags=["b"])
        store.close("t", "over")
        results.append(path.read_bytes())
    assert results[1] == save(results[0].decode())


def test_an_unclosed_fence_swallows_no_entry(repo, store):
    repo.write(PATH, "# T\n\n## Context\n\n```\nnever closed\n")
    store.append("t", "one\n```\ntwo")
    assert store.close("t", "```\ncode\n```").entry_count == 2


def test_text_typed_after_an_entry_is_a_note_of_its_own():
    thread = read(SILVER.replace("  two\n", "  two\n\nAn afterthought.\n"))
    assert [entry.content for entry in thread.entries][1:] == ["One\ntwo", "An afterthought."]


def test_an_answer_strikes_a_typed_question_of_several_lines(repo, store):
    repo.write(PATH, "# T\n\n## Open questions / risks\n\n1. First\n   part?\n2. Second?\n")
    thread = store.append("t", "yes", answers=store.get("t").questions[0].id)
    assert thread.open_questions == ("Second?",)
    assert "1. ~~First\n   part?~~\n" in repo.read(PATH)
    assert thread.entries[0].attributes == {
        "answers": hashlib.sha256(b"First part?").hexdigest()[:7]
    }


def test_numbered_subheadings_are_questions_and_their_bullets_are_not(repo, store):
    repo.write(PATH, "# T\n\n## Specific open questions\n\n### 1. Which shape\n\n- A\n- B\n")
    assert store.append("t", "And?", type="question").open_questions == ("Which shape", "And?")
    assert store.append("t", "A", answers=store.get("t").questions[0].id).open_questions == (
        "And?",
    )


def test_a_question_asked_again_is_tied_to_its_own_entry(store):
    store.open("t")
    for _ in range(2):
        asked = store.append("t", "Why?", type="question").entries[-1]
        answered = store.append("t", "Because", answers=asked.number)
        assert answered.entries[-1].attributes["answers"] == asked.id
    assert answered.open_questions == ()


def test_an_unquoted_colon_gives_plain_values_but_never_a_predicate():
    thread = read("---\ntitle: Fix: the thing\ntags: [a]\npredicate: test -f x\n---\n")
    assert (thread.title, thread.tags, thread.wait.predicate) == ("Fix: the thing", ("a",), None)
    assert "not valid YAML" in thread.wait.problem


@pytest.mark.parametrize("written", ["[ -f x ]", "! test -f x", "{ a: b }"])
def test_a_predicate_that_yaml_would_change_is_not_given_out(written):
    wait = read(f"---\npredicate: {written}\n---\n").wait
    assert wait.predicate is None
    assert "quotes" in wait.problem


def test_horizontal_rules_are_not_front_matter():
    assert read("---\n\n# T\n\nSome: words\n\n---\n").title == "T"


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("# T\n\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> x\n", 3, "merge conflict"),
        ("---\n<<<<<<< HEAD\na: 1\n=======\na: 2\n>>>>>>> x\n---\n", 2, "merge conflict"),
        ("---\na: 1\ntags: [a, b\n---\n", 3, "not valid YAML"),
        ("---\na: 日本語日本語\nb: [\x1b\nc: 1\nd: 1\n---\n", 3, "not valid YAML"),
        ("---\na: 1\n# T\n", 1, "never closed"),
        ("---\npredicate: a\npredicate: b\n---\n", 3, "twice"),
        (f"---\n{BOMB}---\n", 16, "aliases multiply past the limit"),
        (f"---\na: {'[' * 5000}\n---\n", 2, "limit of 64 levels"),
        (f"---\na: {'x' * 70_000}\n---\n", 1, "limit of 64 KiB"),
        (b"\x89PNG\x00\x00\xff", 1, "not valid UTF-8"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_damage_is_named_with_its_line(text, line, cause):
    with pytest.raises(FileError, match=cause) as caught:
        read(text)
    assert (caught.value.path, caught.value.line) == (PATH, line)
    assert caught.value.hint


def test_a_character_cut_short_is_named_with_its_line():
    source = decode("# 日本語\n\n".encode() + b"\xe6\x97", PATH)
    assert (source.text, source.doubt.line) == ("# 日本語\n\n\ufffd", 3)


@pytest.mark.parametrize(
    "title", ["Fix #118 soon", "[WIP]", "[WIP] cache", "`foo` crashes", '"Quoted" start', "a: b"]
)
def test_a_title_that_lacks_its_quotes(repo, store, title):
    repo.write(PATH, f"---\ntitle: {title}\nstatus: open\n---\n")
    assert store.close("t", "over").title == title


def test_underlined_headings_bare_questions_and_an_indented_fence():
    thread = read(
        "T\n===\n\nContext\n-------\n\n ```sh\n# a comment\n ```\n\nOpen Questions\n---\n\n"
        "Is it DNS?\n\n<!--\n- hidden?\n-->\n\n## Resolved open questions\n\n- Old?\n\n"
        "## Next Steps\n\n- *(what to do first)*\n"
    )
    assert (thread.context, thread.next_steps) == ("```sh\n# a comment\n ```", "")
    assert thread.open_questions == ("Is it DNS?",)


def test_any_number_of_placeholders():
    assert read("## Context\n" + "<a>\n\n" * 5000 + "real").context == "real"


@pytest.mark.parametrize("character", ["\x85", "\u2028", "\u2029"])
def test_what_ends_a_line_only_in_yaml_1_1_is_text(character):
    text = f"---\nwhy: a{character}b\npredicate: test -e é\n---\n"
    wait = parse(text.encode(), PATH, "t").thread.wait
    assert (wait.why, wait.predicate, wait.problem) == (f"a{character}b", "test -e é", None)


@pytest.mark.parametrize("text", [SILVER, "No title\n", "# See TD-1\n", "# See TD-2\n"])
def test_a_moved_document_is_what_a_second_parse_gives(text):
    moved = parse(text.encode(), "old/TD-1.md", "TD-1").moved_to("new/TD-2.md", "TD-2")
    parsed = parse(text.encode(), "new/TD-2.md", "TD-2")
    assert (moved.summary, moved.thread) == (parsed.summary, parsed.thread)
