"""Limits are refused by name, and awkward files within them are read, under caps on CPU and memory.

The caps are far above what the work needs: they catch reading a huge file, or time that grows with
the square of the size. FAULT_FILE_KIB sets the size of the awkward files (8100 is near the limit).
"""

import json
import os

import pytest

from tests.faults.helpers import FILES, IDS, KIB, LEDGER, MIB, contents, dirty, record, run_limited

REFUSAL_CAPS = {"cpu": 5, "as": 400 * MIB}
SIZE = int(os.environ.get("FAULT_FILE_KIB", "192")) * KIB
READING_CAPS = {"cpu": 8 + 8 * SIZE // MIB, "as": 400 * MIB + 200 * SIZE}
MARKDOWN = ".planning/threads/odd.md"
KT = ".aether/data/threads/KT-002.json"


def front_matter(text):
    return f"---\n{text}\n---\n# Odd\n"


def nested(depth):
    return "[" * depth + "]" * depth


def multiplying_aliases():
    levels = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 30)]
    return "\n".join(["a0: &a0 [x]", *levels])


PAST_A_LIMIT = {
    "front matter": (MARKDOWN, front_matter("a: " + "x" * 64 * KIB), "64 KiB"),
    "flow nesting": (MARKDOWN, front_matter(f"a: {nested(64)}"), "64 levels"),
    "deep flow nesting": (MARKDOWN, front_matter(f"a: {nested(30_000)}"), "64 levels"),
    "block nesting": (MARKDOWN, front_matter("a:\n" + "- " * 30_000 + "x"), "64 levels"),
    "aliases": (MARKDOWN, front_matter(multiplying_aliases()), "aliases"),
    "JSON nesting": (KT, f'{{"a": {nested(64)}}}', "64 levels"),
    "deep JSON nesting": (KT, f'{{"a": {nested(MIB)}}}', "64 levels"),
}


def assert_refused(repo, path, thread_id, limit):
    listing = run_limited(repo, REFUSAL_CAPS, "list", "--json", status=4)
    reply = json.loads(listing.stdout)
    assert {thread["id"] for thread in reply["threads"]} == set(IDS.values())
    [problem] = reply["problems"]
    assert problem["path"] == path and limit in problem["message"]
    before = (repo.path / path).stat()
    result = run_limited(repo, REFUSAL_CAPS, "append", thread_id, "text", status=4)
    assert path in result.stderr and limit in result.stderr
    assert (repo.path / path).stat().st_mtime_ns == before.st_mtime_ns


def id_of(path):
    return "odd" if path == MARKDOWN else "KT-002"


@pytest.mark.parametrize("case", PAST_A_LIMIT)
def test_a_file_past_a_limit_is_refused_by_name(repo, case):
    path, text, limit = PAST_A_LIMIT[case]
    repo.write(path, text)
    assert_refused(repo, path, id_of(path), limit)


@pytest.mark.parametrize(("path", "size"), [(MARKDOWN, 8 * MIB + 1), (KT, 1024 * MIB)])
def test_a_thread_past_8_mib_is_not_read(repo, path, size):
    os.truncate(repo.write(path, ""), size)
    assert_refused(repo, path, id_of(path), "8 MiB")


@pytest.mark.parametrize("size", [32 * MIB + 1, 1024 * MIB])
def test_a_ledger_past_32_mib_is_not_read(repo, size):
    os.truncate(repo.write(LEDGER, ""), size)
    for arguments in (["ledger", "classes"], record("T1")):
        result = run_limited(repo, REFUSAL_CAPS, *arguments, status=20)
        assert LEDGER in result.stderr and "32 MiB" in result.stderr
    assert dirty(repo) == {LEDGER}


def test_a_file_at_the_limits_is_read(repo):
    text = front_matter(f"a: {nested(63)}\nb: {'x' * 63 * KIB}")
    repo.write(MARKDOWN, text.ljust(8 * MIB, "x"))
    repo.write(KT, f'{{"a": {nested(63)}}}'.ljust(8 * MIB))
    listing = json.loads(run_limited(repo, REFUSAL_CAPS, "list", "--json").stdout)
    assert {thread["id"] for thread in listing["threads"]} == {*IDS.values(), "odd", "KT-002"}


