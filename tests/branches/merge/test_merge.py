"""The merge of one file, without git. Threads are edited by the code that the commands use."""

import json
from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import example, given, strategies as st

from gitthreads.branches.merge.by_file_type import TWO_THREADS, merge
from gitthreads.formats.document import Draft
from gitthreads.formats.edit import Edit
from gitthreads.formats.parse import parse, render_new
from gitthreads.ledger import LedgerHit, Retired, Rule
from gitthreads.ledger.file import grammar
from gitthreads.ledger.file.markers import TEMPLATE
from gitthreads.model import CLOSING_FIELDS, Entry, Status, Wait, standing_resolutions
from gitthreads.threads.write.writer import append_edit
from gitthreads.times import format_timestamp

MD, KT = ".planning/threads/a.md", ".aether/data/threads/KT-001.json"
LEDGER = ".ai-dev-baseline/patterns.md"
WAIT = Wait(what="Review", why="Blocks", predicate="test -e x", expected_by="2026-05-01T00:00:00Z")
GSD = b"""---
slug: a
title: Cache keys
status: open
created: 2026-02-01
updated: 2026-02-01  # by hand
tags:
  - old
---

# Thread: Cache keys

## Goal

Find the key.

## Next Steps

- Measure
"""
BY_HAND = b"""# Cache keys

**Status:** Blocked on the vendor \xc2\xb7 **Updated:** 1 Feb 2026

## Sessions
### Session 2026-02-01
Typed by hand.

## Open Questions
1. Which key?
2. Since when?"""
both_formats = pytest.mark.parametrize("path", [MD, KT])


def stamp(minute):
    return format_timestamp(datetime(2026, 3, 1, tzinfo=UTC) + timedelta(minutes=minute))


def new(path, title="Cache keys", **fields):
    draft = Draft(title, timestamp=stamp(0), author="worker", **{"context": "Slow"} | fields)
    return render_new(draft, path, "KT-001")


def path_of(data):
    return KT if b"{" in data[:4] else MD


def read(data):
    return parse(data, path_of(data), "a").thread


def write(data, minute, text, kind="note", author="worker"):
    """One command's edit. On a resolved thread anything but an ack reopens it."""
    document = parse(data, path_of(data), "a")
    thread = document.thread

    def entry(type="note", **links):
        return Entry(
            timestamp=stamp(minute), author=author, type=type, content=text, attributes=links
        )

    if kind == "ack":
        edit = Edit(entry(acks="abc1234 def5678"))
    elif not thread.active:
        standing = " ".join(one.id for one in standing_resolutions(thread.entries))
        fields = dict.fromkeys(CLOSING_FIELDS) if thread.wait else {}
        links = {"reopens": standing} if standing else {}
        edit = Edit(entry(**links), status=Status.IN_PROGRESS, fields=fields)
    elif kind == "close":
        fields = {"closed_at": stamp(minute), "closed_reason": text} if thread.wait else {}
        edit = Edit(entry("resolution"), status=Status.RESOLVED, fields=fields)
    elif kind == "snooze" and thread.wait:
        edit = Edit(entry(), fields={"expected_by": stamp(minute + 10**6)})
    elif kind == "answer" and thread.open_questions:
        edit = append_edit(thread, entry(answers=document.question_id(1)))
    else:
        type = "question" if kind == "question" else "note"
        edit = append_edit(thread, entry(type), [f"t{minute % 5}"] if kind == "tag" else [])
    return document.apply(edit)


def clean(base, ours, theirs, path=None):
    merged = merge(base, ours, theirs, path or path_of(ours))
    assert merged.conflict is None, merged.data.decode(errors="replace")
    return merged.data


def conflict(base, ours, theirs, path=None):
    merged = merge(base, ours, theirs, path or path_of(ours))
    assert merged.conflict
    assert b"<<<<<<< ours" in merged.data and b">>>>>>> theirs" in merged.data
    return merged


def said(data):
    return [entry.content for entry in read(data).entries if entry.content != "Slow"]


