"""Recall by meaning, with the real model."""

import json
import os
import pty
import shutil
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from gitthreads import Store
from gitthreads.config.folders import meaning_file
from gitthreads.recall import reminders
from gitthreads.recall.meaning import installed, loading
from gitthreads.setup import meaning
from gitthreads.system.lock import WriteLock
from tests.agents.hooks.test_hooks import context
from tests.agents.hooks.test_prompt import named
from tests.index.test_traces import files_with
from tests.recall import stories
from tests.recall.test_recall import SECRET
from tests.recall.test_search import ids
from tests.support.repo import GITTHREADS

# It has no word of its thread.
PARAPHRASE = "logins keep expiring hourly"
FILES = ("onnx/model_quantized.onnx", "tokenizer.json")


@pytest.fixture(scope="session")
def download(tmp_path_factory):
    """The default model as the hub has it, fetched once."""
    folder = tmp_path_factory.mktemp("download")
    script = (
        "import sys; from huggingface_hub import hf_hub_download as get\n"
        "try: [get(sys.argv[1], name, local_dir='.', token=False) for name in sys.argv[2:]]\n"
        "except OSError as error: print(error)"
    )
    failure = subprocess.check_output(
        [sys.executable, "-c", script, meaning.DEFAULT.origin, *FILES],
        cwd=folder,
        env={**os.environ, "HF_HOME": str(folder / ".hub")},
        text=True,
    )
    if failure:
        pytest.skip(f"{meaning.DEFAULT.origin} cannot be downloaded: {failure}")
    return folder


@pytest.fixture
def model(download, home, built_once):
    """This user has run `init --meaning`."""
    built_once("model", lambda: meaning.turn_on(str(download)), home / ".cache", home / ".local")
    return home / ".cache/gitthreads/model"


@pytest.fixture
def told(store, model, built_once):
    built_once("told", lambda: (stories.tell(store), store.init()), store.root)
    return store


@pytest.fixture
def embedded(model, monkeypatch):
    """Each text that the model is given from now on."""
    kind = type(loading.load_model(str(model), installed.read_installed()))
    texts, embed = [], kind.embed
    monkeypatch.setattr(kind, "embed", lambda self, text: texts.append(text) or embed(self, text))
    return texts


@pytest.fixture
def hub(download):
    """A server of the model's files, with the headers that huggingface_hub reads."""
    files = {name: (download / name).read_bytes() for name in FILES}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            commit, name = self.path.partition("/resolve/")[2].partition("/")[::2]
            server.asked.append(name)
            self.send_response(200 if name in files else 404)
            self.send_header("X-Repo-Commit", commit)
            self.send_header("ETag", f'"{len(files.get(name, b""))}"')
            self.send_header("Content-Length", len(files.get(name, b"")))
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(files.get(name, b""))

        do_HEAD = do_GET

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.asked = files, []
        server.options = {
            "env": {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "NO_PROXY": "*"},
            "process": True,
        }
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def hook(repo, prompt):
    return context(repo, "prompt", prompt=prompt, session_id=os.urandom(8).hex())


def index_rows(repo, query):
    with closing(sqlite3.connect(repo.path / ".git/gitthreads/cache/index.sqlite")) as database:
        return database.execute(query).fetchall()


def warnings(store):
    return [one for one in store.doctor().findings if one.check == "meaning"]


def test_the_model_is_downloaded_once_and_serves_every_repository(repo, store, hub, tmp_path):
    stories.tell(store)
    repo.commit_all()
    assert "logged-out" not in ids(store.recall(PARAPHRASE)) and hook(repo, PARAPHRASE) == ""
    assert "embedded 5 threads" in repo.run("init", "--meaning", **hub.options).stdout
    assert set(FILES) <= set(hub.asked)
    hub.asked.clear()
    other = repo.clone(tmp_path / "other")
    assert other.run("recall", PARAPHRASE, **hub.options).stdout.startswith("logged-out: ")
    repo.run("init", "--meaning", **hub.options)
    assert hub.asked == []
    repo.run("init", "--undo", "--meaning")
    assert hook(other, PARAPHRASE) == "" and not os.path.exists(installed.model_folder())
    assert ".planning" in repo.read(".gitattributes")


