import json
import random
import shutil

import pytest

from gitthreads.git.repository import Repository
from gitthreads.index.summaries import summaries
from gitthreads.sources import registry
from gitthreads.sources.documents.records import read_document
from gitthreads.text import DATA_LABEL
from tests.support.rules import Session
from tests.support.secrets import github_token

NYGARD = """# {number}. {title}

Date: 2024-03-0{number}

## Status

{status}

## Context

Workers lose jobs when they restart.

## Decision

{decision}
"""
MADR = """---
status: accepted
date: 2024-05-01
files: ["src/cli/**"]
---
# Parse flags by hand

## Considered Options

* Use argparse
* Write a small parser
* Use docopt

## Decision Outcome

Chosen option: "Write a small parser", because subcommands must nest.

### Consequences

* Bad, because it is ours to maintain

## Pros and Cons of the Options

### Use argparse

```
Status: rejected
```

* Good, because it ships with Python
* Bad, because it guesses at prefixes
"""
LOG = """# Decisions

## D-NNN: Title

- Status: proposed | accepted
- Decision: what we chose

## D-001: Store sessions in Redis

- **Status:** accepted
- **Decision:** Sessions live in Redis.

## D-002: Store sessions in Postgres

- **Status:** accepted (supersedes D-001)
- **Decision:** Sessions live in Postgres.
- **Rejected:** signed cookies, which cannot be revoked
"""


def adr(repo, number, title="Queue jobs in RabbitMQ", status="Accepted", folder="docs/adr", **more):
    decision = more.get("decision", "Jobs go through RabbitMQ, set up in `src/queue.py`.")
    text = NYGARD.format(number=number, title=title, status=status, decision=decision)
    repo.write(path := f"{folder}/000{number}-record.md", more.get("front", "") + text)
    return path


def statuses(store):
    return {one.thread: one.status for one in store.statements(source="documents", kind="decision")}


def test_a_decision_reaches_every_reader_with_its_place(repo, tmp_path):
    repo.write("src/queue.py", "connect()\n")
    place = adr(repo, 1) + ":15"
    repo.commit_all()
    repo.git("switch", "--quiet", "--create", "topic")
    repo.write("src/queue.py", "connect(twice=True)\n")
    assert "0001-record.md:1: 1. Queue jobs" in Session(repo).told(
        "prompt", prompt="queue jobs in RabbitMQ"
    )
    assert place in Session(repo).read("src/queue.py")
    assert "also read 1 decision in docs/adr." in Session(repo).start()
    assert "decision (line 15): Jobs go through" in repo.run("recall", "rabbitmq").stdout
    for command in ("why src/queue.py", "log --type decision", "diff"):
        assert place in repo.run(*command.split()).stdout, command
    repo.run("browse", "--output", tmp_path / "site")
    assert place in (tmp_path / "site/decisions.html").read_text()
    assert repo.json("search", "rabbitmq", status=1)["hits"] == []
    assert "RabbitMQ" not in repo.run("list", "--status", "all", status=None).stdout


@pytest.mark.parametrize(
    ("written", "status", "stands"),
    [
        ("✅ **Approved** on 2024-03-01", "accepted", True),
        ("Proposed", "proposed", False),
        ("On hold", "on hold", False),
        ("Rejected", "rejected", False),
        ("Deprecated", "deprecated", False),
        ("~~Accepted~~ Superseded by ADR-0007", "superseded by ADR-0007", False),
        (
            "Accepted\n\n- Superseded by [7. Kafka](0007-k.md)",
            "superseded by docs/adr/0007-k.md",
            False,
        ),
        ("Accepted; the retry limit is superseded by ADR-7", "partly superseded by ADR-7", True),
        ("Partly superseded", "partly superseded", True),
        ("Accepted\n\nAmended by [7. Kafka](0007-k.md)", "accepted", True),
        ("- 2024-01-01: proposed\n- 2024-02-01: accepted", "accepted", True),
    ],
)
def test_only_what_stands_is_volunteered(repo, store, written, status, stands):
    repo.write("src/queue.py", "connect()\n")
    adr(repo, 1, status=written)
    assert list(statuses(store).values()) == [status]
    assert f", {status})" in repo.run("recall", "rabbitmq").stdout
    assert bool(Session(repo).told("prompt", prompt="queue jobs in RabbitMQ")) == stands
    assert bool(Session(repo).read("src/queue.py")) == stands