@pytest.mark.parametrize("base", [new(MD), new(KT), new(MD, wait=WAIT), GSD, BY_HAND])
@pytest.mark.parametrize("kinds", ["note note", "tag question", "question close", "tag tag"])
@pytest.mark.parametrize("later", [3, 3000])
def test_the_result_is_what_one_writer_would_have_made(base, kinds, later):
    first, second = kinds.split()
    ours, theirs = write(base, 2, "one", first), write(base, later, "two", second)
    assert clean(base, ours, theirs) == write(ours, later, "two", second)


@both_formats
def test_entries_go_in_time_order(path):
    base = new(path)
    ours = write(write(base, 1, "a"), 3000, "c")
    theirs = write(write(base, 1500, "b"), 3001, "d")
    assert said(clean(base, ours, theirs)) == list("abcd")
    assert clean(base, ours, theirs) == clean(base, theirs, ours)


@both_formats
def test_within_one_second_each_side_keeps_its_order(path):
    base = new(path)
    merged = said(clean(base, write(write(base, 0, "z"), 0, "a"), write(base, 0, "B")))
    assert merged == ["B", "z", "a"]


@both_formats
def test_an_append_that_crossed_a_close_is_kept(path):
    base = new(path, wait=WAIT)
    merged = read(clean(base, write(base, 5, "late"), write(base, 1, "done", "close")))
    assert (merged.status, merged.resolution) == ("resolved", "done")
    assert (merged.entries[-1].content, merged.wait.closed_reason) == ("late", "done")


@both_formats
def test_two_closes_then_one_reopen(path):
    base = new(path, wait=WAIT)
    first, second = write(base, 1, "one", "close"), write(base, 2, "two", "close")
    both = clean(base, second, first)
    assert (read(both).resolution, read(both).wait.closed_reason) == ("two", "two")
    # Reopening the later close leaves the earlier one, which its author never saw.
    merged = read(clean(second, both, write(second, 3, "again")))
    assert (merged.resolution, merged.wait.closed_at) in {("one", stamp(1)), ("one", stamp(2))}
    reopened = read(clean(both, write(both, 4, "seen", "ack"), write(both, 3, "again")))
    assert reopened.active and reopened.wait.closed_at is None and not reopened.sections


@both_formats
def test_a_close_that_the_other_side_has_reopened_does_not_count(path):
    base = write(new(path), 1, "start")
    closed = write(base, 2, "done", "close")
    assert read(clean(base, closed, write(closed, 3, "again"))).active


@both_formats
def test_two_snoozes_take_the_later_deadline(path):
    base = new(path, wait=WAIT)
    merged = clean(base, write(base, 9, "b", "snooze"), write(base, 1, "a", "snooze"))
    assert read(merged).wait.expected_by == stamp(9 + 10**6)


def test_a_status_set_by_hand_merges_three_way():
    base = new(MD)
    assert not read(clean(base, base.replace(b"open", b"Done"), write(base, 1, "a"))).active
    remark = clean(base, base.replace(b"open", b"waiting on legal"), write(base, 1, "a", "close"))
    assert read(remark).status_as_written == "resolved; was waiting on legal"
    conflict(base, base.replace(b"open", b"stuck here"), base.replace(b"open", b"stuck there"))


def test_questions_match_on_their_text_and_struck_wins():
    base = write(new(MD), 1, "Why?", "question")
    ours = write(write(base, 2, "Because", "answer"), 3, "When?", "question")
    theirs = write(write(base, 4, "When?", "question"), 5, "Who?", "question")
    assert read(clean(base, ours, theirs)).open_questions == ("When?", "Who?")
    assert read(clean(new(MD), base, ours)).open_questions == ("When?",)


@both_formats
def test_a_redaction_stays(path):
    base = write(write(new(path), 1, "the key is hunter2"), 2, "later")
    merged = clean(base, write(base, 3, "more"), base.replace(b"hunter2", b"[gone]"))
    assert said(merged) == ["the key is [gone]", "later", "more"]


