"""What to suggest for a word that is not a command: by its meaning, else by its spelling."""

from collections.abc import Iterable
from difflib import SequenceMatcher

from gitthreads.cli.registry import ALIASES, COMMANDS

# A command, and the words that people and other tools use for it. A word may stand in several rows.
_OTHER_WORDS = {
    "open": "new create start begin track",
    "append": "note comment write record remember save jot learn update",
    "append --type decision": "decide decision",
    "append --type finding": "finding",
    "append --type question": "question ask",
    "append --type next": "next todo task",
    "append --type dead-end": "dead-end",
    "append --type constraint": "constraint",
    "append --answers": "answer reply",
    "append --corrects": "correct amend undo",
    "append --confirms": "confirm",
    "append --file": "cite",
    "list": "ls threads active",
    "list --stale": "stale",
    "show": "cat view read get print info inspect",
    "resume": "continue pickup summary",
    "search": "find grep",
    "recall": "ask query lookup memory remember",
    "why": "blame explain annotate",
    "log": "history timeline recent activity",
    "log --type decision": "decisions adr",
    "log --type constraint": "constraints",
    "edit": "rename retitle mv move tag untag label update",
    "redact": "scrub secret forget delete remove rm",
    "close": "done finish resolve complete end archive delete remove rm",
    "close --duplicate-of": "duplicate dedupe",
    "reopen": "restore unclose",
    "commit": "save sync push",
    "index": "reindex",
    "browse": "export web ui gui html site serve server dashboard board view publish",
    "surface": "prime context brief briefing summary",
    "handoff": "export dump handover",
    "add": "remind await",
    "check": "poll overdue waits",
    "snooze": "postpone defer extend delay",
    "trust": "approve allow",
    "trust --revoke": "revoke untrust",
    "ledger checklist": "checklist",
    "ledger promote": "promote",
    "ledger report": "report stats",
    "pr": "review",
    "verify": "validate",
    "diff": "changes compare",
    "fold": "compact",
    "init --fragments": "fragments",
    "reconcile": "merge conflicts",
    "seat ring": "ring wake",
    "send": "message mail tell",
    "roster": "who agents seats",
    "tick": "watch",
    "init": "setup config configure",
    "install": "setup hooks onboard upgrade",
    "doctor": "health diagnose fix repair debug",
    "--help": "commands usage man",
    "--version": "version",
}


def suggest_commands(word: str) -> list[str]:
    meanings: dict[str, list[str]] = {}
    for command, words in _OTHER_WORDS.items():
        for other in words.split():
            meanings.setdefault(other, []).append(command)
    known = {name: [name] for name in (*COMMANDS, *ALIASES)}
    known |= {other: commands for other, commands in meanings.items() if other not in known}
    return [command for near in spelled_like(word, known) for command in known[near]]


def spelled_like(word: str, known: Iterable[str]) -> list[str]:
    """The one word that this is a slip for, or the start of. Of equals, the first."""
    word = word.lower().lstrip("-")
    scores = {name: _likeness(word, name) for name in known}
    best = max(scores, key=scores.__getitem__)
    # Below this, unrelated words match: "export" is 0.67 like "import".
    return [best] if scores[best] >= 0.75 else []


def _likeness(word: str, name: str) -> float:
    ratio = SequenceMatcher(None, word, name).ratio()
    is_start = len(word) >= 3 and name.startswith(word)
    return max(ratio, 0.9) if is_start or sorted(word) == sorted(name) else ratio
