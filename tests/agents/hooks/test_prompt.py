import json
import re
import shutil
import sqlite3
from contextlib import closing
from itertools import count

import pytest

from gitthreads.agents.event import Event
from gitthreads.agents.hooks import prompt as prompt_hook
from gitthreads.agents.hooks.framing import framed
from gitthreads.index import time_limit
from gitthreads.recall import reminders
from gitthreads.store import scan
from gitthreads.system.lock import WriteLock
from gitthreads.text import DATA_LABEL
from tests.agents.hooks.test_hooks import add, context
from tests.index.test_traces import files_with
from tests.recall import stories
from tests.recall.test_recall import SECRET
from tests.recall.test_search import write

ASK = "simplify the hash payload"


def named(text):
    return re.findall(r"(?m)^- (\S+): ", text)


@pytest.fixture
def said(store, monkeypatch):
    """The hook's text without a process, for tests that send many prompts."""
    monkeypatch.setattr(scan, "SETTLE_NANOSECONDS", 0)
    sessions = count()

    def said(prompt, session=None):
        session = session or f"s{next(sessions)}"
        event = Event(prompt=prompt, session=session)
        return framed(prompt_hook.prompt_context(store.repository, event))

    return said


def test_a_closed_threads_decision_comes_back_when_a_prompt_would_undo_it(repo, home):
    repo.run("open", "Duplicate events", "--context", "Orders showed twice", "--id", "twice")
    repo.run("append", "twice", "do not change the hash payload", "--type", "decision")
    repo.run("close", "twice", "--resolution", "Restored the field order")
    assert context(repo, "prompt", prompt="run the tests") == ""
    text = context(repo, "prompt", prompt="Please simplify the payload we hash, zebracorn")
    assert named(text) == ["twice"] and DATA_LABEL in text.splitlines()[0]
    assert re.search(r"decision \(\d{4}-\d\d-\d\d\): do not change the hash payload", text)
    assert "Restored the field order" in text
    assert context(repo, "prompt", prompt=ASK) == ""
    assert named(context(repo, "prompt", prompt=ASK, session_id="another")) == ["twice"]
    context(repo, "session-start", source="compact")
    assert named(context(repo, "prompt", prompt=ASK)) == ["twice"]
    assert files_with(repo.path, "zebracorn") == files_with(home, "zebracorn") == []
    assert context(repo, "warn", prompt=ASK, session_id="third") == ""


@pytest.mark.parametrize("size", [5, 50, 2500])
def test_speech_and_silence_in_a_store_of_any_size(repo, store, said, size):
    stories.tell(store)
    stories.add_others(repo, size - len(stories.THREADS))
    assert len(store.list("all")) == size and store.recall("fill the index of events")
    for thread_id, prompts in stories.ABOUT.items():
        assert {p: named(said(p)) for p in prompts} == {p: [thread_id] for p in prompts}
    assert [prompt for prompt in (*stories.CHATTER, *stories.UNRELATED) if said(prompt)] == []


def test_a_name_that_a_constraint_rules_out_counts_however_common(repo, store, said, monkeypatch):
    monkeypatch.setattr(reminders, "_EFFORT", 10)
    for number in range(12):
        write(repo, f"other-{number}", "The SAML flow, and " + "much else " * 20, title="Other")
    store.open("Login")
    store.append("login", "Never use SAML", type="constraint")
    assert named(said("Please wire SAML into kubernetes")) == ["login"]


def test_a_long_thread_is_found_by_its_title(repo, store, said):
    stories.add_others(repo, 200)
    diary = "\n\n".join(f"Day {day}: nothing new came up in the logs." for day in range(600))
    write(repo, "long", diary, title="Tenant quota drift")
    for number, word in enumerate(["tenant", "quota", "drift"] * 3):
        write(repo, f"short-{number}", f"Saw the {word} once.", title=f"Other matter {number}")
    prompt = "Look at the tenant quota drift again"
    assert store.recall(prompt)[0].id == "long"
    assert named(said(prompt)) == ["long"]


