"""Every reader says the same about what stands."""

import random
import re
from dataclasses import dataclass, field

import pytest

from tests.support.readers import BRIEFINGS, read_everything

CODE = "src/db.py"
MARKED = r'(?i)corrected|retired|struck|superseded(?!_by": null)|no longer'
PAGES = ("thread page", "decisions page")
ABOUT_CODE = ("why", "file", "diff", "mcp why")
IN_FULL = ("resume", "show", "show --type", "log", "search", "recall", "mcp thread", "thread page")
HEAD = "# Connection pool\n\nStatus: {}\nCreated: 2026-05-04\nLast updated: 2026-05-04\n\n"


@dataclass
class Case:
    """A typed file or None, and then commands. The rest is what readers must say."""

    typed: str | None
    commands: list
    words: str
    # Text that some readers must give, and a pattern that must match wherever any reader gives it.
    given: dict = field(default_factory=dict)
    beside: dict = field(default_factory=dict)
    # Text that no reader may give unmarked, and that the briefings may not give at all.
    withdrawn: tuple = ()
    # A pattern that no piece of these readers may match.
    never: dict = field(default_factory=dict)


def add(text, *flags):
    return ("append", "pool", text, *flags)


def close(text):
    return ("close", "pool", "--resolution", text)


CASES = {
    "a corrected resolution": Case(
        None,
        [close("pool size 500"), add("pool size 64", "--corrects=1")],
        "pool size",
        given={"size 64": (*IN_FULL, "handoff", "list", "diff", "list page", "mcp search")},
        withdrawn=("size 500",),
    ),
    "a corrected answer": Case(
        None,
        [
            add("Which driver?", "--type=question"),
            add("driver alpha", "--answers=1"),
            add("driver gamma", "--corrects=2"),
        ],
        "driver",
        given={"driver gamma": ("resume", "show", "recall", "thread page")},
        withdrawn=("driver alpha",),
    ),
    "a chain of corrections": Case(
        None,
        [
            add("timeout one", "--type=decision", f"--file={CODE}:1"),
            *(
                add(f"timeout {word}", f"--corrects={n}")
                for n, word in enumerate(("two", "six"), 1)
            ),
            add("timeout ten", "--corrects=3"),
        ],
        "timeout",
        given={"timeout ten": (*IN_FULL, *ABOUT_CODE, *BRIEFINGS, *PAGES, "prompt")},
        withdrawn=("timeout one", "timeout two", "timeout six"),
    ),
    "a corrected question": Case(
        None,
        [
            add("Is it leaking rows?", "--type=question"),
            add("Is it leaking sockets?", "--corrects=1"),
        ],
        "leaking",
        given={"leaking sockets": (*IN_FULL, *BRIEFINGS)},
        withdrawn=("leaking rows",),
        never={r"(?i)open.*leaking rows|leaking rows.*\bopen\b": ("resume", "show", "thread page")},
    ),
    "a corrected constraint keeps its kind, and its old words are marked": Case(
        None,
        [
            add("Avoid pgbouncer", "--type=constraint", f"--file={CODE}:1"),
            add("Avoid every proxy", "--corrects=1"),
        ],
        "pgbouncer",
        given={"pgbouncer": ("search", "mcp search"), "every proxy": (*BRIEFINGS, *ABOUT_CODE)},
        beside={"every proxy": ("(?i)constraint", ("resume", "surface", "log", *ABOUT_CODE))},
        withdrawn=("Avoid pgbouncer",),
    ),
    "a retired constraint": Case(
        None,
        [add("Avoid pgbouncer", "--type=constraint", f"--file={CODE}:1"), ("retire", "pool", "1")],
        "pgbouncer",
        given={"Avoid pgbouncer": ("show", "log", "search", "recall", "thread page")},
        withdrawn=("Avoid pgbouncer",),
        never={"pgbouncer": ("resume", "prompt", "decisions page", *ABOUT_CODE)},
    ),
    "a constraint in a closed thread that another supersedes": Case(
        None,
        [
            add("Avoid pgbouncer", "--type=constraint", f"--file={CODE}:1"),
            close("Done"),
            ("open", "Successor", "--context", "Supersedes: pool"),
        ],
        "pgbouncer",
        given={"Avoid pgbouncer": (*IN_FULL, *ABOUT_CODE, *PAGES, "prompt")},
        withdrawn=("Avoid pgbouncer",),
    ),
    "a non-goal keeps its heading": Case(
        HEAD.format("open") + f"## Non-goals\n\n- Rewriting the pool in `{CODE}`\n",
        [],
        "rewriting",
        given={"Rewriting": (*IN_FULL, "why", "file", *BRIEFINGS, *PAGES, "prompt")},
        beside={
            "Rewriting": (
                "Non-goals",
                (
                    "resume",
                    "log",
                    "search",
                    "recall",
                    "prompt",
                    "decisions page",
                    *ABOUT_CODE,
                    *BRIEFINGS,
                ),
            )
        },
    ),
    "a decision that is retired from a session's note": Case(
        HEAD.format("open")
        + "## Session 2026-05-04\n\n- The pool is slow.\n- Decided to keep\n  **ten** sockets.\n",
        [("retire", "pool", "t468c64")],
        "sockets",
        given={"sockets": ("search", "recall"), "pool is slow": ("resume", "log")},
        never={
            r"^(?!.*retired).*sockets": ("search", "recall", "prompt", "resume", "log", *BRIEFINGS)
        },
    ),
    "prose has one kind": Case(
        HEAD.format("open")
        + f"## Notes\n\nNever retry in `{CODE}`.\n\n"
        + f"We tried a lock in `{CODE}`, and it didn't work.\n",
        [],
        "retry",
        given={
            "Never retry": ("resume", "log", "why", "file"),
            "We tried": ("resume", "log", "why"),
        },
        beside={
            "Never retry": (
                "(?i)constraint",
                ("resume", "log", "recall", "surface", "decisions page", *ABOUT_CODE),
            ),
            "We tried": (
                "(?i)dead.end",
                ("resume", "log", "recall", "surface", "decisions page", *ABOUT_CODE),
            ),
        },
    ),
    "a closed thread's rules": Case(
        HEAD.format("resolved") + f"## Rules\n\n- Keep ten sockets in `{CODE}`\n",
        [],
        "sockets",
        given={"ten sockets": (*IN_FULL, "why", "file", *BRIEFINGS, *PAGES)},
    ),
    "a closeout is the resolution": Case(
        HEAD.format("resolved")
        + "## Context\n\nIt is slow.\n\nVerdict: wait and see\n\n"
        + "## Closeout (Phase 9)\n\nShipped a bigger pool.\n",
        [],
        "shipped",
        given={"bigger pool": (*IN_FULL, "list", "handoff", "list page")},
        beside={"bigger pool": ("(?i)resolution", ("resume", "log", "recall"))},
        never={"wait and see": ("resume", "list", "recall", "list page", *BRIEFINGS)},
    ),
    "a note does not move a typed date": Case(
        HEAD.format("open") + f"## Decisions\n\n- Ten sockets in `{CODE}`\n",
        [add("Nothing new")],
        "sockets",
        given={"Ten sockets": ("log", "why", "file", "recall", "decisions page", "overview page")},
        beside={
            "Ten sockets": (
                "2026-05-04|4 May 2026",
                ("log", "recall", "prompt", "decisions page", *ABOUT_CODE),
            )
        },
    ),
    "a path inside another's name": Case(
        HEAD.format("open")
        + "## Decisions\n\n- One reader in `src/db/data.py:2`\n\n## Notes\n\nSee `a.py` too.\n",
        [],
        "reader",
        given={"One reader": ("resume", "decisions page")},
        never={
            "One reader.*changed|changed.*One reader": (
                "resume",
                "recall",
                "decisions page",
                "overview page",
            )
        },
    ),
    "a thread that says that it is superseded": Case(
        HEAD.format("superseded by the new pool") + f"## Decisions\n\n- Ten sockets in `{CODE}`\n",
        [],
        "sockets",
        given={"Ten sockets": (*IN_FULL, "why", "file", *PAGES)},
        withdrawn=("Ten sockets",),
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_every_reader_agrees(repo, store, name):
    case, files = CASES[name], (CODE, "a.py")
    for path in (*files, "src/db/data.py"):
        repo.write(path, "size = 1\nlimit = 2\n")
    repo.git("tag", "start", repo.commit_all())
    if case.typed:
        repo.write(".planning/threads/pool.md", case.typed)
    else:
        store.open("Connection pool", id="pool")
    for command in case.commands:
        repo.run(*command)
    repo.commit_all()
    for path in files:
        repo.write(path, "size = 3\nlimit = 2\n")
    repo.commit_all()
    readers = read_everything(repo, store, "pool", case.words, CODE)
    assert list(faults(case, readers)) == []


def faults(case, readers):
    def giving(text, names):
        return [(name, piece) for name in names for piece in readers[name] if text in piece]

    for text, names in case.given.items():
        yield from (f"{name} lacks {text!r}" for name in names if not giving(text, [name]))
    for text, (pattern, names) in case.beside.items():
        for name, piece in giving(text, names):
            if not re.search(pattern, " ".join(readers[name]) if "handoff" in name else piece):
                yield f"{name} gives {piece!r} without {pattern!r}"
    for text in case.withdrawn:
        for name, piece in giving(text, readers):
            # These are about one thread, and say at their top what supersedes it.
            whole = " ".join(readers[name][:4]) * (name in ("resume", "mcp thread", "show"))
            if name in BRIEFINGS or not re.search(MARKED, piece + whole):
                yield f"{name} gives {piece!r} as if it stood"
    for pattern, names in case.never.items():
        found = ((name, p) for name in names for p in readers[name] if re.search(pattern, p))
        yield from (f"{name} gives {piece!r}" for name, piece in found)


def test_lessons_are_what_stands(repo, store):
    store.open("Connection pool", id="pool")
    for command in (
        add("Avoid pgbouncer", "--type=constraint"),
        add("Avoid every proxy", "--corrects=1"),
        add("Ten sockets", "--type=decision"),
        ("retire", "pool", "3"),
        ("open", "Successor", "--context", "Supersedes: pool"),
        (*close("Done"), "--learn"),
    ):
        repo.run(*command)
    lessons = re.findall(r"(?m)^- .*", repo.read("LEARNINGS.md"))
    assert lessons[1:] == ["- **Constraint (superseded by successor):** Avoid every proxy"]


def test_a_second_close_says_which_lessons_no_longer_stand(repo, store):
    store.open("Connection pool", id="pool")
    again = [("reopen", "pool", "--reason=Wrong"), (*close("Size 50"), "--learn")]
    for command in (
        add("Ten sockets", "--type=decision"),
        (*close("Size 500"), "--learn"),
        ("retire", "pool", "1"),
        *again * 2,
    ):
        repo.run(*command)
    assert re.findall(r"(?m)^- .*", repo.read("LEARNINGS.md"))[2:] == [
        "- **Resolution:** Size 50",
        "- **No longer stands:** Ten sockets",
        "- **No longer stands:** Size 500",
    ]


def test_a_lesson_that_was_said_again_still_stands(repo, store):
    store.open("Connection pool", id="pool")
    for command in (
        add("Ten sockets", "--type=decision"),
        (*close("Done"), "--learn"),
        add("Ten sockets", "--corrects=1", "--applies-to=src/"),
        ("reopen", "pool", "--reason=More"),
        (*close("Done"), "--learn"),
    ):
        repo.run(*command)
    assert "No longer stands" not in repo.read("LEARNINGS.md")


def test_the_resolution_that_stands_comes_before_one_that_was_reopened(repo, store):
    store.open("Connection pool", id="pool")
    for command in (close("Use pgbouncer"), ("reopen", "pool", "--reason=No"), close("No proxy")):
        repo.run(*command)
    [hit] = store.recall("pgbouncer")
    assert [one.text for one in hit.entries] == ["No proxy", "Use pgbouncer"]


KINDS = ("note", "decision", "finding", "question", "next", "dead-end", "constraint")
TYPED = {"Constraints": "constraint", "Decisions": "decision", "Next steps": "next"}
MUST_GIVE = {
    "constraint": ("resume", "log", "thread page", *BRIEFINGS),
    "decision": ("resume", "log", "thread page", "decisions page"),
    "resolution": ("resume", "show", "list", "handoff"),
    "next": ("resume", "show"),
    "question": ("resume", "show"),
}


class RandomEdits:
    """Edits one thread, and keeps its own plain record of what should stand."""

    def __init__(self, repo, store, seed):
        self.repo, self.store, self.choose = repo, store, random.Random(seed).choice
        self.kinds, self.ids, self.retirements = {}, {}, {}
        self.withdrawn, self.settled = set(), set()

    def standing(self, *kinds):
        ended = self.withdrawn | self.settled
        return [text for text, kind in self.kinds.items() if kind in kinds and text not in ended]

    def run(self, *command):
        self.repo.run(*command)
        return self.store.get("pool").entries[-1].id

    def say(self, kind, *flags):
        text = f"socket w{len(self.kinds):02}x"
        self.kinds[text] = kind
        self.ids[text] = self.run(*(add(text, *flags) if flags else close(text)))

    def edit(self):
        action = self.choose(["add", "correct", "retire"] * 3 + ["undo", "settle", "keep", "close"])
        is_active, known = self.store.get("pool").active, self.standing(*KINDS)
        if action == "add" and is_active:
            about = self.choose([(), (f"--file={CODE}:1",), ("--applies-to=src/",)])
            self.say(kind := self.choose(KINDS), f"--type={kind}", *about)
        elif action == "correct" and (texts := self.standing(*KINDS, "resolution")):
            self.withdrawn.add(text := self.choose(texts))
            self.say(self.kinds[text], f"--corrects={self.ids[text]}")
        elif action == "retire" and known:
            self.withdrawn.add(text := self.choose(known))
            self.retirements[text] = self.run("retire", "pool", self.ids[text])
        elif action == "undo" and self.retirements:
            self.withdrawn.remove(text := self.choose(list(self.retirements)))
            self.run("retire", "pool", self.retirements.pop(text))
        elif action == "settle" and is_active and (texts := self.standing("next", "question")):
            self.settled.add(text := self.choose(texts))
            flag = "done" if self.kinds[text] == "next" else "answers"
            self.say("settling", f"--{flag}={self.ids[text]}")
        elif action == "keep" and known:
            self.run("append", "pool", f"--confirms={self.ids[self.choose(known)]}")
        elif action == "close" and is_active:
            self.say("resolution")
        elif action == "close":
            self.settled.update(self.standing("resolution"))
            self.run("reopen", "pool", "--reason=Again")


@pytest.mark.parametrize("seed", range(3))
def test_every_reader_agrees_after_random_edits(repo, store, seed):
    repo.write(CODE, "size = 1\nlimit = 2\n")
    repo.git("tag", "start", repo.commit_all())
    edits = RandomEdits(repo, store, seed)
    if seed % 3:
        typed = "".join(f"## {name}\n\n- socket {kind}x\n\n" for name, kind in TYPED.items())
        repo.write(".planning/threads/pool.md", HEAD.format("open") + typed)
        for one in store.statements("pool", kind=TYPED.values()):
            edits.kinds[text := f"socket {one.kind}x"], edits.ids[text] = one.kind, one.id
    else:
        store.open("Connection pool", format="kt")
    if seed % 3 == 2:
        repo.run("init", "--fragments")
        repo.commit_all()
    for _ in range(20):
        edits.edit()
    repo.commit_all()
    repo.write(CODE, "size = 3\nlimit = 2\n")
    repo.commit_all()
    ended = () if store.get("pool").active else ("next", "question")
    given = {
        text: MUST_GIVE[edits.kinds[text]] for text in edits.standing(*MUST_GIVE.keys() - ended)
    }
    never = dict.fromkeys(edits.settled, (*BRIEFINGS, "resume", "list"))
    readers = read_everything(repo, store, "pool", "socket", CODE)
    # These give the author's own text as it was typed, below a list of what no longer stands.
    for name in ("show", "thread page"):
        listed = " ".join(
            piece for piece in readers[name] if "Written below" in piece or "struck" in piece
        )
        typed = [text for text in edits.withdrawn if edits.ids[text][0] == "t" and text in listed]
        readers[name] = [
            piece for piece in readers[name] if not any(text in piece for text in typed)
        ]
    case = Case(None, [], "socket", given, withdrawn=tuple(edits.withdrawn), never=never)
    assert list(faults(case, readers)) == []