def test_an_entry_may_be_1_mib_and_no_more(repo, store, format):
    text = "é" * (MIB // 2)
    append = ["append", IDS[format], "-"]
    result = run_limited(repo, REFUSAL_CAPS, *append, stdin=text + "x", status=4)
    assert "1 MiB" in result.stderr
    assert dirty(repo) == set()
    run_limited(repo, REFUSAL_CAPS, *append, stdin=text)
    assert contents(store, format)[-1] == text


def test_a_write_may_not_take_a_thread_past_8_mib(repo, format):
    before = repo.read(FILES[format]).ljust(8 * MIB - 20)
    repo.write(FILES[format], before)
    result = run_limited(repo, REFUSAL_CAPS, "append", IDS[format], "text", status=4)
    assert "8 MiB" in result.stderr and "nothing was written" in result.stderr
    assert repo.read(FILES[format]) == before


def test_a_write_may_not_take_front_matter_past_64_kib(repo):
    arguments = ["append", "alpha", "text", "--tag=" + "x" * 64 * KIB]
    assert "64 KiB" in run_limited(repo, REFUSAL_CAPS, *arguments, status=4).stderr
    assert dirty(repo) == set()


def test_a_write_may_not_take_the_ledger_past_32_mib(repo):
    repo.run(*record("T1"))
    before = repo.read(LEDGER).encode().ljust(32 * MIB - 20, b"x") + b"\n"
    repo.write(LEDGER, before)
    result = run_limited(repo, REFUSAL_CAPS, *record("T2"), status=19)
    assert "32 MiB" in result.stderr
    assert (repo.path / LEDGER).read_bytes() == before


ENTRY = "- **{}** (2026-01-01T00:00:00Z, worker): text NUMBER\n"
# What a file begins with, and the piece that is repeated to fill it.
AWKWARD = {
    "one long line": ("## Context\n", "word "),
    "one line of spaces": ("Created: 1", " "),
    "one line of labels": ("", "Status: open · "),
    "labels": ("", "Owner: worker\n"),
    "sections": ("", "## Part NUMBER\ntext\n"),
    "subheadings": ("## Context\n", "### Part\n"),
    "sessions": ("", "## Session 2026-01-01\ntext\n"),
    "unclosed fences": ("", "```text\n"),
    "unclosed comments": ("## Context\n", "<!--\n"),
    "placeholders": ("## Context\n", "<text>\n\n"),
    "questions": ("## Open Questions\n", "- Why NUMBER?\n"),
    "question sections": ("", "## Open Questions\n- Why?\n"),
    "question headings": ("", "## Open Questions\n### Why?\n"),
    "references": ("", "#NUMBER TD-NUMBER [[aNUMBER]] [[ "),
    "tags": ("Tags: ", "tNUMBER, "),
    "decisions": ("## Sessions\n", ENTRY.format("decision")),
    "KT questions": ('{"entries": [', '{"type": "question", "content": "NUMBER"},'),
    "KT keys": ('{"entries": [{', '"kNUMBER": [["]"]],'),
}
KT_ENDINGS = {"KT questions": '{"content": ""}]}', "KT keys": '"content": ""}]}'}


@pytest.mark.parametrize("shape", AWKWARD)
def test_an_awkward_file_takes_time_in_step_with_its_size(repo, shape):
    start, piece = AWKWARD[shape]
    count = SIZE // len(piece.replace("NUMBER", "999999").encode())
    body = start + "".join(piece.replace("NUMBER", str(n)) for n in range(count))
    path = KT if shape in KT_ENDINGS else MARKDOWN
    repo.write(path, body + KT_ENDINGS[shape] if path == KT else f"# Odd\n\n{body}\n")
    # This reads the file, edits it, reads it back and makes the briefing.
    result = run_limited(repo, READING_CAPS, "resume", id_of(path), "--note=the last word")
    assert "[note] the last word" in result.stdout