@both_formats
def test_two_edits_of_a_predicate_conflict_and_either_choice_keeps_every_entry(path):
    base = new(path, wait=WAIT)
    ours = write(base.replace(b"-e x", b"-e y"), 1, "a")
    theirs = write(base.replace(b"-e x", b"-e z"), 2, "b")
    before, _, rest = conflict(base, ours, theirs).data.partition(b"<<<<<<< ours\n")
    chosen = before + rest.partition(b"=======\n")[0] + rest.partition(b">>>>>>> theirs\n")[2]
    assert (said(chosen), read(chosen).wait.predicate) == (["a", "b"], "test -e y")


def test_a_predicate_is_never_merged_line_by_line():
    base = b"---\npredicate: |\n  one\n  two\n  three\n  four\n---\n# Wait\n"
    conflict(base, base.replace(b"one", b"1"), base.replace(b"four", b"4"))


def test_prose_merges_as_prose():
    base = new(MD, context="one\n\ntwo\n\nthree")
    ours, theirs = write(base.replace(b"one", b"1"), 1, "a"), write(base, 2, "b")
    assert read(clean(base, ours, theirs.replace(b"three", b"3"))).context == "1\n\ntwo\n\n3"
    assert "Context" in conflict(base, ours, theirs.replace(b"one", b"uno")).conflict


def test_notes_typed_by_hand():
    def typed(text):
        return BY_HAND.replace(b"by hand.\n", b"by hand.\n" + text)

    merged = clean(BY_HAND, typed(b"It grew.\n"), write(BY_HAND, 1, "a"))
    assert said(merged) == ["Typed by hand.\nIt grew.", "a"]
    days = [typed(b"\n### Session 2026-02-0%d\n\nDay %d\n" % (day, day)) for day in (3, 2)]
    assert said(clean(BY_HAND, *days)) == ["Typed by hand.", "Day 2", "Day 3"]
    same_day = clean(BY_HAND, days[0], days[0].replace(b"Day 3", b"Other"))
    assert said(same_day)[1] == "Day 3\n\nOther"
    conflict(BY_HAND, BY_HAND.replace(b"Typed", b"Made"), BY_HAND.replace(b"Typed", b"Put"))


def test_a_renamed_section_merges_with_an_edit_of_it():
    merged = clean(GSD, GSD.replace(b"Next Steps", b"Plan"), GSD + b"- Fix\n")
    assert merged == GSD.replace(b"Next Steps", b"Plan") + b"- Fix\n"


@both_formats
def test_two_threads_under_one_id_are_never_mixed(path):
    ours, theirs = new(path), new(path, "Other", context="Else")
    merged = conflict(b"", ours, theirs)
    assert merged.conflict == TWO_THREADS and ours in merged.data and theirs in merged.data
    assert conflict(theirs, ours, write(theirs, 1, "a")).conflict == TWO_THREADS


@both_formats
def test_a_base_that_does_not_parse_stays_a_conflict(path):
    good = new(path)
    merged = conflict(b"<<<<<<< x\n" + good, write(good, 1, "a"), write(good, 2, "b"))
    assert "common ancestor does not parse" in merged.conflict


def test_a_result_over_the_limit_is_a_conflict():
    base = new(KT)
    assert "8 MiB" in conflict(base, *(write(base, 1, c * (5 << 20)) for c in "ab")).conflict


def test_unknown_keys_and_another_layout_survive():
    base = new(KT)
    values = json.loads(write(base, 1, "é")) | {"extra": {"deep": [1]}}
    ours = json.dumps(values, indent=4).encode()
    merged = clean(base, write(base, 2, "b"), ours)
    assert merged == write(ours, 2, "b")


SAVED_AS = {
    "as is": lambda text: text.encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "cp1252": lambda text: text.encode("cp1252"),
    "no last newline": lambda text: text.rstrip("\n").encode(),
    "mixed": lambda text: text.replace("\n", "\r\n", 3).encode(),
}


