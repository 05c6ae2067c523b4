"""Finding reverts and trailers in the commits that are new, and what became of them."""

import re
from contextlib import suppress
from typing import Any

from gitthreads.errors import GitError
from gitthreads.git.messages import Commit, read_move
from gitthreads.git.repository import Repository
from gitthreads.git.timed import TimedGit
from gitthreads.sources.history.lines import hashes, telling
from gitthreads.store import paths
from gitthreads.store.settings import Settings

# What is kept of a commit, as plain data. `_read_message` has the keys.
Found = dict[str, Any]

_SUBJECT = re.compile(
    r"(?i)(?:\[[^\]]{1,30}\] |[\w./()-]{1,30}: (?=re\w+ \"))?"
    r"(?:(revert(?:ed|s|ing)?)|re-?(?:apply|land))(?:\([^()]*\))?!?(?::\s*|\s+)(.+)"
)
_PULL_REQUEST = re.compile(r"(?: \([#!][0-9]+\))+$")
_REVERTS = re.compile(
    r"(?im)^(?:this )?reverts (?:commit )?([0-9a-f]{7,64})\b(?: commit)?(?: \(\"[^\n]*\"\))?"
    r"(?:, reversing\s+changes made to [0-9a-f]+)?[.,]?"
)
_NO_REASON = (
    r"(?im)^(?:\* )?(?:reverts? (?:\S*[#!][0-9]+|\".*\"(?: \(#[0-9]+\))?)"
    r"|this reverts merge request .*|\[\.\.\.\]"
    r"|(?:refs?|closes|fixes):? (?:[#0-9a-f, ]+|\S+://\S+)|#? ?conflicts:(?:\n#?[ \t]+.+)*"
    r"|reason for revert:(?: <.*>)?|original change's description:|>.*|-{3,})[ \t]*$"
)
_TRAILERS = re.compile(r"(?:[A-Z][\w-]*: .*+(?:\n[ \t].*+)*+\n?)++")
_KINDS = {"Constraint": "constraint", "Rejected": "dead-end"}
_MOST_LINES = 2000  # of one file
_MOST_FILES = 100
_IS_BACK = 0.8


class Findings:
    """Its attributes are plain data, to be saved. `commits` has the oldest first."""

    def __init__(self, saved: dict[str, Any] | None) -> None:
        self.head: str | None = None
        self.is_whole = False
        self.count = 0  # of the commits that were last read
        self.commits: dict[str, Found] = {}
        vars(self).update(saved or {})

    def stating(self) -> list[str]:
        return [id for id, one in self.commits.items() if one["is_revert"] or one["trailers"]]

    def catch_up(self, repository: Repository, seconds: float | None, most: int) -> None:
        """After an error it is left half done."""
        if not Settings(repository, in_hook=seconds is not None).get("sources.history"):
            self.head, self.is_whole, self.commits = None, True, {}
            return
        git = TimedGit(repository, seconds)
        old = self.head if self.is_whole or seconds else None
        move = read_move(git, old, most)
        if move.is_whole:
            self.commits, self.is_whole = {}, most < 0 or len(move.gained) < most
        lost = {commit.id for commit in move.lost}
        self.commits = {id: one for id, one in self.commits.items() if id not in lost}
        for one in self.commits.values():
            one["undone_by"] = [id for id in one["undone_by"] if id not in lost]
        new = self._add(move.gained[::-1])
        _read_changes(git, {id: self.commits[id] for id in self.stating() if id in new})
        self.head, self.count = move.head, len(move.gained)
        reverts = {id: one for id, one in self.commits.items() if one["removed"]}
        if reverts and old and not move.is_whole:
            with suppress(GitError):
                changed = git.ask("diff-tree", "-r", "-z", "--name-only", old, move.head).fields
                reverts = {
                    id: one
                    for id, one in reverts.items()
                    if id in new or one["removed"].keys() & changed
                }
        _look_for_lines(git, move.head, list(reverts.values()))

    def _add(self, commits: list[Commit]) -> set[str]:
        """The oldest first. Gives the ids of those that it kept."""
        reverted: dict[str, list[Found]] = {}
        for one in self.commits.values():
            reverted.setdefault(one["tried"].casefold(), []).append(one)
        subjects, new = {commit.id[:7]: commit.subject for commit in commits}, set()
        for commit in (commit for commit in commits if not commit.is_merge):
            found = _read_message(commit, subjects)
            if not (found and found["is_revert"]):
                title = (found and found["tried"]) or _PULL_REQUEST.sub("", commit.subject)
                # Many a commit is called "Fix typo".
                for one in (
                    reverted.get(title.casefold(), ())
                    if found or " " in title.partition(" ")[2]
                    else ()
                ):
                    one["undone_by"] += [commit.id] * (one["is_revert"] and bool(title))
            if found:
                for id, one in self.commits.items() if found["targets"] else ():
                    if id.startswith(tuple(found["targets"])):
                        one["undone_by"].append(commit.id)
                        found["is_revert"] &= not one["is_revert"]
                self.commits[commit.id] = found
                reverted.setdefault(found["tried"].casefold(), []).append(found)
                new.add(commit.id)
        return new