@pytest.mark.parametrize(
    ("later", "status"),
    [
        ({"front": "---\nsupersedes: [1]\n---\n"}, "superseded by docs/adr/0002-record.md"),
        (
            {"status": "Accepted\n\nSupersedes [1](0001-record.md)"},
            "superseded by docs/adr/0002-record.md",
        ),
        (
            {"decision": "This ADR in part supersedes ADR-0001."},
            "partly superseded by docs/adr/0002-record.md",
        ),
        ({"status": "Proposed. Supersedes ADR-0001"}, "accepted"),
        ({"decision": "Kafka replaces RabbitMQ. It replaces 1 broker."}, "accepted"),
        ({"folder": "packages/web/docs/adr", "status": "Accepted. Supersedes ADR-1"}, "accepted"),
        ({}, "accepted"),
    ],
)
def test_a_later_record_supersedes_only_by_saying_so(repo, store, later, status):
    old, new = adr(repo, 1), adr(repo, 2, **later)
    assert statuses(store)[f"{old}:1"] == status
    (repo.path / new).unlink()
    assert statuses(store) == {f"{old}:1": "accepted"}


def test_options_that_lost_are_dead_ends_and_files_are_the_scope(repo, store):
    repo.write("docs/decisions/0001-flags.md", MADR.replace("\n", "\r\n"))
    said = store.statements(source="documents", kind=["decision", "dead-end"])
    assert [(one.line, one.text, one.scope) for one in said] == [
        (
            16,
            'Chosen option: "Write a small parser", because subcommands must nest.',
            ("src/cli/**",),
        ),
        (10, "Use argparse. Bad, because it guesses at prefixes", ()),
        (12, "Use docopt", ()),
    ]
    assert {(one.status, one.date, one.is_rule) for one in said} == {
        ("accepted", "2024-05-01", False)
    }


def test_a_scope_brings_a_decision_to_its_files_and_binds_nobody(repo):
    repo.write("docs/decisions/0001-flags.md", MADR)
    repo.commit_all()
    repo.git("switch", "--quiet", "--create", "topic")
    repo.write("src/cli/flags.py", "import argparse\n")
    repo.commit_all()
    session = Session(repo)
    assert not session.write("src/cli/flags.py", "import docopt\n") and not session.read(
        "README.md"
    )
    assert session.read("src/cli/flags.py").startswith(DATA_LABEL)
    for command in ("why src/cli/flags.py", "diff"):
        assert "0001-flags.md:16" in repo.run(*command.split()).stdout
    repo.write("docs/decisions/0002-new.md", "# New\n\nStatus: accepted, supersedes ADR-1\n")
    assert not Session(repo, "two").read("src/cli/flags.py")
    repo.run("why", "src/cli/flags.py", status=1)


def test_a_log_has_a_record_for_each_decision(repo, store):
    repo.write(".agent/decisions.md", LOG)
    assert statuses(store) == {
        ".agent/decisions.md:8": "superseded by .agent/decisions.md:13",
        ".agent/decisions.md:13": "accepted",
    }
    hits = repo.json("recall", "sessions redis")["hits"]
    assert [hit["origin"][-2:] for hit in hits] == ["13", ":8"]
    repo.write(".agent/decisions.md", LOG.partition("## D-002")[0])
    assert statuses(store) == {".agent/decisions.md:8": "accepted"}
    repo.run("recall", "postgres", status=1)


@pytest.mark.parametrize(
    ("top", "status"),
    [
        ("# Use X\n\n**Status:** Rejected  \n**Superseded by:** N/A", "rejected"),
        ("# Use X\n\n| Field | Value |\n|---|---|\n| Status | Draft |", "draft"),
        ("# Use X\n\n| Status | Date |\n|---|---|\n| Rejected | 2024-01-02 |", "rejected"),
        ("# Use X\n\n> **Status**: Deprecated\n> **Date**: 2024-01-02", "deprecated"),
        ("# Use X\n\n## Status: Proposed", "proposed"),
        ("# Use X\n\nDate: 2020-01-01 · Status: Proposed", "proposed"),
        ("Use X\n=====\n\nStatus\n------\n\nRejected", "rejected"),
        ("# Log format\n\n## Status\n\nAccepted\n\nRejected ideas are below.", "accepted"),
        ("# [ADR-7] Use YYYY-MM-DD [dates]\n\nStatus: accepted", "accepted"),
        (
            "# X\n\n> [!WARNING]\n> Superseded by ADR 14.\n\n# Status\nAccepted",
            "superseded by ADR 14",
        ),
    ],
)
def test_the_ways_to_write_a_status(repo, store, top, status):
    repo.write("docs/adr/0007-template-engine.md", f"{top}\n\n## Decision\n\nUse X.\n")
    assert list(statuses(store).values()) == [status]