@both_formats
@pytest.mark.parametrize("saved_as", SAVED_AS)
def test_encoding_and_line_ends_are_kept(path, saved_as):
    base = SAVED_AS[saved_as](new(path, context="Café").decode())
    accent = "e" if saved_as == "cp1252" else "é"  # only ASCII is written on a guess
    ours, theirs = write(base, 1, f"{accent} one"), write(base, 2, f"{accent} two")
    assert clean(base, ours, theirs) == clean(base, theirs, ours) == write(ours, 2, f"{accent} two")


def test_markers_are_written_in_the_files_encoding():
    files = [new(MD).decode().replace("Slow", text).encode("utf-16") for text in "abc"]
    assert "<<<<<<< ours\nb\n=======\nc\n" in merge(*files, MD).data.decode("utf-16")


def test_other_files_get_gits_own_merge():
    path = ".planning/threads/README.md"
    assert clean(b"a\nb\nc\n", b"A\nb\nc\n", b"a\nb\nC\n", path) == b"A\nb\nC\n"
    conflict(b"\0a", b"\0b", b"\0c", path)


def hit(thread, summary=None):
    return LedgerHit("leak", "app.py", "abc1234", thread, 1, "2026-03-01", summary)


def ledger(hits="", rule=None, retired=(), data=TEMPLATE):
    rules = [Rule("leak", rule)] if rule else []
    return grammar.parse(data, "").edited(hits=list(map(hit, hits)), rules=rules, retired=retired)


def test_hits_are_ours_then_theirs_and_a_removal_stays():
    assert clean(ledger("ab"), ledger("abdc"), ledger("bce"), LEDGER) == ledger("bdce")
    assert clean(b"", ledger("b"), ledger("a"), LEDGER) == ledger("ba")
    reworded = ledger("a").replace(b"2026-03-01", b"2026-03-02")
    assert clean(b"", ledger("a"), reworded, LEDGER) == ledger("a")


def test_rules_and_retirements():
    retired = [Retired("leak", "Close it.", ("a",), "2026-03-02", "Linted")]
    base, gone = ledger("a", "Close it."), ledger("a", retired=retired)
    assert clean(base, ledger("ab", "Close it."), gone, LEDGER) == ledger("ab", retired=retired)
    assert clean(ledger("a"), base, gone, LEDGER) == gone
    assert "rule for leak" in conflict(base, ledger("a", "Shut it."), gone, LEDGER).conflict
    merged = conflict(ledger(), ledger("a", "One."), ledger("b", "Two."), LEDGER)
    assert merged.data.count(b"<<<<<<<") == 1


def test_a_ledgers_prose_and_line_ends_are_kept():
    def saved(data):
        return b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n")

    ours, theirs = b"Top\n" + ledger("a"), ledger("b") + b"\nEnd\n"
    merged = clean(saved(ledger()), saved(ours), saved(theirs), LEDGER)
    assert merged == saved(b"Top\n" + ledger("ab") + b"\nEnd\n")
    conflict(ledger(), ledger("a"), ledger("b").replace(b"PR #1", b"PR one"), LEDGER)


AWKWARD = [
    "## Resolution",
    "---",
    "```",
    "<<<<<<< x",
    "=======",
    "  indented",
    "- a",
    "",
    "é",
    "None",
]
AWKWARD += ["- **note** (2026-01-01T00:00:00Z, x): y", "### Session 2026-01-01", "~~a~~", "\ttab"]
texts = st.one_of(
    st.lists(st.sampled_from(AWKWARD), min_size=1, max_size=4).map("\n".join),
    st.text(st.characters(max_codepoint=0x2100, exclude_characters="\r\0"), max_size=8),
).map(lambda text: text.strip() or "x")
KINDS = ["note", "question", "answer", "tag", "close", "ack", "snooze"]
histories = st.lists(
    st.tuples(st.sampled_from([0, 1, 2000]), texts, st.sampled_from(KINDS)), max_size=5
)
NOTE, CLOSE = (0, "x", "note"), (0, "x", "close")
STARTS = [new(MD), new(KT), new(MD, wait=WAIT), new(KT, wait=WAIT), GSD, BY_HAND, b"Just a line\n"]
starts = st.builds(
    lambda data, saved_as: SAVED_AS[saved_as](data.decode()),
    st.sampled_from(STARTS),
    st.sampled_from(list(SAVED_AS)),
)