def _read_message(commit: Commit, subjects: dict[str, str]) -> Found | None:
    """None for an ordinary commit. One that lands a change again has `tried`, and is no revert."""
    body = commit.body
    has_trailer = "Constraint: " in body or "Rejected: " in body
    targets = _REVERTS.findall(body) if "everts " in body else []
    if not (has_trailer or targets or _SUBJECT.match(commit.subject)):
        return None
    tried, is_revert = _unwrapped(commit.subject)
    if named := re.fullmatch(r"(?:commit )?([0-9a-f]{7,64})\.?", tried):
        targets.append(named[1])
    if targets and (named or not tried):
        tried, is_revert = subjects.get(targets[0][:7]) or tried or commit.subject, True
    paragraphs = re.split(r"\n\s*\n", body) if has_trailer else []
    trailers = [
        (_KINDS[key], " ".join(text.split()))
        for paragraph in filter(_TRAILERS.fullmatch, paragraphs)
        for key, text in re.findall(r"(?m)^(Constraint|Rejected): (.*(?:\n[ \t]+.*)*)", paragraph)
    ]
    reason = re.sub(_NO_REASON, "", _REVERTS.sub("", commit.explanation))
    reason = re.sub(r"(?m)^(?:Constraint|Rejected): .*|^Reason for revert:", "", reason)
    if targets and not _SUBJECT.match(commit.subject) and tried != commit.subject:
        reason = f"{commit.subject.rstrip('.')}. {reason}"
    return {
        "subject": commit.subject,
        "date": commit.date,
        "author": commit.author,
        "is_revert": is_revert,
        "tried": tried,
        "reason": " ".join(reason.split()),
        "targets": targets,
        "trailers": trailers,
        "undone_by": [],
        "is_back": False,
        "files": [],
        "removed": {},
    }


def _unwrapped(subject: str) -> tuple[str, bool]:
    """The change that a subject takes back or lands again, if any, and whether it takes it back."""
    tried, turns = "", []
    while found := _SUBJECT.match(_PULL_REQUEST.sub("", tried or subject)):
        turns.append(bool(found[1]))
        quoted = re.match(r'"(.+)"', found[2])
        tried = _PULL_REQUEST.sub("", quoted[1] if quoted else found[2].lstrip('"') or "?")
    return tried, turns.count(True) % 2 == 1 and turns[0]


def _read_changes(git: TimedGit, commits: dict[str, Found]) -> None:
    """A partial clone may have only the names of the files, or not even those."""
    command = ("diff-tree", "--stdin", "-r")
    with suppress(GitError):
        stdin, found = "".join(f"{id}\n" for id in commits), None
        for field in git.ask(*command, "-z", "--name-only", stdin=stdin).fields if stdin else ():
            if field in commits:
                found = commits[field]
            elif found and len(found["files"]) < _MOST_FILES and not paths.is_thread_path(field):
                found["files"].append(field)
        stdin = "".join(f"{id}\n" for id, one in commits.items() if one["is_revert"])
        options = ("-U0", "--no-prefix", "--no-ext-diff", "--no-textconv")
        patch = (
            git.ask("-c", "core.quotePath=false", *command, *options, stdin=stdin).text
            if stdin
            else ""
        )
        parts = re.split(r"(?m)^([0-9a-f]{40,64})$", patch)
        for id, text in zip(parts[1::2], parts[2::2], strict=True):
            commits[id]["removed"] = _removed(text, commits[id]["files"])
        # A line that the file still has tells nothing.
        left = _lines_in(git, [f"{id}:{path}" for id in commits for path in commits[id]["removed"]])
        for id, one in commits.items():
            own = (
                (path, {k: v for k, v in lines.items() if k not in left.get(f"{id}:{path}", ())})
                for path, lines in one["removed"].items()
            )
            one["removed"] = {path: lines for path, lines in own if lines}
    git.check_time()


def _removed(patch: str, files: list[str]) -> dict[str, dict[int, int]]:
    """By path. A line that only moved was not taken out."""
    added, removed = telling(re.findall(r"\n\+(.*)", patch)), {}
    for part in patch.split("\ndiff --git ")[1:]:
        header, _, hunks = part.partition("\n@@")
        if (path := re.search(r"\n--- (.*?)\t?\n", header)) and path[1] in files:
            lines = telling(re.findall(r"\n-(.*)", hunks)[:_MOST_LINES])
            removed[path[1]] = {line: size for line, size in lines.items() if line not in added}
    return {path: lines for path, lines in removed.items() if lines}


def _lines_in(git: TimedGit, blobs: list[str]) -> dict[str, set[int]]:
    return {name: hashes(data) for name, data in git.read_blobs(blobs).items()}


def _look_for_lines(git: TimedGit, head: str, reverts: list[Found]) -> None:
    """A change has landed again, under whatever subject, if its lines are back."""
    names = [f"{head}:{path}" for one in reverts for path in one["removed"]]
    with suppress(GitError):
        now = _lines_in(git, names)
        for one in reverts:
            sizes = [
                (size, line in now.get(f"{head}:{path}", ()))
                for path, lines in one["removed"].items()
                for line, size in lines.items()
            ]
            back = sum(size for size, is_there in sizes if is_there)
            one["is_back"] = back >= _IS_BACK * sum(size for size, _ in sizes)
    git.check_time()