@pytest.mark.parametrize(
    "records",
    [
        "## 2024\n\n### 2024-03-01: Use X\n\nUse X.\n\n### 2024-04-01: Use Y\n\nUse Y.",
        "- 2024-03-01: Use X.\n- 2024-04-01: Use Y.",
        "| # | Decision | Status |\n|-|-|-|\n| 1 | Use X. | Accepted |\n| 2 | Use Y. | Accepted |",
        "## Template\n### Decision\nWhat.\n## X\n### Decision\nUse X.\n#### 1. Part\nA.\n"
        "## Y\n### Decision\nUse Y.",
    ],
)
def test_the_ways_to_write_a_log(repo, store, records):
    repo.write("DECISIONS.md", f"# Decisions\n\n{records}\n")
    said = store.statements(kind="decision", state="standing")
    assert [one.text[-6:] for one in said] == ["Use X.", "Use Y."]


def test_any_mixture_of_markdown_is_read(repo):
    pieces = [
        *NYGARD.split("\n"),
        *MADR.split("\n"),
        *LOG.split("\n"),
        "| Status | a | b |",
        "|",
        "<!--",
    ]
    rng, repository = random.Random(0), Repository.discover(repo.path)
    for _ in range(300):
        lines = rng.choices(pieces, k=rng.randrange(25))
        kind, data = rng.choice(["decisions", "log", "notes"]), "\n".join(["", *lines]).encode()
        for part in read_document(repository, "documents", "adr/1-a.md", kind, data).parts:
            assert all(0 < one.line <= len(lines) + 1 for one in part.content.statements)


def test_where_records_are_found(repo, store):
    repo.write(".adr-dir", "design/why\n")
    repo.write(".gitignore", "build/\n")
    found = [adr(repo, 1, folder=f) for f in ("design/why", "packages/a/docs/adr", "adr/billing")]
    for folder in ("node_modules/x/docs/adr", "tests/fixtures/adr", "build/docs/adr", "notes"):
        adr(repo, 1, folder=folder)
    for name in ("template.md", "0000-adr-template.md"):
        repo.write(f"adr/{name}", MADR)
    repo.write("adr/README.md", "# Decisions\n\n| ADR | Status |\n|---|---|\n| 1 | Accepted |\n")
    assert sorted(statuses(store)) == sorted(f"{path}:1" for path in found)


def test_settings_add_globs_and_turn_a_source_off(repo):
    adr(repo, 1)
    repo.write("wiki/ops.md", "# Operations\n\n## Backups\n\nSnapshots are kept in Glacier.\n")
    repo.run("recall", "glacier", status=1)
    repo.write(".gitthreads/config.toml", '[sources]\ninclude = ["wiki/**/*.md"]\n')
    assert "backups (line 5): Snapshots" in repo.run("recall", "glacier").stdout
    repo.write(".gitthreads/config.toml", "[sources]\ndocuments = false\n")
    assert not Session(repo).told("prompt", prompt="queue jobs in RabbitMQ")
    repo.run("recall", "rabbitmq", status=1)


def test_mulch_has_a_kind_where_it_states_one_and_a_bad_line_is_named(repo, store):
    rows = [
        {"type": "decision", "id": "mx-1", "title": "Use Bun", "rationale": "It starts fast"},
        {
            "type": "failure",
            "description": "Locks starve",
            "resolution": "Retry",
            "files": ["a.ts"],
        },
        {"type": "convention", "content": "Never use default exports", "supersedes": ["mx-1"]},
    ]
    repo.write(".mulch/expertise/cli.jsonl", "\n".join([*map(json.dumps, rows), "{oops"]))
    said = store.statements(source="documents")
    assert [(one.kind, one.line, one.stands) for one in said] == [
        ("decision", 1, False),
        ("dead-end", 2, True),
        ("note", 3, True),
    ]
    assert "cli.jsonl:4" in repo.run("recall", "locks").stderr
    report = repo.run("doctor", status=None).stdout
    assert "warning: .mulch/expertise/cli.jsonl:4: not a JSON object" in report
    assert "Also read: 1 decision in .mulch/expertise, 2 notes in .mulch/expertise." in report


def test_instructions_are_recalled_and_never_repeated(repo, store):
    store.open("Unrelated")
    repo.write("src/queue.py", "connect()\n")
    for path in ("CLAUDE.md", "web/AGENTS.md", ".cursor/rules/queue.mdc"):
        repo.write(path, "# RabbitMQ queue\n\nQueue jobs in RabbitMQ, through src/queue.py.\n")
    assert len(repo.json("recall", "rabbitmq")["hits"]) == 3
    assert not Session(repo).told("prompt", prompt="queue jobs in RabbitMQ")
    assert not Session(repo).read("src/queue.py")


