import json
import os
import pty
import re
import subprocess
import unicodedata

import pytest
from hypothesis import given, strategies as st

from gitthreads import Hit, Hits, Store, UsageError
from gitthreads.index.words import Query

MARKDOWN, KT = ".planning/threads", ".aether/data/threads"


@pytest.fixture
def store(repo):
    return Store.discover(repo.path, notify=lambda _: None)


def write(repo, name, text, title="Sample", header="Status: open\nCreated: 2026-03-01"):
    repo.write(f"{MARKDOWN}/{name}.md", f"# {title}\n\n{header}\n\n## Context\n\n{text}\n")


def ids(hits):
    return [hit.id for hit in hits]


def marked(hit):
    return [hit.snippet[start:end] for start, end in hit.matches]


# A text, queries that find it with what they mark, and queries that must not.
SCRIPTS = [
    ("我们的数据库连接池太小", {"池": "池", "连接": "连接", "数据库": "数据库"}, ["接连", "库池"]),
    ("先读数，据说很慢", {"读数": "读数"}, ["数据"]),
    ("换行的数\n据库", {"数据": "数 据"}, []),
    ("用Redis做缓存v2版", {"redis": "Redis", "缓存": "缓存", "Redis做": "Redis做"}, ["用做"]),
    (
        "데이터베이스를 고쳤다",
        {"베이": "베이", "를": "를", "데이터베이스": "데이터베이스"},
        ["고치"],
    ),
    ("사회 의견", {"의견": "의견", '"사회 의견"': "사회 의견"}, ["회의", "으"]),
    ("キャッシュが壊れたガイド", {"キャッシュ": "キャッシュ", "ｶﾞｲﾄﾞ": "ガイド"}, ["カイト"]),
    ("ฐานข้อมูลช้ามาก", {"ข้อมูล": "ข้อมูล"}, ["มูลข้อ"]),
    ("डेटाबेस धीमा है", {"धीमा": "धीमा"}, ["धाम", "मा"]),
    ("Le café est fermé", {"cafe": "café", "CAFÉ": "café", "ferme": "fermé"}, ["afe"]),
    ("plain resume", {"résumé": "resume"}, []),
    ("Große Straße in Łódź", {"STRASSE": "Straße", "lodz": "Łódź"}, []),
    ("Tiếng Việt đúng", {"viet": "Việt", "dung": "đúng"}, []),
    ("Ο λόγος, Ёлка, İstanbul", {"ΛΟΓΟΣ": "λόγος", "елка": "Ёлка", "istanbul": "İstanbul"}, []),
    ("كَتَبَ שָׁלוֹם", {"كتب": "كَتَب", "שלום": "שָׁלוֹם"}, []),
    ("the ﬁle ＡＰＩ time\xadout", {"file": "ﬁle", "api": "ＡＰＩ", "timeout": "time\xadout"}, []),
    ("shipped🚀today", {"🚀": "🚀", "today": "today"}, ["🔥"]),
    ("set max_retries in a/b.py", {"max_retries": "max_retries", "b.py": "b.py"}, ["retries_max"]),
    ("one timeout, two retries", {"timeouts": "timeout", "retry": "retries"}, ["ti", '"time"']),
    ("see #1180 at 3fa9c21e", {"#1180": "1180", "3fa9c21": "3fa9c21e"}, ["118"]),
    ("this AND that, NOT near", {"AND": "AND", "NOT": "NOT", "NEAR(": "near"}, ["this OR zebra"]),
    ("a connection\npool", {'"connection pool"': "connection pool"}, ['"pool connection"']),
]


@pytest.mark.parametrize("form", ["NFC", "NFD"])
@pytest.mark.parametrize(("text", "found", "missed"), SCRIPTS, ids=range(len(SCRIPTS)))
def test_words_in_any_script(repo, store, text, found, missed, form):
    write(repo, "one", unicodedata.normalize(form, text))
    write(repo, "other", "unrelated")
    for query, shown in found.items():
        for spelling in ("NFC", "NFD"):
            [hit] = store.search(unicodedata.normalize(spelling, query))
            assert (hit.id, marked(hit)) == ("one", [unicodedata.normalize("NFC", shown)])
    assert [query for query in missed if store.search(query)] == []