def play(data, history, author, minute=0):
    for number, (pause, text, kind) in enumerate(history):
        minute += pause
        data = write(data, minute, text, kind, f"{author}-{number}")
    return data


def written(data):
    return Counter(entry for entry in read(data).entries if not entry.prose)


@given(starts, histories, histories, histories)
def test_any_two_histories_merge(start, shared, left, right):
    base = play(start, shared, "base")
    ours, theirs = play(base, left, "ours", 9000), play(base, right, "theirs", 9000)
    merged = clean(base, ours, theirs)
    thread, mirrored = read(merged), read(clean(base, theirs, ours))
    assert written(merged) == written(ours) | written(theirs)
    assert thread.active == (not standing_resolutions(thread.entries))
    assert (thread.entries, thread.status) == (mirrored.entries, mirrored.status)
    assert (thread.context, thread.sections) == (read(base).context, read(base).sections)
    # Merging either side again, even with the first base, brings nothing new.
    assert written(clean(base, merged, theirs)) == written(merged)
    assert written(clean(start, merged, ours)) == written(merged)


@given(starts, histories, histories, histories)
@example(b"Just a line\n", [], [CLOSE], [NOTE, CLOSE])
@example(b"Just a line\n", [CLOSE], [NOTE, CLOSE], [])
def test_a_pick_brings_only_its_own_entries_and_a_revert_takes_only_those(
    start, skipped, picked, own
):
    parent = play(start, skipped, "skipped")
    commit = play(parent, picked, "picked", 9000)
    ours = play(start, own, "ours")
    news = written(commit) - written(parent)
    assert written(clean(parent, ours, commit)) == written(ours) + news
    later = play(commit, own, "later", 19000)
    assert written(clean(commit, later, parent)) == written(later) - news


edits = st.lists(
    st.tuples(st.integers(0, 40), st.sampled_from([None, *AWKWARD, "{", "x: ["])), max_size=3
)


@given(starts, histories, edits, edits)
def test_any_hand_edit_merges_rightly_or_is_marked(start, history, left, right):
    def edited(data, changes):
        lines = data.split(b"\n")
        for at, line in changes:
            lines[at % len(lines) : at % len(lines) + (line is None)] = [(line or "").encode()]
        return b"\n".join(lines)

    base = play(start, history, "base")
    ours = edited(write(base, 9000, "ours"), left)
    theirs = edited(write(base, 9001, "theirs"), right)
    merged = merge(base, ours, theirs, path := path_of(start))
    if merged.conflict:
        assert b"<<<<<<<" in merged.data.replace(b"\0", b"")
        return
    if ours == theirs:  # the same damage on both sides, which need not parse
        assert merged.data == ours
        return
    before, one, other, result = (
        {entry for entry in parse(data, path, "a").thread.entries if not entry.prose}
        for data in (base, ours, theirs, merged.data)
    )
    assert result == (one & other) | ((one | other) - before)


@both_formats
def test_redacting_a_reopened_resolution_does_not_close_the_thread(path):
    base = write(write(new(path), 1, "hunter2", "close"), 2, "again")
    merged = clean(base, write(base, 3, "more"), base.replace(b"hunter2", b"[gone]"))
    assert read(merged).active and b"hunter2" not in merged


def test_real_files_merge_as_one_writer_would_have_left_them(shared):
    files = [path for path in (shared / "corpus").glob("*/**/*.md") if path.name != "README.md"]
    assert files
    for file in files:
        base = write(file.read_bytes(), 10**6, "start")
        for kinds in (("question", "tag"), ("note", "close")):
            ours = write(base, 10**6 + 1, "one", kinds[0])
            theirs = write(base, 10**6 + 3000, "two", kinds[1])
            assert clean(base, ours, theirs) == write(ours, 10**6 + 3000, "two", kinds[1]), file
        base = file.read_bytes()
        merged = clean(base, write(base, 10**6, "one"), write(base, 10**6 + 1, "two"))
        assert {"one", "two"} <= set(said(merged)), file
