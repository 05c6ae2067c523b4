"""Every command, with the function that declares it, and the help pages that list them."""

# name: (module in gitthreads.cli, function, summary)
SECTIONS: dict[str, dict[str, tuple[str, str, str]]] = {
    "Threads": {
        "open": ("threads.open", "declare", "start a thread, and print its id"),
        "append": (
            "threads.append",
            "declare_append",
            "add a note, decision, next step or the like",
        ),
        "retire": ("threads.append", "declare_retire", "say that entries no longer apply"),
        "list": ("threads.listing", "declare", "list threads, the active ones by default"),
        "show": ("threads.show", "declare", "print a whole thread (also: status)"),
        "resume": ("threads.resume", "declare", "print a short briefing on one thread"),
        "search": ("threads.search", "declare", "find threads by their words, resolved ones too"),
        "recall": ("threads.recall", "declare", "answer a question from what the threads say"),
        "why": ("threads.why", "declare", "say what is known about a file, a folder or a line"),
        "log": ("threads.log", "declare", "print entries from all threads, newest first"),
        "browse": ("threads.browse", "declare", "see threads, decisions and rules in a browser"),
        "edit": ("threads.edit", "declare", "change a thread's title or tags"),
        "redact": ("threads.redact", "declare", "take a secret out of a thread"),
        "close": ("threads.close", "declare_close", "resolve threads"),
        "reopen": ("threads.close", "declare_reopen", "make a resolved thread active again"),
        "suggest-close": (
            "threads.suggest_close",
            "declare",
            "list threads that a phase has settled",
        ),
        "commit": (
            "threads.commit_and_index",
            "declare_commit",
            "commit thread, index and ledger files only",
        ),
        "index": ("threads.commit_and_index", "declare_index", "regenerate index.json"),
    },
    "Sessions": {
        "surface": (
            "sessions.surface",
            "declare",
            "say what is active; silent if nothing is",
        ),
        "handoff": (
            "sessions.handoff",
            "declare",
            "write a prompt for a reader with no context",
        ),
        "route": ("sessions.route", "declare", "the one entry point for a slash command"),
    },
    "Waits": {
        "add": ("waits.manage", "declare_add", "open a thread that waits for something"),
        "check": ("waits.check", "declare_check", "run the waits' predicates now"),
        "wait": ("waits.check", "declare_wait", "block until a wait is met"),
        "snooze": ("waits.manage", "declare_snooze", "move a wait's deadline"),
        "trust": ("waits.trust", "declare", "read a predicate and approve it"),
        "is": ("waits.manage", "declare_is", "answer a built-in predicate"),
        "import": ("waits.manage", "declare_import", "bring in a CogOS registry"),
    },
    "Reviews": {
        "ledger": ("reviews.ledger", "declare", "count review findings, and promote them to rules"),
        "pr": ("reviews.pr", "declare", "work through a pull request's review threads"),
    },
    "Branches": {
        "verify": ("branches.reports", "declare_verify", "prove that a branch only adds"),
        "diff": ("branches.reports", "declare_diff", "tell a reviewer what a branch does"),
        "fold": ("branches.fold", "declare_fold", "move fragments into their files"),
        "reconcile": (
            "branches.merging",
            "declare_reconcile",
            "fix conflicted threads after a merge",
        ),
        "merge-driver": (
            "branches.merging",
            "declare_merge_driver",
            "merge one file (git calls this)",
        ),
    },
    "Watch": {
        "seat": ("watch.seats", "declare_seat", "register, wake or restart an agent's seat"),
        "send": ("watch.cards", "declare_send", "send a card to a seat"),
        "inbox": ("watch.cards", "declare_inbox", "list the cards not yet acknowledged"),
        "ack": ("watch.cards", "declare_ack", "acknowledge cards"),
        "heartbeat": ("watch.seats", "declare_heartbeat", "run a command at intervals"),
        "roster": ("watch.seats", "declare_roster", "say who is working, idle or unreachable"),
        "tick": ("watch.seats", "declare_tick", "one wake cycle; silent when all is well"),
    },
    "Set-up": {
        "init": ("setup.init", "declare", "set up folders, ignore rules and the merge driver"),
        "install": ("setup.install", "declare_install", "add hooks and skills to a coding agent"),
        "uninstall": ("setup.install", "declare_uninstall", "take them out again"),
        "doctor": ("setup.doctor", "declare", "find what is silently not working"),
        "completion": ("setup.completion", "declare", "print completions for bash, zsh or fish"),
        "mcp": ("setup.mcp", "declare", "serve the library to an agent over stdio"),
        "hook": ("setup.hook", "declare", "answer an agent's hook (the agent calls this)"),
    },
}
COMMANDS = {name: entry for section in SECTIONS.values() for name, entry in section.items()}
ALIASES = {"status": "show"}

_USAGE = "usage: gitthreads [-C PATH] COMMAND [ARGUMENTS]"
# The first screen must fit a terminal of 24 lines, with the prompt that follows it.
_EVERYDAY = {
    "Set up": ["init", "install"],
    "Write it down": ["open", "append", "close", "commit"],
    "Get it back": ["list", "resume", "recall", "why", "browse"],
}


def first_screen() -> str:
    return "\n".join(
        [
            "Keeps decisions, findings and next steps in git, and brings them back.",
            _USAGE,
            *_rows(_EVERYDAY),
            "",
            'Start with `gitthreads open "What you are working on"`.',
            "`gitthreads --help` lists every command; `COMMAND --help` gives an example.",
        ]
    )


def all_commands() -> str:
    sections = {section: list(commands) for section, commands in SECTIONS.items()}
    footer = "`gitthreads COMMAND --help` gives a command's flags and an example."
    return "\n".join([_USAGE, *_rows(sections), "", footer])


def _rows(sections: dict[str, list[str]]) -> list[str]:
    width = 2 + max(len(name) for names in sections.values() for name in names)
    rows = []
    for section, names in sections.items():
        rows += ["", f"{section}:"]
        rows += [f"  {name:<{width}}{COMMANDS[name][2]}" for name in names]
    return rows