@pytest.mark.parametrize("served", ["other bytes", "nothing"])
def test_a_bad_download_leaves_nothing(repo, home, hub, served):
    hub.files[FILES[0]] = b"something else"
    if served == "nothing":
        hub.files.clear()
    said = repo.run("init", "--meaning", status=4, **hub.options).stderr
    assert ("cannot download" if served == "nothing" else "wrong SHA-256") in said
    assert os.listdir(home / ".cache/gitthreads") == [] and not os.path.exists(meaning_file())


def test_a_folder_that_has_no_model_changes_nothing(repo, told, download, tmp_path):
    folder = tmp_path / "mine"
    assert "no such folder" in repo.run("init", "--meaning", folder, status=2).stderr
    folder.mkdir()
    shutil.copy(download / "tokenizer.json", folder)
    assert "has no model.onnx" in repo.run("init", "--meaning", folder, status=2).stderr
    (folder / "model.onnx").write_text("version https://git-lfs.github.com/spec/v1\n")
    assert "cannot be loaded" in repo.run("init", "--meaning", folder, status=4).stderr
    assert told.recall(PARAPHRASE)[0].id == "logged-out"


def test_another_model_is_measured_and_gets_its_own_vectors(repo, told, download, tmp_path):
    folder = shutil.copytree(download, tmp_path / "mine")
    with (folder / "tokenizer.json").open("a") as file:
        file.write("\n")
    assert "embedded 5 threads" in repo.run("init", "--meaning", folder).stdout
    found = installed.read_installed()
    assert (found.scale, found.offset) == pytest.approx((1, 0), abs=0.05)
    assert found.scale != 1 and not found.is_multilingual


def test_a_model_that_finds_everything_alike_is_brought_to_scale(repo, told, monkeypatch):
    """As the E5 models do, whose cosines start at 0.7."""
    import numpy as np

    model = loading.open_vectors(told.index()).model
    embed = type(model).embed

    def crowded(self, text):
        return np.append(embed(self, text) * 0.5, np.full(100, 0.0866, np.float32))

    monkeypatch.setattr(type(model), "embed", crowded)
    found = meaning.measured(model)._replace(hashes={"model.ort": "another"})
    Path(meaning_file()).write_text(json.dumps(found._asdict()))
    assert ids(told.recall("sourdough bread recipe")) == []
    assert named(hook(repo, PARAPHRASE)) == ["logged-out"]
    assert hook(repo, "Add a dark theme to the settings page") == ""


def test_the_hook_speaks_for_a_paraphrase_and_quotes_what_is_nearest(repo, told):
    assert named(hook(repo, PARAPHRASE)) == ["logged-out"]
    text = hook(repo, "parallel runners wipe one another's database rows")
    assert named(text) == ["flaky-ci"] and "share one Postgres schema" in text.splitlines()[3]
    for thread_id, prompts in stories.ABOUT.items():
        assert [prompt for prompt in prompts if thread_id not in named(hook(repo, prompt))] == []
    assert [prompt for prompt in stories.CHATTER if hook(repo, prompt)] == []
    # Each shares a word with a thread, and one in ten of those may get through.
    assert len([one for one in stories.UNRELATED if hook(repo, one)]) <= len(stories.UNRELATED) / 10


def test_recall_keeps_exact_words_its_filters_and_its_silence(repo, told, notices):
    assert told.recall("pytest-rerunfailures")[0].id == "flaky-ci"
    assert told.recall(PARAPHRASE).fallback is None and notices == []
    closed = told.recall(PARAPHRASE, "resolved")
    assert "logged-out" not in ids(closed) and closed.hidden
    repo.run("recall", "sourdough bread recipe", status=1)
    for text in ("\udcff people", "[SEP] [CLS]", "word " * 50_000, "a.\n" * 1000):
        told.recall(text)


def test_what_no_longer_stands_is_not_quoted(repo, store, model):
    store.open("Choices", id="one")
    store.append("one", "Thumbnails are cached for a day", type="decision")
    store.append("one", "An hour, in fact", corrects=1)
    store.append("one", "Invoices are sent by post", type="decision")
    store.retire("one", 3)
    text = hook(repo, "how long do we keep preview images cached?")
    assert "An hour, in fact" in text and "for a day" not in text
    assert hook(repo, "are bills mailed on paper?") == ""


