"""Every command, with the module that declares it, and the help pages that list them."""

PLUMBING = "Called by git or an agent"
# name: (module in gitthreads.cli, summary). The module has `declare_NAME`, or just `declare`.
SECTIONS: dict[str, dict[str, tuple[str, str]]] = {
    "Threads": {
        "open": ("threads.open", "start a thread, and print its id"),
        "append": ("threads.append", "add a decision, dead end, next step, rule or note"),
        "retire": ("threads.append", "say that entries no longer apply"),
        "list": ("threads.listing", "list threads, the active ones by default"),
        "show": ("threads.show", "print a whole thread (also: status)"),
        "resume": ("threads.resume", "print a short briefing on one thread"),
        "search": ("threads.search", "find threads by their words, resolved ones too"),
        "recall": ("threads.recall", "answer a question from threads, records and history"),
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
    },
    "Waits": {
        "add": ("waits.manage", "open a thread that waits for something"),
        "check": ("waits.check", "run the waits' predicates now"),
        "wait": ("waits.check", "block until a wait is met"),
        "snooze": ("waits.manage", "move a wait's deadline"),
        "trust": ("waits.trust", "read a predicate and approve it"),
        "is": ("waits.manage", "answer a built-in predicate"),
        "import": ("waits.manage", "bring in the waits of another tool (CogOS)"),
    },
    "Reviews": {
        "ledger": ("reviews.ledger", "count review findings, and promote them to rules"),
        "pr": ("reviews.pr", "work through a pull request's review threads"),
    },
    "Rules": {
        "rules": ("rules", "list the rules that bind here"),
        "lint": ("rules", "find where a branch breaks a rule"),
    },
    "Branches": {
        "verify": ("branches.reports", "prove that a branch only adds"),
        "diff": ("branches.reports", "tell a reviewer what a branch does"),
        "fold": ("branches.fold", "move fragments into their files"),
        "reconcile": ("branches.merging", "fix conflicted threads after a merge"),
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
        "init": ("setup.init", "set up this repository, and say what it already knows"),
        "link": ("setup.link", "read another clone's threads and rules here"),
        "install": ("setup.install", "set up this repository and your coding agents"),
        "uninstall": ("setup.install", "take gitthreads out of a coding agent"),
        "doctor": ("setup.doctor", "find what is silently not working"),
        "completion": ("setup.completion", "print completions for bash, zsh or fish"),
    },
    PLUMBING: {
        "hook": ("setup.hook", "answer an agent's hook"),
        "mcp": ("setup.mcp", "serve the library to an agent over stdio"),
        "route": ("sessions.route", "the one entry point for a slash command"),
        "merge-driver": ("branches.merging", "merge one file"),
    },
}
COMMANDS = {name: entry for section in SECTIONS.values() for name, entry in section.items()}
ALIASES = {"status": "show"}

# For commands that overlap: when to use the other.
INSTEAD = {
    "recall": "To find the threads that hold exact words, use `search`.",
    "search": "To ask in your own words, and of history too, use `recall`.",
    "show": "For only what still stands, and what to do next, use `resume`.",
    "resume": "For every entry, corrected ones too, use `show`.",
    "surface": "For a longer prompt to paste where no hook runs, use `handoff`.",
    "handoff": "For the few lines that each session starts with, use `surface`.",
}

_USAGE = "usage: gitthreads [-C PATH] COMMAND [ARGUMENTS]"
# It must fit a terminal of 24 lines, with the prompt that follows it.
_IN_ORDER_OF_USE = {
    "Set up, and ask": ["install", "recall", "why"],
    "Write it down": ["open", "append", "close", "commit"],
    "Come back to it": ["list", "resume", "lint", "audit", "browse"],
}


def short_help() -> str:
    about = "Keeps decisions, dead ends and rules in git, and brings them back."
    footer = "`gitthreads help --all` lists the rest; `COMMAND --help` gives an example."
    return "\n".join([about, _USAGE, *_rows(_IN_ORDER_OF_USE), "", footer])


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
