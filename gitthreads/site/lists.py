"""The two searchable lists: each row's words, and the values that the filters choose by."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import PurePosixPath

from gitthreads import times
from gitthreads.site.links import texts_of
from gitthreads.site.markdown import searchable
from gitthreads.site.thread_page import StandingDecision, ThreadPage
from gitthreads.text import printable

Facets = dict[str, Iterable[str | None]]
_ROWS_IN_PAGE = 40


class SearchableList:
    """The page holds the first rows, and a script all of them: `file://` forbids fetching JSON."""

    def __init__(self) -> None:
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
            ],
            "tag": thread.tags,
            "type": [one.statement.kind for one in page.timeline]
            + [one.statement.kind for one in page.decisions],
            "author": [entry.author for entry in thread.entries],
        }
        self._add(html, " ".join((thread.title, thread.id, *thread.tags)), texts_of(thread), facets)

    def add_decision(self, decision: StandingDecision, html: str) -> None:
        said = decision.statement
        age = times.days_since(said.date) if said.date else None
        facets: Facets = {
            "type": [said.kind],
            "code": [
                "outdated" if decision.outdated else None,
                *(citation.state for citation in decision.citations),
            ],
            "since": [f"{days}d" for days in (7, 30) if age is not None and age < days],
            "tag": decision.thread.tags,
            "author": [said.author],
            "folder": [name for one in decision.citations for name in _folders(one.path)],
        }
        places = (citation.place for citation in decision.citations)
        self._add(
            html, " ".join((said.text, decision.thread.title, said.origin, *places)), [], facets
        )

    def script(self) -> str:
        return "showRows([\n" + ",\n".join(self._rows) + "\n]);"

    def _add(self, html: str, name: str, texts: list[tuple[str, str]], facets: Facets) -> None:
        values = {
            facet: sorted({printable(value) for value in given if value})
            for facet, given in facets.items()
        }
        for facet, chosen in values.items():
            self.counts[facet].update(chosen)
        if len(self.first_rows) < _ROWS_IN_PAGE:
            self.first_rows.append(html)
        parts = [(anchor, searchable(text)) for anchor, text in texts]
        row = {"html": html, "name": searchable(name), "parts": parts, **values}
        self._rows.append(json.dumps(row, separators=(",", ":")))


def _folders(path: str) -> list[str]:
    """Those above a file, or a folder and those above it. A file at the top is in `./`."""
    inside = PurePosixPath(path + "x" if path.endswith("/") else path)
    return [f"{folder}/" for folder in inside.parents[:-1]] or ["./"]
