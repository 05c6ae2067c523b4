"""The two searchable lists: each row's words, and the values that the filters choose by."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import timedelta
from pathlib import PurePosixPath

from gitthreads import times
from gitthreads.citations.locator import Locator
from gitthreads.citations.reference import ROOT, covers, is_folder
from gitthreads.git.repository import Repository
from gitthreads.git.timed import TimedGit
from gitthreads.knowledge.patterns import in_scope, scopes_of
from gitthreads.knowledge.rule_terms import RuleTerms
from gitthreads.site.markdown import Markdown, searchable
from gitthreads.site.thread_page import StandingDecision, ThreadPage, known
from gitthreads.text import printable
from gitthreads.threads.log import is_since

Facets = dict[str, Iterable[str | None]]
_ROWS_IN_PAGE = 40


class SearchableList:
    """The page holds the first rows, and a script all of them: `file://` forbids fetching JSON."""

    def __init__(self, markdown: Markdown) -> None:
        self._markdown = markdown
        self.first_rows: list[str] = []
        self.counts: dict[str, Counter[str]] = defaultdict(Counter)
        self._rows: list[str] = []

    def __len__(self) -> int:
        return len(self._rows)

    def add_thread(self, page: ThreadPage, html: str) -> None:
        thread, wait = page.thread, page.thread.wait if page.thread.active else None
        facets: Facets = {
            "status": [
                thread.status.value,
                "active" if thread.active else None,
                "waiting" if wait else None,
                "overdue" if wait and (wait.overdue or wait.problem) else None,
                "quiet" if page.is_quiet else None,
                "disputed" if page.brief.disagreements else None,
                "asking" if page.asks else None,
            ],
            "tag": map(tag_key, thread.tags),
            "type": [one.statement.kind for one in page.timeline]
            + [one.statement.kind for one in page.decisions],
            "author": [known(entry.author) for entry in thread.entries],
        }
        parts: dict[str, str] = {}
        for anchor, text, literal in page.texts():
            if text:
                parts.setdefault(self._markdown.words(text, thread, literal=literal), anchor)
        self._add(html, " ".join((thread.title, thread.id, *thread.tags)), parts, facets)

    def add_decision(self, decision: StandingDecision, html: str, folders: set[str]) -> None:
        said, thread = decision.statement, decision.thread
        facets: Facets = {
            "type": [
                said.kind,
                "decided" if decision.is_decided else None,
                "checked" if said.checks else None,
            ],
            "code": [
                "outdated" if decision.outdated else None,
                *(citation.state for citation in decision.citations),
            ],
            "since": [f"{days}d" for days in (7, 30) if is_within(decision, days)],
            "tag": map(tag_key, thread.tags),
            "author": [known(said.author)],
            "folder": folders,
        }
        words = self._markdown.words(said.text, thread, literal=bool(said.entry))
        places = (citation.place for citation in decision.citations)
        terms = str(RuleTerms(said.scope, said.checks))
        self._add(html, " ".join((words, thread.title, said.origin, terms, *places)), {}, facets)

    def script(self) -> str:
        return "showRows([\n" + ",\n".join(self._rows) + "\n]);"

    def _add(self, html: str, name: str, parts: dict[str, str], facets: Facets) -> None:
        """`parts` has the anchor of each text that is searched after the name."""
        values = {
            facet: sorted({printable(value) for value in given if value})
            for facet, given in facets.items()
        }
        for facet, chosen in values.items():
            self.counts[facet].update(chosen)
        if len(self.first_rows) < _ROWS_IN_PAGE:
            self.first_rows.append(html)
        row = {"html": html, "name": searchable(name), "parts": list(parts.items()), **values}
        self._rows.append(json.dumps(row, separators=(",", ":")))


def tag_key(tag: str) -> str:
    """Letter case does not count, as in `list --tag`."""
    return printable(tag).casefold()


def is_within(decision: StandingDecision, days: int) -> bool:
    return is_since(decision.written, times.now() - timedelta(days=days))


class Folders:
    """Only the folders that some decision names are known. `./` stands for the top's own files."""

    def __init__(self, repository: Repository, decisions: Sequence[StandingDecision]) -> None:
        self._locator = Locator(TimedGit(repository))
        paths = {citation.path for one in decisions for citation in one.citations}
        globs = {glob for one in decisions for glob in one.statement.scope if glob[:1] != "!"}
        paths |= {re.split(r"[*?\[]", glob)[0].lstrip("/") for glob in globs}
        self._known = {folder for path in paths for folder in _around(path)}

    def of(self, decision: StandingDecision) -> set[str]:
        paths = [citation.path for citation in decision.citations]
        below = {f for path in paths if is_folder(path) for f in self._known if covers(path, f)}
        for scope in scopes_of([decision.statement]).values():
            files = (*self._known, *self._locator.work_tree.files)
            paths += [file for file in files if in_scope(scope, file)]
        return below | (self._known & {folder for path in paths for folder in _around(path)})


def _around(path: str) -> list[str]:
    """Those above a file, or a folder and those above it."""
    inside = PurePosixPath(path + "x" if is_folder(path) else path)
    return [f"{folder}/" for folder in inside.parents[:-1]] or [ROOT]
