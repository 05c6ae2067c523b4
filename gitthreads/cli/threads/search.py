"""The `search` command."""

from gitthreads.cli.common import open_any_store, report_problems
from gitthreads.cli.parser import Arguments, Parser
from gitthreads.cli.render.output import console, on_terminal, remark, say, say_json
from gitthreads.cli.threads.filters import add_filters, filters_of
from gitthreads.index.words import Query
from gitthreads.knowledge.statement import joined
from gitthreads.recall.search import Hit, Hits, search
from gitthreads.text import one_line, plural
from gitthreads.threads.write.validation import clean_text


def declare(parser: Parser) -> None:
    about = "a thread must hold them all; double quotes make a phrase"
    parser.add_argument("words", nargs="+", metavar="WORDS", help=about)
    add_filters(parser)
    parser.add_argument(
        "--limit", metavar="N", type=int, default=20, help="at most N hits (default: 20; 0: all)"
    )
    parser.runs(
        _search,
        "search token refresh",
        "search '\"connection pool\"' --resolved --tag database",
        "search -- --force-with-lease",
    )


def _search(arguments: Arguments) -> int:
    query = clean_text(" ".join(arguments.words), "the query", required=False)
    store, status, filters = open_any_store(), arguments.status or "all", filters_of(arguments)
    hits = search(store, query, status, limit=arguments.limit, **filters)
    if arguments.json:
        say_json(hits.to_json())
    elif not hits:
        remark(_no_hits_message(query, hits))
    elif on_terminal():
        _print_for_terminal(hits)
    else:
        say("\n".join([*map(_plain, hits), *_footer(hits)]))
    if not hits:
        from gitthreads.recall.answers import recall  # another command's code

        store.notify = lambda _: None  # the search has said it all
        _name_nearest(recall(store, query, status, limit=3, **filters))
    return report_problems(hits.problems) or (0 if hits else 1)


def _no_hits_message(query: str, hits: Hits) -> str:
    shown = one_line(query, 60)
    if not Query(query):
        return f"No hit: there is no letter or digit to look for in '{shown}'."
    if hits.hidden:
        return f"No hit for '{shown}' passes the filters, which hid {hits.hidden}."
    return f"No {'readable ' if hits.problems else ''}thread matches '{shown}'."


def _name_nearest(near: Hits) -> None:
    if near:
        names = (f"  {one_line(hit.id)}: {one_line(hit.thread.title, 100)}" for hit in near)
        remark("\n".join(["Nearest, by any word (`gitthreads recall` quotes them):", *names]))


def _footer(hits: Hits) -> list[str]:
    lines = []
    if hits.omitted:
        lines.append(f"{plural(hits.omitted, 'more hit')} not shown; `--limit 0` shows all.")
    if hits.hidden:
        lines.append(f"The filters hid {plural(hits.hidden, 'hit')}.")
    return lines


def _entry_label(hit: Hit) -> str:
    label = " ".join(
        filter(None, [f"entry {hit.entry}" * bool(hit.entry), hit.mark and f"[{hit.mark}]"])
    )
    return label and f"{label}: "


def _plain(hit: Hit) -> str:
    thread = hit.thread
    facts = joined(thread.status, hit.date or "undated", hit.caveat)
    heading = f"{one_line(hit.id)}: {one_line(thread.title, 100)} ({facts})"
    return f"{heading}\n  {_entry_label(hit)}{hit.snippet}"


def _print_for_terminal(hits: Hits) -> None:
    from rich.text import Text

    from gitthreads.cli.render.terminal import STATUS_STYLES, wrapped

    screen = console()
    screen.width = min(screen.width, 100)
    lines = []
    for hit in hits:
        thread = hit.thread
        name = Text.assemble((one_line(hit.id), STATUS_STYLES[thread.status]))
        status = hit.caveat or thread.status.replace("_", " ")
        facts = f"{status}  {hit.date or 'undated':>10}"
        name.append(" " * max(2, screen.width - name.cell_len - len(facts)) + facts, "dim")
        title = Text(f"  {one_line(thread.title)}", "bold")
        title.truncate(screen.width, overflow="ellipsis")
        snippet = Text(hit.snippet)
        for start, end in hit.matches:
            snippet.stylize("bold red", start, end)
        body = Text.assemble("  ", (_entry_label(hit), "dim"), snippet)
        lines += [name, title, *wrapped(screen, body), Text()]
    footer = [Text(line, "dim") for line in _footer(hits)]
    screen.print(Text("\n").join([*lines, *footer] if footer else lines[:-1]))