def test_a_landed_rule_and_a_decision_record_are_found(repo, store, model):
    for site in "ab":
        repo.run("ledger", "record", "--class", "naive", "--site", site, "--pr", 1)
    repo.run("ledger", "promote", "--class", "naive", "--rule", "Timestamps must carry a time zone")
    record = "# 1. Use PostgreSQL\n\n## Status\n\nAccepted\n\n## Decision\n\nWe use PostgreSQL.\n"
    repo.write("docs/adr/0001-use-postgresql.md", record)
    repo.commit_all()
    assert [name for name, _ in store.recall("datetime without UTC offset").rules] == ["naive"]
    assert "0001-use-postgresql" in store.recall("which SQL database?")[0].origin


def test_another_worktrees_thread_is_found(repo, model, tmp_path):
    stories.tell(Store.discover(repo.worktree(tmp_path / "task", "task").path))
    assert "embedded 5 threads" in repo.run("init").stdout
    [name] = named(hook(repo, PARAPHRASE))
    assert name.endswith("logged-out")


def test_an_english_model_leaves_other_languages_to_words(repo, store, model):
    for text in (
        "Wir dürfen die Verbindung nicht schließen",
        "Мы не должны очищать кеш",
        "连接池太小",
    ):
        store.append(store.open(text).id, text, type="decision")
    others = ("Schriftfarbe Knopf ändern", "поменяй цвет кнопки", "把首页的轮播图改成自动播放")
    assert [prompt for prompt in others if hook(repo, prompt)] == []
    found = store.recall("очищать кеш")
    assert len(found) == 1 and "reads English" in found.fallback


def test_open_remarks_on_a_duplicate_in_other_words(repo, told):
    assert "logged-out (in_progress) may be" in repo.run("open", PARAPHRASE).stderr
    assert "may be on" not in repo.run("open", "Translate the manual into Polish").stderr


def test_audit_finds_two_branches_that_decided_in_other_words(repo, store, model):
    said = {"one": "Store money as integer cents", "two": "Amounts are kept as decimal dollars"}
    for name, text in said.items():
        repo.git("switch", "-c", name, "main")
        store.open(name)
        store.append(name, text, type="decision")
        store.append(name, "Use tabs" if name == "one" else "Ship on Mondays", type="decision")
        repo.commit_all()
    repo.git("merge", "--no-edit", "one")
    [item] = store.audit().items
    assert [one.text for one in item.statements] == list(said.values())
    repo.commit_all()  # so that the hook counts again
    assert "1 recorded item" in context(repo, "session-start")
    shutil.rmtree(model)
    loading._loaded.cache_clear()
    assert "by words only" in repo.run("audit").stderr
    os.unlink(meaning_file())
    assert store.audit().items == []


def test_only_new_text_is_embedded_and_old_vectors_expire(repo, told, embedded, monkeypatch):
    repo.commit_all()
    repo.git("switch", "-c", "side")
    told.append("flaky-ci", "Each worker now has a schema of its own")
    repo.commit_all()
    for branch in ("side", "main", "side", "main"):
        repo.git("switch", branch)
        told.recall("workers")
    assert [text for text in embedded if text != "workers"] == [
        "Each worker now has a schema of its own"
    ]
    unused = "SELECT 1 FROM vectors WHERE digest NOT IN (SELECT digest FROM passages)"
    assert len(index_rows(repo, unused)) == 1
    monkeypatch.setattr("gitthreads.recall.meaning.vectors._KEPT_DAYS", -1)
    told.append("flaky-ci", "It has not come back since")
    told.recall("workers")
    assert index_rows(repo, unused) == [] and told.recall(PARAPHRASE)[0].id == "logged-out"


def test_redact_purges_vectors_and_no_secret_is_embedded(repo, stores_secrets, told, embedded):
    before = set(index_rows(repo, "SELECT vector FROM vectors"))
    told.append("flaky-ci", f"The vault opens with zebracorn, or {SECRET}")
    told.recall("vault")
    [(vector,)] = set(index_rows(repo, "SELECT vector FROM vectors")) - before
    assert "zebracorn" in "".join(embedded) and SECRET not in "".join(embedded)
    repo.run("redact", "flaky-ci", "--text", "zebracorn")
    assert told.recall(PARAPHRASE)[0].id == "logged-out"
    assert vector not in (repo.path / ".git/gitthreads/cache/index.sqlite").read_bytes()


