"""`why`: what the threads and the landed rules say about some files, folders or lines."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain

from gitthreads.citations.citation import Citation
from gitthreads.citations.locator import Locator
from gitthreads.citations.lookup import CitedNames, scoped
from gitthreads.citations.reference import ROOT, covers, from_argument, is_folder, on_disk
from gitthreads.citations.states import by_importance, citations_of, located, with_states
from gitthreads.errors import FileError, Note
from gitthreads.git.messages import Commit
from gitthreads.git.timed import TimedGit
from gitthreads.index.summaries import problems
from gitthreads.knowledge.rule_terms import RuleTerms
from gitthreads.knowledge.statement import Reference, Statement
from gitthreads.model import Problem, Results, Thread
from gitthreads.recall.commits import commits_explaining, warn_of_gaps
from gitthreads.sources import landed_rules, registry
from gitthreads.sources.others import OTHERS, YOURS
from gitthreads.store.dates import Dates
from gitthreads.store.ledger_location import ledger_path, versioned
from gitthreads.text import one_line, plural
from gitthreads.threads.reading import statements_for
from gitthreads.threads.store import ThreadStore, warn_of_other_stores

Path = str | os.PathLike[str]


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
    commits: list[Commit] = field(default_factory=list)  # those that explain the lines asked about

    def __bool__(self) -> bool:
        return bool(self.notes or self.rules or self.commits)

    def to_json(self) -> dict[str, object]:
        return {
            "notes": [note.to_json() for note in self.notes],
            "rules": [rule.to_json() for rule in self.rules],
            "commits": [commit.to_json() for commit in self.commits],
            "missing": self.missing,
            "problems": [problem.to_json() for problem in self.problems],
        }


def why(store: ThreadStore, *paths: Path | Iterable[Path]) -> Why:
    """What is known about each `PATH[:LINE[-LINE]]`, counted from the current folder."""
    repository = store.repository
    groups = ([path] if isinstance(path, str | os.PathLike) else path for path in paths)
    asked = [from_argument(repository, path) for group in groups for path in group]
    ledgers = [path for path in versioned(ledger_path(repository)) if on_disk(repository, path)]
    locator = Locator(TimedGit(repository), *ledgers)
    locator.likely = [one.name for one in asked]
    index = store.index(*registry.ALL, *OTHERS)
    cited = CitedNames(index)
    cited.refresh(locator.find, everything=True)
    missing = [one.name for one in asked if not on_disk(repository, one.name)]
    for one in asked:
        with suppress(FileError):
            if one.lines and one.lines[0] > (count := locator.work_tree.code(one.name).line_count):
                store.notify(Note(f"{one_line(one.name)} has only {plural(count, 'line')}"))
    # An old name, or a bare one, means the file that has it now.
    asked += [one._replace(name=locator.find(one.name) or one.name) for one in asked]
    names = [one.name for one in asked]
    moved = [cited.lines_moved_to(name) for name in set(names) if not name.endswith("/")]
    arrived = {held for each in moved for fingerprints in each.values() for held in fingerprints}
    about = index.statements(sorted(set(cited.threads_about(names)).union(*moved)))
    near = [
        citation
        for citation in located(locator, Dates(repository).fill_in(about), *names)
        if any(covers(name, citation.path) or covers(citation.path, name) for name in names)
        or citation.reference.fingerprint in arrived
    ]
    notes = [
        note for note in with_states(locator, near) if any(_overlaps(note, one) for one in asked)
    ]
    files = {name: _files_in(locator, name) for name in names} if index.facts("scopes") else {}
    in_scope = list(scoped(index, files))
    cited_here = {(note.thread_path, note.id) for note in notes}
    notes += [
        one
        for one in in_scope
        if (one.kind != "rule" or one.statement.store)
        and (one.thread_path, one.id) not in cited_here
    ]
    holding = {one.id for one in in_scope if one.kind == "rule" and not one.statement.store}
    rules = _earned_rules(locator, index.statements(index.paths(landed_rules)), names, holding)
    warn_of_gaps(store, index)
    warn_of_other_stores(store, index)
    unreadable = [
        one
        for each in (*registry.ALL, *YOURS)
        if each not in registry.FOUND
        for one in problems(index, each)
    ]
    commits = commits_explaining(store, asked, {note.thread_path for note in notes})
    return Why(by_importance(notes, names), rules, missing, unreadable, commits)


def list_citations(
    store: ThreadStore, threads: Iterable[Thread] | None = None
) -> Results[Citation]:
    """The code that these threads cite, by default all of them, each with its state."""
    index, dates = store.index(), Dates(store.repository)
    if threads is None:
        citing = CitedNames(index).threads_about([ROOT])
        statements, unreadable = dates.fill_in(index.statements(citing)), problems(index)
    else:
        each = (statements_for(store, thread, index.successors, dates) for thread in threads)
        statements, unreadable = list(chain.from_iterable(each)), []
    return Results(citations_of(store.repository, statements), unreadable)


def _files_in(locator: Locator, path: str) -> list[str]:
    if not is_folder(path):
        return [path]
    # A scope holds for files that are not written yet, too.
    return [path, *(file for file in locator.work_tree.files if covers(path, file))]


def _overlaps(note: Citation, asked: Reference) -> bool:
    if note.path == asked.name and note.lines and asked.lines:
        return note.lines[0] <= asked.lines[1] and asked.lines[0] <= note.lines[1]
    return covers(asked.name, note.path) or covers(note.path, asked.name)


def _earned_rules(
    locator: Locator, rules: list[Statement], paths: list[str], in_scope: set[str]
) -> list[EarnedRule]:
    """A hit's line is not compared, since a rule holds for the whole file."""
    earned = []
    for rule in rules:
        sites = [
            site
            for site, place in zip(rule.attributes["sites"], rule.citations, strict=True)
            if any(covers(path, locator.find(place.name) or place.name) for path in paths)
        ]
        if sites or rule.id in in_scope:
            text = RuleTerms(rule.scope, rule.checks).after(rule.text)
            earned.append(EarnedRule(rule.id, text, sites))
    return sorted(earned, key=lambda rule: -len(rule.sites))
