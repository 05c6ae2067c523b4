import contextlib
import re

import pytest
from hypothesis import given, strategies as st

from gitthreads.errors import FileError
from gitthreads.ledger import LedgerHit, MalformedLedgerError, RefusedValueError, Retired, Rule
from gitthreads.ledger.file.entries import accepted, accepted_hit
from gitthreads.ledger.file.grammar import parse, scan
from gitthreads.ledger.file.markers import (
    HITS_BEGIN,
    HITS_END,
    RULES_BEGIN,
    RULES_END,
    TEMPLATE,
)

NEW = LedgerHit("race", "é.py", "1234567", "new", 3, "2026-04-01", "Naïve")
OLD = Retired("race", "Lock — always.", ("PRRT_c=", "a--"), "2026-04-02", "No — threads")


def test_reads_entries_with_their_lines(sample):
    document = parse(sample.encode(), "p.md")
    assert document.rules == [Rule("leak", "Close what you open — on error paths too.")]
    assert document.hits[:2] == [
        LedgerHit("leak", "a.py:1", "abc1234", "PRRT_a", 7, "2026-03-02", "Left `f` open"),
        LedgerHit("leak", "b.py", "abc1235", "PRRT_b-", 9, "2026-03-09", None),
    ]
    assert [document.line_of(entry) for entry in document.rules + document.hits] == [6, 12, 13, 14]


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("`race`", "`Race`", 14, "the class"),
        ("`race`", f"`{'r' * 49}`", 14, "the class"),
        ("b.py", "b\t.py", 13, "the site"),
        ("`b.py`", "``", 13, "the site"),
        ("abc1235", "abc123", 13, "the fix"),
        ("abc1235", "a" * 41, 13, "the fix"),
        ("PRRT_b-", "PRRT b", 13, "the thread id"),
        ("#7", "#0", 12, "the PR number"),
        ("#7", "#٧", 12, "the PR number"),
        ("#7", "#1234567890123", 12, "the PR number"),
        ("2026-03-02", "2026-02-29", 12, "the date"),
        ("2026-03-02", "20260302", 12, "the date"),
        ("Left", "<!-- Left", 12, "comment marker"),
        ("Left", "\x1b[2J", 12, "control character"),
        ("Left", "é" * 510, 12, "limit of 1,024"),
        (" — Left", " Left", 12, "not a hit"),
        ("PRRT_c=", "PRRT_a", 14, "repeated from line 12"),
        ("too.", "too. -->", 6, "comment marker"),
        (" Close what you open — on error paths too.", "", 6, "the rule is empty"),
        ("too.\n", "too.\n- `leak` — Again.\n", 7, "already has a rule"),
        (f"{HITS_END}\n", "", 14, "hits:end --> is missing"),
        (f"{HITS_BEGIN}\n", "", 11, "hits:begin --> is missing"),
        (f"{RULES_END}\n", "", 6, "checklist:end --> is missing"),
        (HITS_END, HITS_END.replace(" ", "\xa0"), 15, "U+00A0"),
        (" PR #7", "\xa0PR #7", 12, "U+00A0"),
        ("## Hits", HITS_BEGIN, 11, "repeated from line 9"),
        ("- `race`", "=======\n- `race`", 14, "merge conflict"),
        ("## Hits", "<<<<<<< HEAD\nA\n=======\nB\n>>>>>>> b", 9, "merge conflict"),
        ("## Hits", str(OLD).replace("04-02", "04-31"), 9, "the date"),
        ("## Hits", str(OLD).replace("-->", ""), 9, "not a retired rule"),
    ],
)
def test_damage_is_refused_with_its_line(sample, old, new, line, cause):
    with pytest.raises(MalformedLedgerError) as refusal:
        parse(sample.replace(old, new).encode(), "p.md")
    assert (refusal.value.exit_code, refusal.value.line) == (18, line)
    assert cause in refusal.value.message


@pytest.mark.parametrize(
    "markers",
    [
        (),
        (RULES_END, RULES_BEGIN, HITS_BEGIN, HITS_END),
        (RULES_BEGIN, HITS_BEGIN, RULES_END, HITS_END),
        (HITS_BEGIN, RULES_BEGIN, RULES_END, HITS_END),
    ],
)
def test_an_empty_file_and_crossed_regions_are_refused(markers):
    with pytest.raises(MalformedLedgerError):
        parse("\n".join(markers).encode(), "p.md")


def test_bytes_that_are_not_text_name_their_line(sample):
    with pytest.raises(MalformedLedgerError, match=r"p\.md:13: "):
        parse(sample.encode().replace(b"b.py", b"\xff" + bytes(40)), "p.md")


