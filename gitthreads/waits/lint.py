"""Finding common mistakes in shell predicates."""

import re

from gitthreads.errors import UsageError
from gitthreads.system.shell_words import Command, ShellSyntaxError, simple_commands

_GH_EXAMPLE = """[ "$(gh pr view 118 --json reviewDecision --jq .reviewDecision)" = "APPROVED" ]"""
_JQ_EXAMPLE = """jq -e '.state == "passed"' result.json"""
_PROCESS_WATCHERS = ("pgrep", "pidof", "ps")


def refuse_always_true(predicate: str) -> None:
    """Refuse commands that print `false` and exit 0."""
    for command in commands_in(predicate):
        # Piped or captured, its output is what counts, not its exit code.
        if command.captured or command.ending in ("|", "|&"):
            continue
        if any(re.search(r"\b(halt_error|error)\s*(\(|end|$)", word) for word in command.arguments):
            continue
        if command.program == "gh" and _has_flag(command, "--jq|-q.*|--template|-t|--json"):
            raise _always_true(
                "gh prints the answer, and exits 0 even when it is false", _GH_EXAMPLE
            )
        if command.program == "jq" and not _has_flag(command, "--exit-status|-[A-Za-z]*e[A-Za-z]*"):
            raise _always_true("jq without -e prints `false` and exits 0", _JQ_EXAMPLE)


def warnings_for(predicate: str) -> list[str]:
    commands = commands_in(predicate)
    watches_process = any(
        command.program in _PROCESS_WATCHERS
        or (command.program == "kill" and "-0" in command.arguments)
        for command in commands
    )
    watches_status = re.search(r"(?is)\bstatus\b.{0,80}?\bcompleted\b", predicate)
    found = []
    if watches_process or (watches_status and "conclusion" not in predicate):
        found.append(
            "this watches a process, not its outcome: a run that failed has also ended. "
            "Test the result instead"
        )
    if any(c.program == "gh" and c.arguments[:2] == ["pr", "checks"] for c in commands):
        found.append("`gh pr checks` can exit 0 on cancelled checks; use --until checks-pass:N")
    return found


def commands_in(predicate: str) -> list[Command]:
    try:
        return simple_commands(predicate)
    except ShellSyntaxError:
        return []  # bash reports the syntax error when the predicate first runs


def _has_flag(command: Command, pattern: str) -> bool:
    return any(re.fullmatch(pattern, word.partition("=")[0]) for word in command.arguments)


def _always_true(cause: str, example: str) -> UsageError:
    return UsageError(
        f"this predicate would be met on a false answer: {cause}",
        hint=f"write it like this, or add --force:\n  {example}",
    )
