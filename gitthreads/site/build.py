"""Reading the store and the ledger, and writing every page."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from gitthreads.citations.citation import Citation
from gitthreads.citations.states import citations_of
from gitthreads.errors import FileError, UsageError
from gitthreads.ledger.operations import Ledger
from gitthreads.model import Problem, Thread, problem_of
from gitthreads.site.ledger_page import LedgerPage
from gitthreads.site.links import FOLDER, SiteLinks
from gitthreads.site.lists import SearchableList
from gitthreads.site.output import Output
from gitthreads.site.overview import FirstPage
from gitthreads.site.templating import environment
from gitthreads.site.thread_page import ThreadPage, with_prose_masked
from gitthreads.store.reading import load
from gitthreads.system.files import as_file_error
from gitthreads.threads.dates import with_dates
from gitthreads.threads.store import ThreadStore
from gitthreads.times import instant

# Given what is being done and the paths of the threads, it yields those paths.
Progress = Callable[[str, list[str]], Iterable[str]]

_PAGES = ("threads.html", "decisions.html", "ledger.html", "index.html")
_ASSETS = ("assets/site.css", "assets/site.js", "assets/list.js")


@dataclass(frozen=True)
class Site:
    """What `browse` wrote. `index` is the first page, and `problems` what could not be read."""

    folder: str
    index: str
    threads: int
    problems: list[Problem]

    def to_json(self) -> dict[str, object]:
        return {**vars(self), "problems": [problem.to_json() for problem in self.problems]}


def build_site(
    store: ThreadStore, output: str | os.PathLike[str] | None, progress: Progress | None
) -> Site:
    if output == "":
        raise UsageError("the output folder has no name", hint="use `--output public`, say")
    # In the cache, so that `redact` deletes the pages too.
    folder = Path(output or Path(store.repository.cache_dir, "pages")).absolute()
    progress = progress or (lambda _, paths: paths)
    problems: list[Problem] = []
    threads = with_dates(store.repository, list(_read_threads(store, problems, progress)))
    threads.sort(key=lambda thread: -instant(thread.last_activity))
    links = SiteLinks(threads)
    ledger = LedgerPage(Ledger(store.repository))
    problems += filter(None, [ledger.problem])
    names = [*_PAGES, *_ASSETS, "assets/threads.js", "assets/decisions.js"]
    try:
        pages = Output(folder, [*names, *map(links.page, threads)])
        for name, text in _render(store, threads, links, ledger, problems, progress):
            pages.write(name, text)
        pages.remove_outdated(FOLDER)
    except OSError as error:
        failure = as_file_error("write", error.filename or str(folder), error)
        failure.hint = "give `--output` a folder that can be written to"
        raise failure from error
    return Site(str(folder), str(folder / "index.html"), len(threads), problems)


def _read_threads(
    store: ThreadStore, problems: list[Problem], progress: Progress
) -> Iterator[Thread]:
    listing = store.list("all")
    problems += listing.problems
    for path in progress("Reading threads", [summary.path for summary in listing]):
        try:
            if document := load(store.repository, path):
                yield with_prose_masked(document.thread)
        except FileError as error:
            problems.append(problem_of(error, path))


def _render(
    store: ThreadStore,
    threads: list[Thread],
    links: SiteLinks,
    ledger: LedgerPage,
    problems: list[Problem],
    progress: Progress,
) -> Iterator[tuple[str, str]]:
    """Each file's name and text."""
    cited: dict[str, list[Citation]] = defaultdict(list)
    for citation in citations_of(store.repository, threads):
        cited[citation.thread_path].append(citation)
    templates = environment(Path(store.root).name, links)
    thread_page, thread_row, decision_row = map(
        templates.get_template, ("thread.html", "thread_row.html", "decision_row.html")
    )
    by_path = {thread.path: thread for thread in threads}
    pages, thread_list, decision_list = [], SearchableList(), SearchableList()
    for path in progress("Writing pages", list(by_path)):
        page = ThreadPage(by_path[path], links.page(by_path[path]), cited[path])
        pages.append(page)
        thread_list.add_thread(page, thread_row.render(page=page))
        yield page.address, thread_page.render(page=page, root="../")
    decisions = sorted((one for page in pages for one in page.decisions), key=lambda d: -d.instant)
    for decision in decisions:
        decision_list.add_decision(decision, decision_row.render(decision=decision))
    yield "assets/threads.js", thread_list.script()
    yield "assets/decisions.js", decision_list.script()
    for name in _ASSETS:
        yield name, files("gitthreads.site").joinpath(name).read_text("utf-8")
    facts = {
        "overview": FirstPage(pages, decisions),
        "threads": thread_list,
        "decisions": decision_list,
        "ledger": ledger,
        "problems": problems,
    }
    for name in _PAGES:
        yield name, templates.get_template(name).render(facts)