def test_every_part_of_a_markdown_thread(repo, store):
    repo.write(
        f"{MARKDOWN}/xid.md",
        "---\ntags: [xtag]\nsummary: xsummary\nwhat: xwhat\nwhy: xwhy\npredicate: test -e xfile\n"
        "---\n# Thread: xtitle\n\nStatus: resolved\nCreated: 2026-03-01\n\nxpreamble\n\n"
        "## Context\n\nxcontext\n\n## Design xheading\n\nxsection\n\n```\nxcode\n```\n\n"
        "## Sessions\n\n### Session 2026-03-02 — xsession\n\nxprose\n\n"
        "- **finding** (2026-03-02T10:00:00Z, worker): xentry\n\n"
        "## Open Questions\n\n- xopen?\n- ~~xstruck?~~\n\n## Next Steps\n\nxnext\n\n"
        "## Resolution\n\nxresolution\n",
    )
    words = re.findall(r"\bx\w+", repo.read(f"{MARKDOWN}/xid.md"))
    assert len(words) == 18
    assert [word for word in words if [marked(h) for h in store.search(word)] != [[word]]] == []
    assert ids(store.search("xid " + " ".join(words))) == ["xid"]
    assert [store.search(word)[0].entry for word in ("xprose", "xentry", "xnext")] == [1, 2, None]
    template = ("context", "session", "status", "resolution", "questions", "thread", "created")
    assert [word for word in template if store.search(word)] == []


def test_every_part_of_a_kt_thread(repo, store):
    entries = [{"content": "xcontext"}, {"content": "escaped 连接\nxsecond"}]
    values = {"title": "xtitle", "tags": ["xtag"], "notes": [{"a": "xextra"}], "entries": entries}
    repo.write(f"{KT}/KT-007.json", json.dumps(values))
    for word in ("xtitle", "xtag", "xextra", "xcontext", "xsecond", "连接", "kt-007"):
        assert ids(store.search(word)) == ["KT-007"]
    assert not store.search("content")
    assert not store.search('"xcontext escaped"')  # a phrase stays within one entry


def test_ranking(repo, store):
    filler = "and some other words " * 5
    write(repo, "longer-word", f"lockfile {filler}")
    write(repo, "once-old", f"lock {filler}")
    write(repo, "once-new", f"lock {filler}", header="Status: open\nCreated: 2026-05-01")
    write(repo, "often", f"lock lock lock {filler}")
    write(repo, "titled", filler, title="Lock")
    for number in range(8):
        write(repo, f"unrelated-{number}", filler)
    assert ids(store.search("lock")) == ["titled", "often", "once-new", "once-old", "longer-word"]
    assert not store.search("lock zebra")


def test_a_rare_plural_ranks_below_the_word_as_typed(repo, store):
    for name, text in {"plural": "retries", "a": "retry", "b": "retry", "c": "retry"}.items():
        write(repo, name, text)
    assert ids(store.search("retry")) == ["a", "b", "c", "plural"]


def test_the_snippet_is_where_the_words_meet(store):
    store.open("Long", context="Only redis here.", id="long")
    store.append("long", f"redis {'paddéd ' * 80}the Redis eviction policy {'after ' * 80}")
    [hit] = store.search("eviction redis")
    assert (hit.entry, marked(hit)) == (1, ["Redis", "eviction"])
    assert re.fullmatch(r"…(paddéd )+the Redis eviction policy( after)+…", hit.snippet)
    assert len(hit.snippet) <= 142


def test_filters_and_the_limit(repo, store):
    store.open("Tagged", context="topic phase:3", tags=["API", "db"], id="tagged")
    store.open("Done", context="topic", tags=["api"], format="kt")
    store.close("KT-001", "Finished")
    write(repo, "old", "topic", header="Status: open\nCreated: 2001-01-01")
    repo.write(
        f"{MARKDOWN}/waiting.md",
        "---\nwhat: topic\npredicate: 'false'\nowner: agent-7\n---\n# W\n\nStatus: in_progress\n",
    )
    for flags, expected in {
        "": "KT-001 old tagged waiting",
        "--open": "old tagged waiting",
        "--resolved": "KT-001",
        "--status in_progress": "waiting",
        "--tag api": "KT-001 tagged",
        "--tag api --tag db": "tagged",
        "--ref phase:3": "tagged",
        "--owner agent-7": "waiting",
        "--stale 400": "old waiting",
    }.items():
        result = repo.json("search", "topic", *flags.split())
        assert sorted(hit["id"] for hit in result["hits"]) == expected.split()
        assert result["hidden"] == 4 - len(result["hits"])
    hits = store.search("topic", "active", limit=1)
    assert isinstance(hits, Hits)
    assert isinstance(hits[0], Hit)
    assert (len(hits), hits.omitted, hits.hidden) == (1, 2, 1)
    assert ids(store.search("topic", owner="agent-7", limit=1)) == ["waiting"]
    for wrong in ({"limit": -1}, {"status": "odd"}, {"stale": -1}):
        with pytest.raises(UsageError):
            store.search("topic", **wrong)
    assert "which hid 4" in repo.run("search", "topic", "--tag", "none", status=1).stderr


