"""Reading commit messages: all of them, some, or those that HEAD gained and lost."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from gitthreads.errors import GitError
from gitthreads.git.timed import TimedGit
from gitthreads.secrets import mask

_JSON_CHARACTERS = 1000
LOG = ("log", "--no-show-signature", "--no-notes", "--no-color", "--no-decorate")
FORMAT = "--format=%x00%m%H %as %P%n%an%n%B"
# Lines that say who and where, and never why.
_CREDITS = r"(?im)^(?:[a-z-]+-(?:by|to|id|session)|cc|link):.*\n?|^\(cherry picked from .*\n?"


class Commit(NamedTuple):
    id: str
    date: str
    author: str
    subject: str
    body: str
    is_merge: bool

    @property
    def explanation(self) -> str:
        """The body without sign-offs and the like."""
        return re.sub(_CREDITS, "", self.body).strip()

    def to_json(self) -> dict[str, object]:
        names = ("id", "date", "author", "subject")
        return {
            **{name: getattr(self, name) for name in names},
            "body": mask(self.explanation)[:_JSON_CHARACTERS],
        }


class Move(NamedTuple):
    """Both lists have the newest first. If it `is_whole`, nothing known earlier counts."""

    head: str
    gained: list[Commit]
    lost: list[Commit]
    is_whole: bool


def read_move(git: TimedGit, old: str | None, most: int = -1) -> Move:
    """From the commit `old` to HEAD. A whole history is cut after `most` commits."""
    try:
        head = git.ask("rev-parse", "--quiet", "--verify", "HEAD^{commit}").text
    except GitError:
        git.ask("symbolic-ref", "--quiet", "HEAD")  # it raises unless the branch is unborn
        return Move("", [], [], True)
    if old == head:
        return Move(head, [], [], False)
    try:
        if old:
            records = _records(git.ask(*LOG, FORMAT, "--left-right", f"{old}...{head}", "--").text)
            sides = ([parse(one) for one in records if one[0] == side] for side in "><")
            return Move(head, next(sides), next(sides), False)
    except GitError:  # it has been pruned
        git.check_time()
    records = _records(git.ask(*LOG, FORMAT, f"--max-count={most}", head, "--").text)
    return Move(head, list(map(parse, records)), [], True)


def read_commits(git: TimedGit, ids: Iterable[str]) -> list[Commit]:
    """In the order given."""
    stdin = "".join(f"{one}\n" for one in ids)
    text = git.ask(*LOG, FORMAT, "--no-walk=unsorted", "--stdin", stdin=stdin).text if stdin else ""
    return list(map(parse, _records(text)))


def parse(record: str) -> Commit:
    """What `FORMAT` prints after its NUL."""
    facts, author, subject, body = f"{record}\n\n\n".split("\n", 3)
    id, date, *parents = facts[1:].split(" ")
    return Commit(id, date, author, subject.strip(), body.strip(), len(parents) > 1)


def _records(text: str) -> list[str]:
    return text.split("\0")[1:]