def test_a_prompt_is_not_stored(repo, home, told):
    before = index_rows(repo, "SELECT count(*) FROM vectors")
    assert named(hook(repo, f"{PARAPHRASE}, zebracorn")) == ["logged-out"]
    assert index_rows(repo, "SELECT count(*) FROM vectors") == before
    assert files_with(repo.path, "zebracorn") == files_with(home, "zebracorn") == []


def test_a_backlog_is_left_to_words_and_said(repo, store, notices, embedded, monkeypatch):
    stories.tell(store)
    stories.add_others(repo, 5)
    monkeypatch.setattr(reminders, "_EMBEDDING_SECONDS", 1e-9)
    monkeypatch.setattr(installed, "COMMAND_SECONDS", 1e-9)
    assert named(hook(repo, "simplify the hash payload")) == ["duplicate-events"]
    assert embedded == ["simplify the hash payload"]
    found = store.recall("hash payload")
    assert found[0].id == "duplicate-events" and notices == [found.fallback]
    assert "matched 10 threads by words only" in found.fallback
    assert "10 threads and records are not embedded" in warnings(store)[0].cause
    store.doctor(fix=True)
    assert store.recall(PARAPHRASE)[0].id == "logged-out" and warnings(store) == []


def test_it_does_not_wait_for_the_index(repo, told):
    told.append("flaky-ci", "Thumbnails are cached for a day", type="decision")
    with WriteLock(str(repo.path / ".git/gitthreads/cache")):
        assert told.recall("preview images")[0].id == "flaky-ci"


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("cache cleared", "cannot be read"),
        ("cut short", "has changed"),
        ("bad record", "cannot be read"),
        ("no extra", "extra is not installed"),
    ],
)
def test_a_fault_falls_back_on_words(repo, told, model, download, monkeypatch, fault, cause):
    loading._loaded.cache_clear()
    with monkeypatch.context() as patch:
        if fault == "cache cleared":
            shutil.rmtree(model)
        elif fault == "cut short":
            (model / "model.ort").unlink()
            (model / "model.ort").write_bytes(b"short")
        elif fault == "bad record":
            Path(meaning_file()).write_text("[1]")
        else:
            patch.setitem(sys.modules, "onnxruntime", None)
            assert "'.[meaning]'" in repo.run("init", "--meaning", status=4).stderr
        assert named(hook(repo, "simplify the hash payload")) == ["duplicate-events"]
        result = repo.run("recall", "hash payload")
        assert "matched by words only" in result.stderr and "duplicate-events" in result.stdout
        assert "by words only" in repo.run("init").stderr
        [finding] = warnings(told)
        assert cause in finding.cause
    told.init(meaning=download)
    assert Store.discover(repo.path).recall(PARAPHRASE)[0].id == "logged-out"


def test_what_a_hook_loads(repo, told, home):
    script = (
        "import os, sys; from gitthreads.cli.main import main; main(['hook', 'prompt']);"
        "print(*sys.modules, *os.environ, file=sys.stderr)"
    )

    def loaded(prompt):
        event = json.dumps({"cwd": str(repo.path), "prompt": prompt})
        command = ("env", "-u", "ORT_DISABLE_TELEMETRY", sys.executable, "-c", script)
        return set(repo.call(*command, stdin=event).stderr.split())

    used = loaded(PARAPHRASE)
    assert {"onnxruntime", "ORT_DISABLE_TELEMETRY"} <= used and "huggingface_hub" not in used
    assert "gitthreads.recall.meaning" not in loaded("run the tests")
    os.unlink(meaning_file())
    assert "gitthreads.recall.meaning" not in loaded(PARAPHRASE)


def test_a_terminal_gets_a_progress_bar(repo, store, model):
    stories.tell(store)
    ours, theirs = pty.openpty()
    environment, shown = {**os.environ, "TERM": "xterm"}, b""
    with subprocess.Popen([GITTHREADS, "init"], cwd=repo.path, stderr=theirs, env=environment):
        os.close(theirs)
        with suppress(OSError):
            while more := os.read(ours, 1 << 16):
                shown += more
    os.close(ours)
    assert b"Embedding" in shown