def test_the_command(repo):
    assert repo.run("search", "topic", status=1).stderr == "No thread matches 'topic'.\n"
    for number in range(22):
        write(repo, f"t{number:02}", "A topic \x1b[31m --force", title="Sample\x07")
    lines = repo.run("search", "topic").stdout.splitlines()
    assert lines[:2] == ["t00: Sample\\x07 (open, 2026-03-01)", "  A topic \\x1b[31m --force"]
    assert lines[40:] == ["2 more hits not shown; `--limit 0` shows all."]
    assert repo.run("search", "--limit", "0", "--", "--force").stdout.count("\n") == 44
    result = repo.json("search", "topic", "--limit", "3", "sample")
    assert (len(result["hits"]), result["omitted"], result["problems"]) == (3, 19, [])
    assert repo.json("search", "zebra", status=1)["hits"] == []
    assert "no letter or digit" in repo.run("search", '"*', status=1).stderr
    assert "not valid UTF-8" in repo.run("search", os.fsdecode(b"topic\xff"), status=2).stderr
    ascii_locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert "连接" in repo.run("search", "topic", "连接", status=1, env=ascii_locale).stderr
    repo.run("search", status=2)
    assert repo.git("status", "--porcelain") == "?? .planning/"


def test_unreadable_files_are_named(repo):
    write(repo, "good", "topic")
    repo.write(f"{KT}/KT-001.json", '{"title": "topic",\n')
    result = repo.run("search", "topic", status=4)
    assert result.stdout.startswith("good: ")
    assert f"error: {KT}/KT-001.json:" in result.stderr
    [problem] = repo.json("search", "zebra", status=4)["problems"]
    assert problem["path"] == f"{KT}/KT-001.json"
    with pytest.warns(UserWarning, match="KT-001.json"):
        assert ids(Store.discover(repo.path).search("topic")) == ["good"]


def test_an_unreadable_folder_is_named(repo, store, tmp_path):
    (repo.path / ".planning").mkdir()
    (repo.path / MARKDOWN).symlink_to(tmp_path)
    assert [problem.path for problem in store.search("topic").problems] == [MARKDOWN]


def test_on_a_terminal(repo):
    write(repo, "one", f"[bold]{'连接 word ' * 9}needle \x1b]0;x\x07 {'word ' * 30}", "T" * 200)
    ours, theirs = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "COLUMNS": "80"}
    subprocess.run(
        ["gitthreads", "search", "needle"],
        cwd=repo.path,
        stdout=theirs,
        env=environment,
        check=True,
    )
    output = os.read(ours, 65536).decode()
    os.close(ours)
    os.close(theirs)
    assert "\x1b[1;31mneedle\x1b[0m" in output
    plain = re.sub(r"\x1b\[[\d;]*m", "", output)
    assert "\x1b" not in plain
    assert max(len(line) + 2 * line.count("连接") for line in plain.splitlines()) == 80


SYNTAX = st.sampled_from(
    [*"\"'*^:(){}+-,;\\%\0 \n·\x1f\ud800", "AND", "NEAR", "title:", "数", "가"]
)
TEXT = st.lists(SYNTAX | st.text(max_size=4), max_size=12).map("".join)


def test_any_query_is_safe(repo, store):
    write(repo, "one", "title AND 数 가 near")
    store.search("title")
    index = repo.path / ".git/gitthreads/cache/index.sqlite"
    with index.open("rb") as first:

        @given(TEXT)
        def check(query):
            assert ids(store.search(query)) in ([], ["one"])

        check()
        assert not store.search(" ".join(f"word{number}" for number in range(3000)))
        assert not store.search("数" * 3000 + " " + "a" * 100_000)
        assert os.path.samestat(os.fstat(first.fileno()), index.stat())  # never taken for damage


def test_any_text_finds_itself(repo, store):
    @given(TEXT.filter(lambda text: "\ud800" not in text))
    def check(text):
        repo.write(f"{KT}/KT-001.json", json.dumps({"entries": [{"content": text}]}))
        hits = store.search(text)
        assert ids(hits) == (["KT-001"] if Query(text) else [])
        assert all(hit.snippet.replace("\t", "").count("\n") == 0 for hit in hits)

    check()


def test_real_threads_are_found_by_their_words(repo, store, shared):
    for number, file in enumerate(sorted((shared / "corpus").glob("*/**/*.md"))):
        repo.write(f"{MARKDOWN}/real-{number}.md", file.read_bytes())
    threads = store.list("all")
    assert len(threads) > 20
    for thread in threads:
        text = re.sub(r"(?s)<!--.*?-->", "", repo.read(thread.path))
        prose = [line for line in text.splitlines() if len(line) > 120 and line[0].isalpha()]
        for line in [thread.title, *prose[-1:]]:
            assert thread.id in ids(store.search(" ".join(line.split()[-6:]), limit=0)), line
