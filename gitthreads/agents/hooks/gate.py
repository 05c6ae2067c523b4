"""An opt-in hook that denies `gh pr create` until the user has an open wait."""

import json

from gitthreads.config.folders import config_files
from gitthreads.errors import FileError
from gitthreads.git.clone import came_by_git
from gitthreads.git.repository import Repository
from gitthreads.index.index import Index
from gitthreads.sources import threads
from gitthreads.system.files import read_file
from gitthreads.system.shell_words import Command, commands_run
from gitthreads.waits.trust import Approvals

_REASON = (
    "No open thread has a wait of yours, so nothing would bring you back to this pull request. "
    'Add one first: gitthreads add --what "review of this branch" --why "WHY IT MATTERS" '
    "--expected-by 1d --predicate "
    """'[ "$(gh pr view BRANCH --json reviewDecision --jq .reviewDecision)" = APPROVED ]'"""
)
_SWITCH = "enforce_pr_create_thread"


def refusal(repository: Repository, script: str) -> str:
    """Why the command is denied, or nothing to allow it. An exception allows it too."""
    commands = (command for command, _ in commands_run(script))
    if not any(map(_creates_pull_request, commands)) or not _is_switched_on(repository):
        return ""
    index, approvals = Index(repository, threads), Approvals(repository)
    has_wait = any(
        not approvals.refusal(path, wait) for path, (_, wait) in index.facts("waits").items()
    )
    return "" if has_wait or index.failures() else _REASON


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


def _is_switched_on(repository: Repository) -> bool:
    for location in config_files():
        try:
            settings = json.loads(read_file(location, 1 << 20) or b"{}")
        except (FileError, ValueError, RecursionError):
            continue
        switched_on = isinstance(settings, dict) and settings.get(_SWITCH) is True
        if switched_on and not came_by_git(repository, location):
            return True
    return False
