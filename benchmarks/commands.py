"""What is timed, what it must print, and its targets."""

from dataclasses import dataclass

from data import COMMON_WORD, LONG_PROMPT, PROMPT, SEARCH_WORD

TARGET_SIZES = (1_000, 10_000)
TIMES_BACKLOG = {1_000: 15, 10_000: 40}
COLD_LIST = {"threads": 10_000, "seconds": 3, "megabytes": 200}


@dataclass(frozen=True)
class Command:
    """`{id}` stands for the first thread's id, `{run}` for a number that is new on each run."""

    words: tuple[str, ...]
    prints: str | None  # None: nothing at all
    targets: tuple[float, float] | None  # multiples of P, at the two target sizes
    writes: bool = False
    backlog: tuple[str, ...] = ()
    prompt: str = ""  # `{title}` stands for the first thread's title


_ID = "{prefix}"
COMMANDS = {
    "warn": Command(("hook", "warn"), None, (2.5, 6)),
    "prompt": Command(("hook", "prompt"), "{id}", (4, 9), prompt="Look at {title} again"),
    "prompt-silent": Command(("hook", "prompt"), None, (4, 9), prompt="run the tests"),
    "prompt-task": Command(("hook", "prompt"), "", (4, 9), prompt=PROMPT),
    "prompt-long": Command(("hook", "prompt"), "", (4, 9), prompt=LONG_PROMPT),
    "recall": Command(("recall", PROMPT), _ID, (5, 10)),
    "show": Command(("show", "{id}"), SEARCH_WORD, (4, 4), backlog=("task", "view", "{id}")),
    "list": Command(("list",), "{id}", (5, 10), backlog=("task", "list", "-s", "In Progress")),
    "search": Command(
        ("search", SEARCH_WORD), _ID, (5, 10), backlog=("search", SEARCH_WORD, "--limit", "20")
    ),
    "search-common": Command(("search", COMMON_WORD), _ID, (5, 10)),
    "surface": Command(("surface",), "Active threads", (5, 10)),
    "handoff": Command(("handoff",), _ID, (10, 16)),
    "session-start": Command(("hook", "session-start"), "Active threads", (10, 16)),
    "append": Command(
        ("append", "{id}", "Measured again, run {run}"),
        "{id}",
        (4, 4),
        writes=True,
        backlog=("task", "edit", "{id}", "--append-notes", "Measured again, run {run}"),
    ),
    "open": Command(("open", "Topic new {run}", "--context", "Why"), _ID, (4, 4), writes=True),
}
LONG_THREAD_COMMANDS = ("show", "list", "search", "append")


def target_of(name: str, kind: str, threads: int) -> float | None:
    """The most that a warm run may take, as a multiple of P."""
    targets = COMMANDS[name].targets
    if kind == "kt":  # a KT write also rewrites index.json
        targets = {"append": COMMANDS["list"].targets, "open": None, "show": None}.get(
            name, targets
        )
    if targets is None or threads not in TARGET_SIZES:
        return None
    return targets[TARGET_SIZES.index(threads)]
