"""An opt-in hook that denies `gh pr create` until the user has an open wait."""

from gitthreads.git.repository import Repository

_REASON = (
    "No open thread has a wait of yours, so nothing would bring you back to this pull request. "
    'Add one first: gitthreads add --what "review of this branch" --why "WHY IT MATTERS" '
    "--expected-by 1d --predicate "
    """'[ "$(gh pr view BRANCH --json reviewDecision --jq .reviewDecision)" = APPROVED ]'"""
)


def refusal(repository: Repository, tool_input: object) -> str | None:
    """Why the command is denied, or None to allow it. An exception allows it too."""
    command = tool_input.get("command") if isinstance(tool_input, dict) else None
    if not isinstance(command, str) or "gh" not in command:
        return None
    from gitthreads.config.gate import gate_is_on

    if not gate_is_on(repository) or not _creates_pull_request(command, 0):
        return None
    from gitthreads.store.cache.catalog import read_views
    from gitthreads.waits.trust import Approvals

    views, approvals = read_views(repository, "waits"), Approvals(repository)
    has_wait = any(not approvals.refusal(path, wait) for path, (_, wait) in views["waits"].items())
    return None if has_wait or views["problems"] else _REASON


def _creates_pull_request(script: str, depth: int) -> bool:
    from gitthreads.system.shell_words import simple_commands

    for command in simple_commands(script):
        words = command.arguments
        if command.program in ("sh", "bash", "zsh") and words[:1] in (["-c"], ["-lc"]):
            if depth < 3 and _creates_pull_request("".join(words[1:2]), depth + 1):
                return True
        elif command.program == "gh" and not {"--help", "-h", "--dry-run"} & set(words):
            named = [
                word
                for before, word in zip(["", *words], words, strict=False)
                if not word.startswith("-") and before not in ("-R", "--repo")
            ]
            if named[:2] in (["pr", "create"], ["pr", "new"]):
                return True
    return False