def test_prose_may_show_a_conflict_or_underline_a_heading(sample):
    prose = "Hits\n=======\n```\n<<<<<<< ours\n>>>>>>> theirs\n```\n>>>>>>>> deep quote"
    assert len(parse(sample.replace("## Hits", prose).encode(), "p.md").hits) == 3


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_any_way_of_saving_reads_the_same_and_is_kept(sample, encoding, newline):
    def saved(text):
        return text.replace("\n- `", " \n\n  - `").rstrip("\n")

    def encoded(text):
        return text.replace("\n", newline).encode(encoding)

    clean, document = parse(sample.encode(), "p.md"), parse(encoded(saved(sample)), "p.md")
    assert (document.hits, document.rules) == (clean.hits, clean.rules)
    expected = saved(sample).replace(HITS_END, f"{NEW}\n{HITS_END}") + f"\n\n## Retired\n\n{OLD}"
    if encoding == "cp1252":  # a guess, and the new lines have a dash that is not ASCII
        with pytest.raises(FileError, match="which is a guess"):
            document.edited(hits=[*clean.hits, NEW], retired=[OLD])
    else:
        assert document.edited(hits=[*clean.hits, NEW], retired=[OLD]) == encoded(expected)


def test_entries_can_be_taken_out_and_put_back(sample):
    data = f"{sample}\n## Retired\n\n{OLD}\n".encode()
    whole = parse(data, "p.md")
    bare = parse(whole.prose(), "p.md")
    assert (bare.hits, bare.rules, bare.retired) == ([], [], [])
    spaced = data.replace(b":begin -->\n", b":begin -->\n\n")
    spaced = re.sub(rb"(?=<!-- adb:\w+:end)", b"\n", spaced)
    assert bare.edited(hits=whole.hits, rules=whole.rules, retired=whole.retired) == spaced


def test_retired_rules_survive_keeping_both_sides_of_a_merge(sample):
    other = OLD._replace(class_name="slow")
    text = f"{sample}\n## Retired\n\n{OLD}\n\n## Retired\n\n{other}\n"
    assert parse(text.encode(), "p.md").retired == [OLD, other]


PIECES = ["`", " — ", " ", "<!--", "-->", "--", ">", "\n", "\r", "\xa0", "**Retired", "PR #1", "é"]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=6).map("".join)
names = st.sampled_from(["a", "b-", "c1", "d"])
ids = st.text("ab-=", min_size=1, max_size=3)
hits = st.lists(
    st.builds(NEW._replace, class_name=names, thread=ids), unique_by=lambda hit: hit.thread
)
rules = st.lists(
    st.builds(Rule, names, st.sampled_from("xy")), unique_by=lambda rule: rule.class_name
)
retired = st.lists(st.builds(OLD._replace, threads=st.lists(ids).map(tuple)), max_size=4)
contents = st.fixed_dictionaries({"hits": hits, "rules": rules, "retired": retired})


@given(texts, texts)
def test_whatever_is_accepted_reads_back(first, second):
    wanted = {"hits": [], "rules": [], "retired": []}
    with contextlib.suppress(RefusedValueError):
        wanted["hits"] = [accepted_hit(NEW._replace(site=first, summary=second))]
    with contextlib.suppress(RefusedValueError):
        wanted["rules"] = [Rule("a", accepted("rule", first))]
        wanted["retired"] = [Retired(*wanted["rules"][0], (), OLD.date, accepted("reason", second))]
    document = parse(parse(TEMPLATE, "p.md").edited(**wanted), "p.md")
    assert {kind: getattr(document, kind) for kind in wanted} == wanted


@given(contents, contents)
def test_an_edit_gives_exactly_the_entries_asked_for(first, second):
    before = parse(parse(TEMPLATE, "p.md").edited(**first), "p.md")
    after = parse(before.edited(**second), "p.md")
    assert {kind: getattr(after, kind) for kind in second} == second
    assert after.prose().startswith(TEMPLATE)


@given(contents, st.integers(0, 2000), st.integers(0, 30), texts.map(str.encode) | st.binary())
def test_damage_never_crashes_or_hides_an_untouched_hit(entries, back, length, noise):
    data = parse(TEMPLATE, "p.md").edited(**entries)
    start = len(data) - back % len(data)
    damaged = data[:start] + noise + data[start + length :]
    document = scan(damaged, "p.md")
    untouched = {hit for hit in entries["hits"] if f"\n{hit}\n".encode() in damaged}
    assert document.problems or untouched <= set(document.hits)
    assert all(problem.line >= 1 for problem in document.problems)
