import json
import os
import pty
import subprocess

import pytest
from hypothesis import given

from gitthreads import Answer, Answers, UsageError
from tests.recall import stories
from tests.recall.test_search import SCRIPTS, TEXT, ids, write

SECRET = "ghp_" + "Zq7" * 12


def quoted(hit):
    return [(quote.kind, quote.text) for quote in (*hit.entries, *hit.standing)]


def test_questions_in_other_words_find_their_thread(store):
    stories.tell(store)
    for thread_id, questions in stories.ABOUT.items():
        assert {store.recall(question)[0].id for question in questions} == {thread_id}


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("the retries were exhausted", "why does retrying stop?"),
        ("calls refreshToken twice", "refresh"),
        ("the token was stale", "refreshToken"),
        ("bump hash_version", "hashVersion"),
        ("an HTTPServerError came back", "server"),
        ("see src/billing/invoice.py", "invoices"),
        ("соединения с базой закрываются", "почему соединение пропало"),
        ("работа с базой", "база"),
        ("очистка кеша", "кеш"),
        ("помилки в черзі", "помилка"),
        ("το σφάλμα της βάσης", "βάση"),
        ("החיבורים למסד נסגרים", "חיבור"),
        ("ניקוי המטמון", "מטמונים"),
        ("მონაცემების ბაზაში", "ბაზა"),
        ("სერვერები ნელია", "სერვერის"),
        ("সার্ভারের সমস্যা", "সার্ভার"),
        ("Verbindungen brechen ab", "warum ist die Verbindung weg"),
        ("eine Verbindung bricht ab", "warum sind die Verbindungen weg"),
        ("las conexiones se cierran", "por qué falla la conexión"),
        ("nous migrons lundi", "faut-il migrer avec le reste"),
        ("tietokannassa on virhe", "miksi se on poissa tietokannasta"),
        ("came with v2.14.3", "2.14.3"),
        ("came with 2.14.3", "V2.14"),
        ("我们的数据库连接池太小", "为什么连接池不够用"),
        ("キャッシュが壊れた", "キャッシュを消したい"),
        ("데이터베이스를 고쳤다", "데이터베이스가 느리다"),
    ],
)
def test_forms_of_a_word(repo, store, text, question):
    write(repo, "one", text)
    write(repo, "other", "unrelated")
    assert [(hit.id, hit.snippet) for hit in store.recall(question)] == [("one", text)]


def test_versions_and_languages_are_words_of_their_own(repo, store):
    texts = {"v2.14.3": "2.14.3", "1.9.0": "v1.9.0", "C#": "c#", "C++17": "C++17", "C": "C"}
    for number, text in enumerate(texts):
        write(repo, f"t{number}", f"Stay with {text}, for now")
    write(repo, "digits", "Run 2 workers with 14 threads and 3 retries")
    for number, query in enumerate([*texts.values()]):
        assert ids(store.recall(query)) == ids(store.search(query)) == [f"t{number}"]
    assert ids(store.recall("C++")) == ids(store.search("C++")) == ["t3"]


def test_whatever_search_finds_in_any_script(repo, store):
    for number, (text, _, _) in enumerate(SCRIPTS):
        write(repo, f"t{number}", text)
    missed = [
        query
        for number, (_, found, _) in enumerate(SCRIPTS)
        for query in found
        if f"t{number}" not in ids(store.recall(query, limit=0))
    ]
    assert missed == ["AND", "NOT"]  # grammar


