"""Denying a tool call that breaks a rule, and holding one that a rule or a revert is about."""

from gitthreads.agents.event import Event
from gitthreads.agents.hooks.conversation import Conversation, subject_of
from gitthreads.agents.hooks.framing import framed
from gitthreads.agents.hooks.touched import planned_changes
from gitthreads.git.repository import Repository
from gitthreads.index.index import Index
from gitthreads.knowledge.rule_terms import FORBID
from gitthreads.rules.change import FileChange, Work, only_new
from gitthreads.rules.redoing import redone
from gitthreads.rules.rule import Rule
from gitthreads.rules.rulebook import is_enforced
from gitthreads.rules.violations import Violation, described, violations
from gitthreads.system.shell_words import Command
from gitthreads.text import one_line

_GIT_SECONDS = 2
_DENIED = "gitthreads stopped this {}, which breaks a rule of this project:\n{}"
_ASK = "Keep the rule. If it should not hold here, ask the user; do not work around it."

_REVERTS_SHOWN = 3
_HELD_FOR_A_REVERT = (
    "gitthreads held this edit once, because it puts back code that was reverted. If the reason "
    "below no longer holds, make the edit again and it will pass."
)


def verdict(
    index: Index,
    event: Event,
    conversation: Conversation,
    commands: list[Command],
    written: list[str],
    checked: list[Rule],
    untold: list[Rule],
) -> str:
    """Why the tool must not run, or nothing. `untold` are rules that have no check."""
    repository = index.repository
    changes = [one for one in planned_changes(repository, event.edits) if one.path in written]
    work = Work(only_new(changes), commands, written)
    if broken := list(violations(checked, work)):
        if not is_enforced(repository):
            return ""
        if broken := _confirmed(repository, checked, work, broken):
            what = "edit" if event.edits else "command"
            conversation.receipt(what, (one.rule for one in broken))
            return framed("", rules=_DENIED.format(what, described(broken)), advice=_ASK)
    held = ""
    if untold:
        from gitthreads.agents.hooks.hold import hold  # citations are a fifth of the hook's time

        held = hold(index, conversation, untold, written, changes)
    return "\n".join(filter(None, [held, _hold_redoing(index, conversation, changes)]))


def _confirmed(
    repository: Repository, rules: list[Rule], work: Work, broken: list[Violation]
) -> list[Violation]:
    """As `lint` will see it: an ignored file is no part of it, and a line may be half moved."""
    if all(one.check[0] != FORBID for one in broken):
        return broken
    # Only a denial needs git.
    from gitthreads.git.refs import resolve_commit
    from gitthreads.git.timed import TimedGit
    from gitthreads.git.work_tree.status import is_ignored
    from gitthreads.rules.diffs import of_tracked

    head = resolve_commit(repository, "HEAD")
    earlier = of_tracked(TimedGit(repository, _GIT_SECONDS), head) if head else []
    suspects = {one.path for one in broken}
    shared = [c for c in work.changes if c.path in suspects and not is_ignored(repository, c.path)]
    changes = only_new([one._replace(removed=[]) for one in shared], earlier)
    return list(violations(rules, work._replace(changes=changes)))


def _hold_redoing(index: Index, conversation: Conversation, changes: list[FileChange]) -> str:
    untold = {subject_of(one.revert, "redone"): one for one in redone(index, changes)}
    untold = {subject: one for subject, one in untold.items() if subject not in conversation}
    # What cannot be remembered would hold the retry too.
    if not (untold and is_enforced(index.repository) and conversation.remember(*untold)):
        return ""
    conversation.receipt("held", (one.revert for one in untold.values()))
    lines = [
        f"- {one_line(path, 200)} ({revert.origin}, {revert.date}): {one_line(revert.text, 600)}"
        for revert, path, _ in list(untold.values())[:_REVERTS_SHOWN]
    ]
    return framed("\n".join(lines), advice=_HELD_FOR_A_REVERT)
