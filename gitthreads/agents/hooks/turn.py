"""At a turn's end: check what the agent changed in any way, and send it back once."""

import os
from contextlib import suppress

from gitthreads.agents.event import Event
from gitthreads.agents.hooks.conversation import Conversation, subject_of
from gitthreads.agents.hooks.reminder import WritingReminder
from gitthreads.agents.hooks.turn_files import PROMPTED, START, UNSAID, TurnFiles
from gitthreads.git.merge_base import branch_start
from gitthreads.git.refs import operation_in_progress
from gitthreads.git.repository import Repository
from gitthreads.git.timed import TimedGit
from gitthreads.index.index import Index
from gitthreads.knowledge.rule_terms import REQUIRES
from gitthreads.rules import diffs
from gitthreads.rules.change import FileChange, Work
from gitthreads.rules.rulebook import is_enforced, is_in_use, read_rulebook
from gitthreads.rules.turn import Moment, changes_since, look, not_from_git
from gitthreads.rules.violations import Violation, described, violations
from gitthreads.sources import threads
from gitthreads.sources.others import WITH_RULES

_GIT_SECONDS = 5
_BROKEN = "Changes made in this conversation break rules of this project:"
_FIX = "Fix them. If they are not yours, or a rule should not hold there, tell the user."


def start_turns(repository: Repository, event: Event) -> None:
    """Whatever is there now is not the agent's doing."""
    if is_in_use(repository) and (files := TurnFiles(repository, event)):
        _keep(files, look(TimedGit(repository, _GIT_SECONDS))[0])


def end_turn(repository: Repository, event: Event) -> str:
    """What to send the agent back with. If it cannot be sent back, the next prompt says it."""
    files = TurnFiles(repository, event)
    if not (saved := files.load(START) or _when_made(repository, files)):
        start_turns(repository, event)
        return ""
    if operation_in_progress(repository):  # the work tree is full of other people's lines
        return ""
    git, start = TimedGit(repository, _GIT_SECONDS), Moment(*saved)
    now, changes = changes_since(git, start)
    # What changed before the prompt, the user changed.
    prompted = files.changed_at(PROMPTED)
    changes = [one for one in changes if not _is_older(repository.path(one.path), prompted)]
    broken = _broken(git, start, Conversation(repository, event), changes) if changes else []
    WritingReminder(repository, event).after_changes(len(changes), start.time)
    _keep(files, now)
    if not broken or not is_enforced(repository):
        return ""
    Conversation(repository, event).receipt("turn", (one.rule for one in broken))
    text = "\n".join([_BROKEN, described(broken), _FIX])
    if event.can_continue:
        return text
    files.save(UNSAID, text)
    return ""


def _when_made(repository: Repository, files: TurnFiles) -> Moment | None:
    """For a worktree that was added during this turn, and so was clean."""
    prompted, marker = files.changed_at(PROMPTED), f"{repository.git_dir}/commondir"
    if not prompted or not os.path.exists(marker) or _is_older(marker, prompted):
        return None
    moves = (
        TimedGit(repository, _GIT_SECONDS).ask("rev-list", "--walk-reflogs", "HEAD").text.split()
    )
    return Moment(prompted / 1e9, moves[-1], {}, []) if moves else None


def _keep(files: TurnFiles, moment: Moment) -> None:
    files.save(START, tuple(moment))
    files.drop(PROMPTED)


def _is_older(location: str, nanoseconds: int) -> bool:
    with suppress(OSError):
        return os.lstat(location).st_ctime_ns < nanoseconds
    return False


def _broken(
    git: TimedGit, start: Moment, told: Conversation, changes: list[FileChange]
) -> list[Violation]:
    rules, branch = read_rulebook(Index(git.repository, threads, *WITH_RULES)).checked, None
    if any(REQUIRES in dict(rule.statement.checks) for rule in rules):
        branch = diffs.paths_in([*changes, *diffs.since(git, branch_start(git.repository))])
    found = []
    broken = list(violations(rules, Work(changes, branch=branch)))
    for one in not_from_git(git, start, broken) if broken else ():
        # A line is new only once, but each turn may change the same scope again.
        subject = subject_of(one.rule, f"lacks {one.check[1]}")
        if one.check[0] != REQUIRES or (subject not in told and told.remember(subject)):
            found.append(one)
    return found