def test_a_hit_is_an_answer(repo, store):
    stories.tell(store)
    answers = store.recall("may I shrink the hash payload?")
    assert isinstance(answers, Answers) and isinstance(answers[0], Answer)
    assert quoted(answers[0])[0] == stories.THREADS["duplicate-events"][2][1]
    assert quoted(answers[0])[-1] == ("resolution", stories.THREADS["duplicate-events"][3])
    day = store.get("duplicate-events").updated
    assert repo.run("recall", "shrink", "the", "payload").stdout.splitlines() == [
        f"duplicate-events: Duplicate events after the importer upgrade (resolved, {day})",
        f"  decision (entry 2, {day}): {stories.THREADS['duplicate-events'][2][1][1]}",
        f"  resolution (entry 4, {day}): Restored the field order in importer/fingerprint.py",
    ]
    [found], [searched] = (repo.json(name, "payload")["hits"] for name in ("recall", "search"))
    assert searched.items() <= found.items()
    assert found["standing"][0]["date"] == day


@pytest.mark.parametrize("format", ["silver", "kt"])
def test_a_corrected_entry_gives_way_to_its_correction(repo, store, format):
    thread = store.open("Session storage", context="Where to keep them", format=format).id
    first = store.append(thread, "Keep them in memcached", type="decision").entries[-1]
    second = store.append(thread, "Use Redis instead", corrects=first.number).entries[-1]
    store.append(thread, "Signed cookies after all", corrects=second.number)
    for question in ("memcached", "redis", "session storage", "cookies"):
        [hit] = store.recall(question)
        assert quoted(hit) == [("decision", "Signed cookies after all")]
        assert hit.snippet == "Signed cookies after all"
    assert f"corrects {first.number}, {second.number})" in repo.run("recall", "memcached").stdout


def test_a_question_brings_its_answer_and_a_reopened_resolution_does_not_stand(store):
    store.open("Exports", id="exports")
    store.append("exports", "Is parquet supported?", type="question")
    store.append("exports", "Only since 2.4", answers=store.get("exports").questions[0].id)
    store.close("exports", "Upgraded the writer")
    store.reopen("exports", "It broke again")
    assert [text for _, text in quoted(store.recall("parquet")[0])] == [
        "Is parquet supported?",
        "Only since 2.4",
    ]
    assert quoted(store.recall("writer")[0])[0][0] == "resolution, since reopened"


def test_decisions_typed_by_hand_stand(repo, store):
    write(repo, "styles", "The admin theme\n\n## Locked decisions\n\nNo utility classes")
    assert quoted(store.recall("theme")[0])[-1] == ("decision", "No utility classes")


def test_filters_limit_and_exit_codes(repo, store):
    assert "No thread" in repo.run("recall", "workers", status=1).stderr
    stories.tell(store)
    assert ids(store.recall("workers", "resolved")) == ["rate-limits"]
    result = repo.json("recall", "workers", "--limit", "1")
    assert (len(result["hits"]), result["omitted"], result["hidden"]) == (1, 1, 0)
    assert "which hid 2" in repo.run("recall", "workers", "--tag", "x", status=1).stderr
    assert "names a topic" in repo.run("recall", "why is it so?", status=1).stderr
    with pytest.raises(UsageError):
        store.recall("workers", limit=-1)
    repo.write(".aether/data/threads/KT-001.json", "{")
    result = repo.run("recall", "workers", status=4)
    assert "flaky-ci" in result.stdout and "KT-001.json" in result.stderr


def test_a_pasted_log_of_any_length(repo, store):
    stories.tell(store)
    noise = [f"12:00:{n} INFO job {n:x}f{n} finished in {n} ms" for n in range(20_000)]
    log = "\n".join([*noise, "InvalidGrantError: refresh token already used", *noise])
    assert repo.json("recall", "-", stdin=log)["hits"][0]["id"] == "logged-out"


def test_any_text_is_safe(repo, store):
    write(repo, "one", "title AND 数 가 near")
    store.recall("title")
    index = repo.path / ".git/gitthreads/cache/index.sqlite"
    with index.open("rb") as first:

        @given(TEXT)
        def check(text):
            assert ids(store.recall(text)) in ([], ["one"])

        check()
        assert os.path.samestat(os.fstat(first.fileno()), index.stat())  # never taken for damage


