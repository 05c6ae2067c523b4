"""`why`: what the threads and the landed rules say about some files, folders or lines."""

import os
from collections.abc import Iterable
from dataclasses import dataclass

from gitthreads.citations.citation import Citation
from gitthreads.citations.locator import Locator
from gitthreads.citations.lookup import CitedNames
from gitthreads.citations.reference import (
    Reference,
    covers,
    from_argument,
    from_site,
    on_disk,
)
from gitthreads.citations.states import (
    by_importance,
    located,
    note_successors,
    with_states,
)
from gitthreads.errors import GitthreadsError
from gitthreads.git.repository import Repository
from gitthreads.git.timed import TimedGit
from gitthreads.ledger.file.location import ledger_path, versioned
from gitthreads.ledger.prompt import landed_ledger
from gitthreads.model import Problem, problem_of
from gitthreads.store.cache.rows import problems_in
from gitthreads.store.reading import load_threads
from gitthreads.threads.dates import with_dates


@dataclass(frozen=True)
class EarnedRule:
    """A landed rule, with the `sites` of its hits in the code that was asked about."""

    class_name: str
    text: str
    sites: list[str]

    def to_json(self) -> dict[str, object]:
        return {"class": self.class_name, "text": self.text, "sites": self.sites}


@dataclass(frozen=True)
class Why:
    """False when nothing is known. `missing` are the paths asked about that do not exist."""

    notes: list[Citation]
    rules: list[EarnedRule]
    missing: list[str]
    problems: list[Problem]

    def __bool__(self) -> bool:
        return bool(self.notes or self.rules)

    def to_json(self) -> dict[str, object]:
        return {
            "notes": [note.to_json() for note in self.notes],
            "rules": [rule.to_json() for rule in self.rules],
            "missing": self.missing,
            "problems": [problem.to_json() for problem in self.problems],
        }


def why(repository: Repository, arguments: Iterable[str | os.PathLike[str]]) -> Why:
    asked = [from_argument(repository, argument) for argument in arguments]
    ledger = ledger_path(repository)
    present = [path for path in versioned(ledger) if on_disk(repository, path)]
    locator = Locator(TimedGit(repository), *present)
    locator.likely = [one.name for one in asked]
    names = CitedNames(repository)
    names.refresh(lambda: locator, everything=True)
    missing = [one.name for one in asked if not on_disk(repository, one.name)]
    # An old name, or a bare one, means the file that has it now.
    asked += [one._replace(name=locator.find(one.name) or one.name) for one in asked]
    paths = [one.name for one in asked]
    moved = [names.lines_moved_to(path) for path in set(paths) if not path.endswith("/")]
    arrived = {held for each in moved for fingerprints in each.values() for held in fingerprints}
    about = sorted(set(names.threads_about(paths)).union(*moved))
    threads = with_dates(repository, list(load_threads(repository, about)))
    near = [
        citation
        for citation in located(locator, threads, *paths)
        if any(covers(path, citation.path) or covers(citation.path, path) for path in paths)
        or citation._reference.fingerprint in arrived
    ]
    note_successors(near, names.supersedes)
    notes = [
        note for note in with_states(locator, near) if any(_overlaps(note, one) for one in asked)
    ]
    problems = problems_in(names.problems)
    try:
        rules = _earned_rules(locator, paths)
    except GitthreadsError as error:
        rules = []
        problems.append(problem_of(error, error.path or ledger))
    return Why(by_importance(notes, paths), rules, missing, problems)


def _overlaps(note: Citation, asked: Reference) -> bool:
    if note.path == asked.name and note.lines and asked.lines:
        return note.lines[0] <= asked.lines[1] and asked.lines[0] <= note.lines[1]
    return covers(asked.name, note.path) or covers(note.path, asked.name)


def _earned_rules(locator: Locator, paths: list[str]) -> list[EarnedRule]:
    """A hit's line is not compared, since a rule holds for the whole file."""
    _, document = landed_ledger(locator.repository)
    if document is None:
        return []
    sites: dict[str, list[str]] = {rule.class_name: [] for rule in document.rules}
    for hit in (hit for hit in document.hits if hit.class_name in sites):
        name = from_site(hit.site).name
        if any(covers(path, locator.find(name) or name) for path in paths):
            sites[hit.class_name].append(hit.site)
    earned = [EarnedRule(name, text, sites[name]) for name, text in document.rules if sites[name]]
    return sorted(earned, key=lambda rule: -len(rule.sites))
