"""Every command: its help section, the function that declares it, and one line about it."""

# name: (module in gitthreads.cli, function, summary)
SECTIONS: dict[str, dict[str, tuple[str, str, str]]] = {
    "Threads": {
        "open": ("write", "declare_open", "start a thread, and print its id"),
        "append": ("write", "declare_append", "add a note, decision, finding or question"),
        "list": ("listing", "declare", "list threads, the active ones by default"),
        "show": ("read", "declare_show", "print a whole thread (also: status)"),
        "resume": ("read", "declare_resume", "print a short briefing on one thread"),
        "search": ("search", "declare", "find threads by their words, resolved ones too"),
        "close": ("write", "declare_close", "resolve threads"),
        "reopen": ("write", "declare_reopen", "make a resolved thread active again"),
        "suggest-close": ("listing", "declare_suggest", "list threads that a phase has settled"),
        "commit": ("upkeep", "declare_commit", "commit thread, index and ledger files only"),
        "index": ("upkeep", "declare_index", "regenerate index.json"),
    },
    "Sessions": {
        "surface": ("session", "declare_surface", "say what is active; silent if nothing is"),
        "handoff": ("session", "declare_handoff", "write a prompt for a reader with no context"),
        "route": ("session", "declare_route", "the one entry point for a slash command"),
    },
    "Waits": {
        "add": ("waits", "declare_add", "open a thread that waits for something"),
        "check": ("check", "declare_check", "run the waits' predicates now"),
        "wait": ("check", "declare_wait", "block until a wait is met"),
        "snooze": ("waits", "declare_snooze", "move a wait's deadline"),
        "trust": ("trust", "declare", "read a predicate and approve it"),
        "is": ("waits", "declare_is", "answer a built-in predicate"),
        "import": ("waits", "declare_import", "bring in a CogOS registry"),
    },
    "Reviews": {
        "ledger": ("ledger", "declare", "count review findings, and promote them to rules"),
        "pr": ("pr", "declare", "work through a pull request's review threads"),
    },
    "Branches": {
        "verify": ("branches", "declare_verify", "prove that a branch only adds"),
        "diff": ("branches", "declare_diff", "tell a reviewer what a branch does"),
        "reconcile": ("branches", "declare_reconcile", "mend conflicted threads after a merge"),
        "merge-driver": ("branches", "declare_merge_driver", "merge one file (git calls this)"),
    },
    "Watch": {
        "seat": ("seats", "declare_seat", "register, wake or restart an agent's seat"),
        "send": ("cards", "declare_send", "send a card to a seat"),
        "inbox": ("cards", "declare_inbox", "list the cards not yet acknowledged"),
        "ack": ("cards", "declare_ack", "acknowledge cards"),
        "heartbeat": ("seats", "declare_heartbeat", "run a command at intervals"),
        "roster": ("seats", "declare_roster", "say who is working, idle or unreachable"),
        "tick": ("seats", "declare_tick", "one wake cycle; silent when all is well"),
    },
    "Set-up": {
        "init": ("init", "declare", "set up folders, ignore rules and the merge driver"),
        "install": ("install", "declare_install", "add hooks and skills to a coding agent"),
        "uninstall": ("install", "declare_uninstall", "take them out again"),
        "doctor": ("doctor", "declare", "find what is silently not working"),
        "completion": ("completion", "declare", "print completions for bash, zsh or fish"),
        "mcp": ("mcp", "declare", "serve the library to an agent over stdio"),
        "hook": ("hook", "declare", "answer an agent's hook (the agent calls this)"),
    },
}
COMMANDS = {name: entry for section in SECTIONS.values() for name, entry in section.items()}
ALIASES = {"status": "show"}