def test_only_landed_rules_are_found(repo):
    def promote(name, rule):
        for site in "ab":
            repo.run("ledger", "record", "--class", name, "--site", site, "--pr", 1)
        repo.run("ledger", "promote", "--class", name, "--rule", rule)
        repo.commit_all()

    promote("unclosed-file", "Open every file in a with block")
    repo.git("switch", "--quiet", "--create", "topic")
    promote("naive-time", "Give every timestamp a zone")
    said = repo.run("recall", "is this file left unclosed?").stdout
    assert said == "Landed rule unclosed-file: Open every file in a with block\n"
    assert repo.json("recall", "timestamp zone", status=1)["rules"] == []
    repo.run("ledger", "retire", "--class=unclosed-file", "--reason=The linter finds it")
    assert repo.json("recall", "is this file left unclosed?", status=1)["rules"] == []
    assert repo.json("why", "a", status=None)["rules"] == []
    repo.git("switch", "--quiet", "main")
    assert repo.run("recall", "is this file left unclosed?").stdout == said


def test_paused_work_is_recalled_and_not_searched(repo, store):
    path = ".planning/debug/upload.md"
    text = "---\nstatus: investigating\ntrigger: Uploads hang\n---\n## Symptoms\n\nnginx buffers\n"
    repo.write(path, text)
    repo.write(".planning/HANDOFF.json", json.dumps({"next_action": "Vacuum the ledger table"}))
    assert [(hit.id, hit.snippet) for hit in store.recall("nginx")] == [(path, "nginx buffers")]
    assert ids(store.recall("vacuuming")) == [".planning/HANDOFF.json"]
    assert not store.search("nginx")
    repo.write(path, text.replace("investigating", "resolved"))
    assert not store.recall("nginx")


def test_secrets_are_masked(repo, store, stores_secrets):
    write(repo, "leak", f"The deploy key {SECRET} was rotated", title=f"Leak of {SECRET}")
    for flags in ([], ["--json"]):
        said = repo.run("recall", "rotated deploy key", *flags).stdout
        assert "key [secret] was" in said and "Zq7" not in said


def test_search_names_the_nearest_and_quotes_the_best_entry(repo, store):
    store.open("Shards", id="shards")
    store.append("shards", "shard 39 answered in 117 ms")
    store.append("shards", "shard 117 is read-only")
    assert store.search("shard 117")[0].snippet == "shard 117 is read-only"
    result = repo.run("search", "shard", "rebalancing", status=1)
    assert result.stdout == "" and result.stderr.endswith("\n  shards: Shards\n")


def test_open_remarks_on_a_thread_with_the_same_topic(repo, store):
    stories.tell(store)
    result = repo.run("open", "Public API needs a rate limit")
    assert result.stdout == "public-api-needs-a-rate-limit\n"
    assert result.stderr.startswith("note: rate-limits (resolved) may be on the same topic")
    assert repo.run("open", "Cleanup").stderr == ""
    assert "cleanup (open)" in repo.run("open", "cleanup", "--id", "again").stderr


def test_on_a_terminal(repo):
    write(repo, "one", f"[bold]{'word ' * 20}needles \x1b]0;x\x07 {'word ' * 30}")
    ours, theirs = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "COLUMNS": "80"}
    command = ["gitthreads", "recall", "needle"]
    subprocess.run(command, cwd=repo.path, stdout=theirs, env=environment, check=True)
    output = os.read(ours, 65536).decode()
    os.close(ours)
    os.close(theirs)
    assert "\x1b[1;31mneedles\x1b[0m" in output and "[bold]" in output and "\x07" not in output


def test_one_everyday_word_is_no_hit_for_a_question_with_a_topic(store):
    store.open("Gateway", context="Keep the idle timeout")
    store.open("Builds", context="The build is slow")
    assert store.recall("logins keep expiring") == []
    assert [hit.id for hit in store.recall("why is the build slow on Solaris?")] == ["builds"]
    assert [hit.id for hit in store.recall("keep")] == ["gateway"]
