"""An opt-in hook that denies `gh pr create` until the user has an open wait."""

from gitthreads.agents.event import Event
from gitthreads.git.repository import Repository
from gitthreads.system.shell_words import Command, commands_run

_REASON = (
    "No open thread has a wait of yours, so nothing would bring you back to this pull request. "
    'Add one first: gitthreads add --what "review of this branch" --why "WHY IT MATTERS" '
    "--expected-by 1d --predicate "
    """'[ "$(gh pr view BRANCH --json reviewDecision --jq .reviewDecision)" = APPROVED ]'"""
)


def refusal(repository: Repository, event: Event) -> str:
    """Why the command is denied, or nothing to allow it. An exception allows it too."""
    script = event.shell.command if event.shell else ""
    if "gh" not in script or not any(
        _creates_pull_request(each) for each, _ in commands_run(script)
    ):
        return ""
    from gitthreads.config.gate import gate_is_on
    from gitthreads.store.cache.catalog import read_views
    from gitthreads.waits.trust import Approvals

    if not gate_is_on(repository):
        return ""
    views, approvals = read_views(repository, "waits"), Approvals(repository)
    has_wait = any(not approvals.refusal(path, wait) for path, (_, wait) in views["waits"].items())
    return "" if has_wait or views["problems"] else _REASON


def _creates_pull_request(command: Command) -> bool:
    words = command.arguments
    if command.program != "gh" or {"--help", "-h", "--dry-run"} & set(words):
        return False
    named = [
        word
        for before, word in zip(["", *words], words, strict=False)
        if not word.startswith("-") and before not in ("-R", "--repo")
    ]
    return named[:2] in (["pr", "create"], ["pr", "new"])