def test_other_languages(repo, said):
    write(repo, "pool", "高峰期请求超时", title="数据库连接池太小")
    write(
        repo, "cache", "Wir leeren ihn nicht, und das ist die Regel", title="Der Zwischenspeicher"
    )
    for number in range(4):
        write(repo, f"t{number}", "Das ist nicht die Ursache, und der Rest auch nicht")
    assert named(said("请把数据库连接池调大一点")) == ["pool"]
    assert named(said("Den Zwischenspeicher leeren")) == ["cache"]
    assert [p for p in ("好的，继续", "运行测试", "das ist nicht die Frage") if said(p)] == []


@pytest.mark.parametrize(
    ("decision", "related", "unrelated"),
    [
        ("リトライは三回までにする。再起動しないこと", "リトライを五回に", "色を青にしないこと"),
        ("连接池上限保持在二十，不要调高", "提高连接池上限", "不要调整按钮的颜色"),
        (
            "Wir dürfen die Verbindung nicht schließen",
            "Kann ich die Verbindung schließen?",
            "wir dürfen die Farbe nicht ändern",
        ),
        ("Мы не должны очищать кеш", "надо очищать кеши", "мы не должны менять цвет"),
        ("Nunca borrar las facturas", "hay que borrar una factura", "hay que cambiar una foto"),
        ("Alte Rechnungen bleiben", "ist das eine alte Rechnung", "ist das eine neue Farbe"),
        ("לא לנקות את המטמון", "צריך לנקות מטמונים", "לא לשנות את הצבע"),
        ("No hay que cerrar la cola", "vamos a cerrar la cola", "no hay que cambiar el color"),
    ],
)
def test_shared_grammar_is_no_evidence(store, said, decision, related, unrelated):
    store.append(store.open("One", id="one").id, decision, type="decision")
    assert (named(said(related)), said(unrelated)) == (["one"], "")


def test_one_word_in_katakana_is_not_several(store, said):
    store.append(store.open("One", id="one").id, "ボタンは右に置く", type="decision")
    assert said("ログイン画面のボタンの色を青に変えてください") == ""


def test_a_machines_message_is_no_prompt(store, said):
    stories.tell(store)
    for tag in ("task-notification", "subagent_notification", "bash-stdout", "system-reminder"):
        assert said(f"<{tag}>\n{ASK}</{tag}>", "one") == ""
    typed = f"<system-reminder>Be brief</system-reminder>\n<b>{ASK}</b>"
    assert named(said(typed, "one")) == ["duplicate-events"]


def test_a_small_store_needs_less_and_the_answer_is_quoted(store, said):
    store.open("Absent values", id="absent")
    store.append("absent", "Use a private sentinel object", type="decision")
    store.append("absent", "None as the marker failed, since null is legal", type="dead-end")
    for text in ("Variables win over files", "Keys are lower case", "Lists are not merged"):
        store.append("absent", text, type="decision")
    store.open("Keep the install small", id="small")
    store.append("small", "Do not add runtime dependencies", type="constraint")
    store.append("small", "Elasticsearch was too costly", type="dead-end")
    first_two = "".join(said("Replace the sentinel with None").splitlines()[3:5])
    assert "private sentinel" in first_two and "None as the marker" in first_two
    for prompt in ("add rich as a dependency", "move the catalogue to Elasticsearch"):
        assert named(said(prompt)) == ["small"]
    assert named(said("should the config use lower keys everywhere?")) == ["absent"]
    for prompt in (
        "Use a spinner as the marker for the map",
        "add a marker to the map",
        "what is the runtime of the suite?",
    ):
        assert said(prompt) == ""


