"""Every command, with the module that declares it, and the help pages that list them."""

# name: (module in gitthreads.cli, summary). The module has `declare_NAME`, or just `declare`.
SECTIONS: dict[str, dict[str, tuple[str, str]]] = {
    "Threads": {
        "open": ("threads.open", "start a thread, and print its id"),
        "append": ("threads.append", "add a note, decision, next step or the like"),
        "retire": ("threads.append", "say that entries no longer apply"),
        "list": ("threads.listing", "list threads, the active ones by default"),
        "show": ("threads.show", "print a whole thread (also: status)"),
        "resume": ("threads.resume", "print a short briefing on one thread"),
        "search": ("threads.search", "find threads by their words, resolved ones too"),
        "recall": ("threads.recall", "answer a question from what the threads say"),
        "why": ("threads.why", "say what is known about a file, a folder or a line"),
        "audit": ("threads.audit", "go through what may no longer be true"),
        "log": ("threads.log", "print entries from all threads, newest first"),
        "browse": ("threads.browse", "see threads, decisions and rules in a browser"),
        "edit": ("threads.edit", "change a thread's title or tags"),
        "redact": ("threads.redact", "take a secret out of a thread"),
        "close": ("threads.close", "resolve threads"),
        "reopen": ("threads.close", "make a resolved thread active again"),
        "suggest-close": ("threads.suggest_close", "list threads that a phase has settled"),
        "commit": ("threads.commit_and_index", "commit thread, index and ledger files only"),
        "index": ("threads.commit_and_index", "regenerate index.json"),
    },
    "Sessions": {
        "surface": ("sessions.surface", "say what is active; silent if nothing is"),
        "handoff": ("sessions.handoff", "write a prompt for a reader with no context"),
        "route": ("sessions.route", "the one entry point for a slash command"),
    },
    "Waits": {
        "add": ("waits.manage", "open a thread that waits for something"),
        "check": ("waits.check", "run the waits' predicates now"),
        "wait": ("waits.check", "block until a wait is met"),
        "snooze": ("waits.manage", "move a wait's deadline"),
        "trust": ("waits.trust", "read a predicate and approve it"),
        "is": ("waits.manage", "answer a built-in predicate"),
        "import": ("waits.manage", "bring in a CogOS registry"),
    },
    "Reviews": {
        "ledger": ("reviews.ledger", "count review findings, and promote them to rules"),
        "pr": ("reviews.pr", "work through a pull request's review threads"),
    },
    "Rules": {
        "rules": ("rules", "list the rules that bind here"),
        "lint": ("rules", "find where a branch breaks them"),
    },
    "Branches": {
        "verify": ("branches.reports", "prove that a branch only adds"),
        "diff": ("branches.reports", "tell a reviewer what a branch does"),
        "fold": ("branches.fold", "move fragments into their files"),
        "reconcile": ("branches.merging", "fix conflicted threads after a merge"),
        "merge-driver": ("branches.merging", "merge one file (git calls this)"),
    },
    "Watch": {
        "seat": ("watch.seats", "register, wake or restart an agent's seat"),
        "send": ("watch.cards", "send a card to a seat"),
        "inbox": ("watch.cards", "list the cards not yet acknowledged"),
        "ack": ("watch.cards", "acknowledge cards"),
        "heartbeat": ("watch.seats", "run a command at intervals"),
        "roster": ("watch.seats", "say who is working, idle or unreachable"),
        "tick": ("watch.seats", "one wake cycle; silent when all is well"),
    },
    "Set-up": {
        "init": ("setup.init", "set up folders, ignore rules and the merge driver"),
        "install": ("setup.install", "add hooks and skills to a coding agent"),
        "uninstall": ("setup.install", "take them out again"),
        "doctor": ("setup.doctor", "find what is silently not working"),
        "completion": ("setup.completion", "print completions for bash, zsh or fish"),
        "mcp": ("setup.mcp", "serve the library to an agent over stdio"),
        "hook": ("setup.hook", "answer an agent's hook (the agent calls this)"),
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
        rows += [f"  {name:<{width}}{COMMANDS[name][1]}" for name in names]
    return rows