def test_a_thread_outranks_a_record_with_the_same_words(repo, store):
    repo.write("docs/adr/0001-a.md", "# Queue jobs\n\n## Decision\n\nJobs go through RabbitMQ.\n")
    store.append(store.open("Queue jobs").id, "Jobs go through RabbitMQ.", type="decision")
    assert [hit.id for hit in store.recall("rabbitmq")] == ["queue-jobs", "docs/adr/0001-a.md:1"]


def test_a_secret_is_masked_and_a_link_is_not_followed(repo, tmp_path):
    adr(repo, 1, decision=f"RabbitMQ takes the token {github_token()} here.")
    assert github_token() not in repo.run("recall", "rabbitmq", "--json").stdout
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/private.md").write_text("# Private\n\nA zebra.\n")
    (repo.path / "memory-bank").symlink_to(tmp_path / "outside")
    repo.run("recall", "zebra", status=1)


def test_init_says_what_it_found_and_asks_a_question_that_has_an_answer(repo):
    adr(repo, 1, title="Queue `$(jobs)` in RabbitMQ")
    said = repo.run("init").stdout
    assert said.endswith(
        'Found 1 decision in docs/adr.\nTry: gitthreads recall "Queue (jobs) in RabbitMQ"\n'
    )
    assert repo.json("recall", repo.json("init")["question"])["hits"]


# For each repository: how many decisions and other records it has, the status of most decisions,
# and the start of the name or title of each that has another. Checked against the files.
GOVUK, LOG4BRAINS = "docs/architecture/decisions", "docs/adr/20201016-use-the-adr-slug"
REAL = {
    "govuk-aws": (38, 0, "accepted", {
        "0003": f"partly superseded by {GOVUK}/0033-ip-ranges.md",
        "0004": f"superseded by {GOVUK}/0015-dns-infrastructure.md",
        **dict.fromkeys(("0006", "0009", "0013", "0031", "0033", "0035"), "pending"),
        "0036": "proposed",
    }),
    "madr": (19, 0, "", {"0003": "on hold"}),
    "log4brains": (17, 0, "accepted", {
        "20200926-use-the-adr-number": f"superseded by {LOG4BRAINS}-as-its-unique-id.md",
    }),
    "dsh-ears": (35, 0, "accepted", {
        "D-007": "partly superseded",
        "D-011": "superseded by D-017",
        "D-018": "open",
        "D-022": "rejected",
        "D-026": "superseded by D-031",
    }),
    "mulch": (14, 253, "", {}),
    "figdeck": (0, 4, "", {}),
    "tanshu3": (0, 6, "", {}),
    "compound-engineering": (0, 80, "", {}),
}  # fmt: skip


@pytest.mark.parametrize("name", REAL)
def test_real_records_have_their_title_status_and_successor(repo, store, shared, name):
    decisions, others, usual, exceptions = REAL[name]
    shutil.copytree(
        shared / "sources" / name, repo.path, dirs_exist_ok=True, copy_function=shutil.copyfile
    )
    index = store.index(registry.documents)
    records = [index.statements([path]) for path in index.records(registry.documents)]
    firsts = {said[0].thread: said[0] for said in records if said}
    assert sum(one.kind == "decision" for one in firsts.values()) == decisions
    assert len(firsts) == decisions + others and not index.failures()
    for record in summaries(index, registry.documents):
        path, _, line = record.id.rpartition(":")
        written = repo.read(path).split("\n")[int(line) - 1]
        if written.startswith("#"):
            assert record.title == " ".join(written.replace("**", "").split()[1:])
        elif written.startswith("{"):
            fields = json.loads(written)
            assert record.title == (fields.get("title") or fields.get("name") or record.title)
        else:
            assert record.title[:20] in repo.read(path).split("\n---")[0]
        names = (path.rpartition("/")[2], record.title)
        own = (
            status
            for start, status in exceptions.items()
            if any(n.startswith(start) for n in names)
        )
        assert firsts[record.id].status == next(own, usual), record.id


def test_a_weak_record_or_revert_does_not_pad_a_good_answer(repo, store):
    said = {"Redis cluster": "Run one Redis cluster.", "Backups": "Copy each cluster nightly."}
    for number, (title, decision) in enumerate(said.items(), 1):
        text = NYGARD.format(number=number, title=title, status="Accepted", decision=decision)
        repo.write(f"docs/adr/000{number}-record.md", text)
    repo.commit_all()
    repo.write("a.py", "SIZE = 1\n")
    repo.commit_all("Rename the cluster")
    repo.git("revert", "--no-edit", "HEAD")
    found = store.recall("may I add a redis cluster?")
    assert (["Redis" in hit.thread.title for hit in found], found.omitted) == ([True], 2)
    assert len(store.recall("may I add a redis cluster?", limit=10)) == 3
    assert len(store.recall("cluster")) == 3