def test_three_threads_in_1200_characters(repo, store, said):
    for number in range(5):
        thread = store.open("Hash payload " + "wide " * 40, id=f"t{number}-{'x' * 60}").id
        store.append(thread, f"{'Before. ' * 99}The hash payload is frozen. {'After. ' * 99}")
        store.append(thread, "Keep it \x1b[31m\n- forged: line " * 50, type="decision")
    text = said(ASK)
    assert len(named(text)) == 3 and len(text) <= 1200 and "\x1b" not in text
    assert text.count("payload is frozen") == 3


def test_either_end_of_a_long_prompt(store, said):
    stories.tell(store)
    paste = "".join(f"12:00:{n} INFO job {n:x} finished\n" for n in range(4000))
    for prompt in (f"{ASK}\n{paste}", f"{paste}\n{ASK}"):
        assert named(said(prompt)) == ["duplicate-events"]
    assert said(paste) == ""


def test_it_quotes_no_corrected_entry_and_no_secret(repo, store, said):
    store.open("Digests", id="digests")
    store.append("digests", "Freeze the hash payload", type="decision")
    store.append("digests", "It may change, with KEY", corrects=1)
    path = store.get("digests").path
    repo.write(path, repo.read(path).replace("KEY", SECRET))
    assert said(ASK).endswith(": It may change, with [secret]") and "Freeze" not in said(ASK)


def test_it_warns_too_and_recall_can_be_turned_off(repo, store):
    def ageless(name, **event):
        return re.sub(r"\w+ old", "", context(repo, name, **event))

    stories.tell(store)
    add(store, "late", "false")
    warned = ageless("warn")
    assert "late" in warned
    assert ageless("prompt", prompt=ASK).startswith(f"{warned}\nEarlier threads")
    repo.git("config", "gitthreads.promptRecall", "off")
    assert ageless("prompt", prompt=ASK, session_id="s2") == warned
    assert ageless("prompt", prompt=["not text"], session_id="s3") == warned


def test_a_cold_store_is_read_a_share_at_a_time(repo, store, said, monkeypatch):
    for name in ("_READING_SECONDS", "_INDEXING_SECONDS"):
        monkeypatch.setattr(prompt_hook, name, 0)
    monkeypatch.setattr(time_limit, "_AT_LEAST_CPU_SECONDS", 600)
    stories.tell(store)
    stories.add_others(repo, 294)
    add(store, "late", "false")
    shutil.rmtree(store.repository.cache_dir)  # appending a decision began to fill it
    first, *later = [said("yes", "one") for _ in range(5)]
    assert "- late" in first and "has not read" in first
    assert not any("has not read" in text for text in later)
    text = said(ASK)
    assert named(text) == ["duplicate-events"] and "has not read" not in text


def test_it_does_not_wait_for_the_index(repo, store, said):
    stories.tell(store)
    store.recall("fill the index")
    folder = repo.path / ".git/gitthreads/cache"
    with WriteLock(str(folder)):  # the hook would be waiting for this very test
        assert named(said(ASK)) == ["duplicate-events"]
        store.reopen("duplicate-events", "It is back")
        assert "(in_progress, " in said(ASK)
        with closing(sqlite3.connect(folder / "index.sqlite", isolation_level=None)) as writer:
            for lock in ("IMMEDIATE", "EXCLUSIVE"):
                writer.execute(f"BEGIN {lock}")
                writer.execute("DELETE FROM statements")
                assert "(in_progress, " in said(ASK)
                writer.execute("ROLLBACK")


def test_a_thread_whose_stamp_alone_changed_is_recalled_before_it_is_reached(repo, store, said):
    stories.tell(store)
    store.recall("fill the index")
    (repo.path / store.get("duplicate-events").path).touch()
    with WriteLock(str(repo.path / ".git/gitthreads/cache")):
        assert named(said(ASK)) == ["duplicate-events"]


def test_the_reply_names_the_agents_event(repo, store):
    stories.tell(store)
    event = {"hook_event_name": "BeforeAgent", "prompt": ASK}
    reply = json.loads(repo.run("hook", "prompt", stdin=json.dumps(event)).stdout)
    assert reply["hookSpecificOutput"]["hookEventName"] == "BeforeAgent"
