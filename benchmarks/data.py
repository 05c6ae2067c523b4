"""Made-up threads, the same on every run, written as markdown, KT JSON or Backlog.md tasks."""

import json
import random
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import accumulate

# In a tenth of the threads, and in all of them.
SEARCH_WORD, COMMON_WORD = "throttling", "request"
WAITS = 5
_TAGS = ("api", "auth", "build", "cache", "ci", "database", "docs", "perf", "release", "ui")
_SYLLABLES = [first + second for first in "bdfgklmnprstvz" for second in "aeiou"]
_rng = random.Random(0)
_WORDS = ["".join(_rng.choices(_SYLLABLES, k=_rng.randint(1, 4))) for _ in range(20_000)]
# Zipf's law: the nth most common word comes up 1/n as often as the first.
_WEIGHTS = list(accumulate(1 / rank for rank in range(1, len(_WORDS) + 1)))
# A task in words of every frequency, and the same before a paste of 100 KB.
PROMPT = " ".join(["Why is", SEARCH_WORD, *(_WORDS[2**power] for power in range(1, 14))])
LONG_PROMPT = "\n".join(
    [PROMPT, *(" ".join(_rng.choices(_WORDS, cum_weights=_WEIGHTS, k=12)) for _ in range(1500))]
)[:100_000]
_START = datetime(2024, 1, 1, tzinfo=UTC)

BACKLOG_SETTINGS = """\
project_name: "benchmark"
default_status: "To Do"
statuses: ["To Do", "In Progress", "Done"]
labels: []
date_format: yyyy-mm-dd
remote_operations: false
auto_commit: false
task_prefix: "task"
"""


@dataclass
class Item:
    number: int
    title: str
    opened: str
    active: bool
    tags: list[str]
    context: str
    entries: list[tuple[str, str, str]]  # timestamp, type, content
    wait: dict[str, str]


def name_of(kind: str, number: int) -> str:
    return {"markdown": f"topic-{number}", "kt": f"KT-{number:03d}"}.get(kind, f"TASK-{number}")


def waiting_numbers(count: int) -> range:
    return range(2, count + 1, 10)[:WAITS]


def sentence(rng: random.Random, length: int, *first: str) -> str:
    return " ".join([*first, *rng.choices(_WORDS, cum_weights=_WEIGHTS, k=length)]).capitalize()


def items(count: int, entries: int) -> Iterator[Item]:
    """Numbered from 1. The first three of every ten are active."""
    rng = random.Random(count)
    words = partial(sentence, rng)

    for number in range(1, count + 1):
        active = (number - 1) % 10 < 3
        start = _START + timedelta(minutes=rng.randrange(500_000))
        opened, *moments = (_timestamp(start + timedelta(hours=n)) for n in range(entries + 1))
        types = rng.choices(("note", "finding", "decision", "question"), (4, 3, 2, 1), k=entries)
        if not active:
            types[-1] = "resolution"
        topic = [SEARCH_WORD] if number == 1 or rng.random() < 0.1 else []
        title = words(5)
        wait = {
            "what": title,
            "why": words(8),
            "predicate": f"test -e done-{number}",
            "opened_at": opened,
            "expected_by": _timestamp(datetime.now(UTC) + timedelta(days=365)),
            "owner": "agent-7",
        }
        yield Item(
            number,
            title,
            opened,
            active,
            tags=rng.sample(_TAGS, rng.randint(1, 3)) if number % 5 < 2 else [],
            context=words(72, COMMON_WORD, *topic) + ".",
            entries=[(at, type, words(36) + ".") for at, type in zip(moments, types, strict=True)],
            wait=wait if number in waiting_numbers(count) else {},
        )


def as_markdown(item: Item) -> tuple[str, str]:
    name = name_of("markdown", item.number)
    front = [f"tags: [{', '.join(item.tags)}]"] if item.tags else []
    if item.wait:
        front += [f"{key}: '{value}'" for key, value in {"id": name, **item.wait}.items()]
    blocks = [
        "\n".join([*(["---", *front, "---"] if front else []), f"# Thread: {item.title}"]),
        f"Status: {'in_progress' if item.active else 'resolved'}\n"
        f"Created: {item.opened[:10]}\nLast updated: {item.entries[-1][0][:10]}",
        "## Context",
        item.context,
        "## Sessions",
    ]
    day = None
    for at, type, content in item.entries:
        if day != at[:10]:
            day = at[:10]
            blocks.append(f"### Session {day}")
        blocks.append(f"- **{type}** ({at}, agent-7): {content}")
    questions = "\n".join(f"- {content}" for _, type, content in item.entries if type == "question")
    resolution = "" if item.active else item.entries[-1][2]
    blocks += ["## Open Questions", questions, "## Resolution", resolution]
    return f".planning/threads/{name}.md", "\n\n".join(filter(None, blocks)) + "\n"


def as_kt(item: Item) -> tuple[str, str]:
    name = name_of("kt", item.number)
    values = {
        "id": name,
        "title": item.title,
        "opened": item.opened,
        "status": "open" if item.active else "closed",
        **({} if item.active else {"closed": item.entries[-1][0]}),
        "tags": item.tags,
        **item.wait,
        "entries": [
            {"timestamp": at, "author": "agent-7", "type": type, "content": content}
            for at, type, content in [(item.opened, "note", item.context), *item.entries]
        ],
    }
    return f".aether/data/threads/{name}.json", json.dumps(values, indent=2) + "\n"


def as_backlog_task(item: Item) -> tuple[str, str]:
    notes = "\n\n".join(f"{type} ({at}, agent-7): {content}" for at, type, content in item.entries)
    created, updated = (at[:16].replace("T", " ") for at in (item.opened, item.entries[-1][0]))
    text = f"""\
---
id: {name_of("backlog", item.number)}
title: {item.title}
status: {"In Progress" if item.active else "Done"}
assignee: []
created_date: '{created}'
updated_date: '{updated}'
labels: [{", ".join(item.tags)}]
dependencies: []
ordinal: {item.number * 1000}
---

## Description

<!-- SECTION:DESCRIPTION:BEGIN -->
{item.context}
<!-- SECTION:DESCRIPTION:END -->

## Implementation Notes

<!-- SECTION:NOTES:BEGIN -->
{notes}
<!-- SECTION:NOTES:END -->
"""
    return f"backlog/tasks/task-{item.number} - {item.title.replace(' ', '-')}.md", text


WRITERS = {"markdown": as_markdown, "kt": as_kt, "backlog": as_backlog_task}


def _timestamp(moment: datetime) -> str:
    return moment.strftime("%Y-%m-%dT%H:%M:%SZ")
