"""Reading the store and the ledger, and writing every page."""

import os
from collections import defaultdict
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path

from gitthreads.audit.queue import find_items
from gitthreads.citations.citation import Citation
from gitthreads.citations.states import citations_of
from gitthreads.errors import FileError, UsageError
from gitthreads.formats.remainder import Remainder, remainder_of
from gitthreads.knowledge.standing import as_it_stands
from gitthreads.knowledge.statement import BINDING_KINDS, Statement
from gitthreads.ledger.operations import Ledger
from gitthreads.model import Problem, Thread, problem_of
from gitthreads.site.links import FOLDER, SiteLinks
from gitthreads.site.lists import Folders, SearchableList
from gitthreads.site.markdown import Markdown
from gitthreads.site.output import Output
from gitthreads.site.overview import FirstPage, LedgerPage
from gitthreads.site.result import Progress, Site
from gitthreads.site.templating import environment, versioned
from gitthreads.site.thread_page import StandingDecision, ThreadPage
from gitthreads.store.dates import Dates, with_dates
from gitthreads.store.page_folders import remember_page_folder
from gitthreads.store.reading import load
from gitthreads.system.files import as_file_error
from gitthreads.threads.listing import list_threads
from gitthreads.threads.reading import recorded_elsewhere, statements_for
from gitthreads.threads.store import ThreadStore
from gitthreads.times import instant

_PAGES = ("threads.html", "decisions.html", "ledger.html", "index.html")
_ASSETS = ("assets/site.css", "assets/site.js", "assets/list.js")
_LISTS = ("assets/threads.js", "assets/decisions.js")


def build_site(
    store: ThreadStore, output: str | os.PathLike[str] | None, progress: Progress | None
) -> Site:
    if output == "":
        raise UsageError("the output folder has no name", hint="use `--output public`, say")
    # In the cache, so that `redact` deletes the pages too.
    folder = Path(output or Path(store.repository.cache_dir, "pages")).absolute()
    progress = progress or (lambda _, paths: paths)
    problems: list[Problem] = []
    read = list(_read_threads(store, problems, progress))
    said = {thread.path: (own, rest) for thread, own, rest in read}
    threads = with_dates(store.repository, [thread for thread, *_ in read])
    threads.sort(key=lambda thread: -instant(thread.last_activity))
    links = SiteLinks(threads)
    ledger = LedgerPage(Ledger(store.repository))
    problems += filter(None, [ledger.problem])
    names = [*_PAGES, *_ASSETS, *_LISTS]
    try:
        pages = Output(folder, [*names, *map(links.page, threads)])
        for name, text in _render(store, threads, said, links, ledger, problems, progress):
            pages.write(name, text)
        pages.remove_outdated(FOLDER)
    except OSError as error:
        failure = as_file_error("write", error.filename or str(folder), error)
        failure.hint = "give `--output` a folder that can be written to"
        raise failure from error
    if output:
        remember_page_folder(store.repository, folder)
    return Site(str(folder), str(folder / "index.html"), len(threads), problems)


def _read_threads(
    store: ThreadStore, problems: list[Problem], progress: Progress
) -> Iterator[tuple[Thread, list[Statement], Remainder]]:
    listing = list_threads(store, "all")
    successors, dates = store.index().successors, Dates(store.repository)
    problems += listing.problems
    for path in progress("Reading threads", [summary.path for summary in listing]):
        try:
            if document := load(store.repository, path):
                statements = statements_for(store, document.thread, successors, dates)
                yield as_it_stands(document.thread, statements), statements, remainder_of(document)
        except FileError as error:
            problems.append(problem_of(error, path))


def _found_decisions(store: ThreadStore) -> list[StandingDecision]:
    """Those of the documents and history. A superseded one is listed, and marked."""
    found = recorded_elsewhere(store, set(BINDING_KINDS))
    cited: dict[tuple[str, str], list[Citation]] = defaultdict(list)
    for citation in citations_of(store.repository, (one for _, one in found)):
        cited[citation.origin or "", citation.content].append(citation)
    return [
        StandingDecision(record, one, "", cited[one.origin, one.text])
        for record, one in found
        if one.stands or (one.superseded_by and one.kind == "decision")
    ]


def _render(
    store: ThreadStore,
    threads: list[Thread],
    said: dict[str, tuple[list[Statement], Remainder]],
    links: SiteLinks,
    ledger: LedgerPage,
    problems: list[Problem],
    progress: Progress,
) -> Iterator[tuple[str, str]]:
    """Each file's name and text."""
    cited: dict[str, list[Citation]] = defaultdict(list)
    for citation in citations_of(
        store.repository, (one for own, _ in said.values() for one in own)
    ):
        cited[citation.thread_path].append(citation)
    markdown = Markdown(links)
    templates = environment(Path(store.root).name, links, markdown)
    assets = {name: files("gitthreads.site").joinpath(name).read_text("utf-8") for name in _ASSETS}
    addresses = {name: versioned(name, text) for name, text in assets.items()}
    templates.globals["assets"] = addresses
    yield from assets.items()
    thread_page, thread_row, decision_row = map(
        templates.get_template, ("thread.html", "thread_row.html", "decision_row.html")
    )
    by_path = {thread.path: thread for thread in threads}
    pages, thread_list, decision_list = [], SearchableList(markdown), SearchableList(markdown)
    for path in progress("Writing pages", list(by_path)):
        page = ThreadPage(by_path[path], *said[path], links.page(by_path[path]), cited[path])
        pages.append(page)
        thread_list.add_thread(page, thread_row.render(page=page))
        yield page.address, thread_page.render(page=page, root="../")
    decisions = [*(one for page in pages for one in page.decisions), *_found_decisions(store)]
    decisions.sort(key=lambda decision: -instant(decision.written))
    folders = Folders(store.repository, decisions)
    for decision in decisions:
        row = decision_row.render(decision=decision)
        decision_list.add_decision(decision, row, folders.of(decision))
    for name, rows in zip(_LISTS, (thread_list, decision_list), strict=True):
        yield name, (script := rows.script())
        addresses[name] = versioned(name, script)
    facts = {
        "overview": FirstPage(pages, decisions),
        "queue": find_items(store.index()).items,
        "pages": {page.thread.path: page for page in pages},
        "threads": thread_list,
        "decisions": decision_list,
        "ledger": ledger,
        "problems": problems,
    }
    for name in _PAGES:
        yield name, templates.get_template(name).render(facts)
