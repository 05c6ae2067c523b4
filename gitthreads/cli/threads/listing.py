"""The `list` command."""

from gitthreads.briefing.digest import size_of, wait_facts, wait_state
from gitthreads.cli.common import open_any_store, report_problems
from gitthreads.cli.parser import Arguments, Parser
from gitthreads.cli.render.output import on_terminal, remark, say, say_json
from gitthreads.cli.threads.filters import add_filters, filters_of
from gitthreads.model import Status, Summary
from gitthreads.store.dates import with_dates
from gitthreads.store.packages import packages_notice, search_early
from gitthreads.text import one_line, plural
from gitthreads.threads.listing import Listing, list_threads


def declare(parser: Parser) -> None:
    add_filters(parser)
    parser.add_argument(
        "--everywhere", action="store_true", help="also those in other worktrees and branches"
    )
    parser.runs(_list, "list", "list --all --tag api", "list --ref phase:3 --stale 14")


def _list(arguments: Arguments) -> int:
    status = arguments.status or "active"
    store = open_any_store()
    search = search_early(store.repository)
    if arguments.everywhere:  # in effect another command, which parses other branches' threads
        from gitthreads.threads.elsewhere.everywhere import list_anywhere

        listing = list_anywhere(store, status, everywhere=True, **filters_of(arguments))
    else:
        listing = list_threads(store, status, yours=True, **filters_of(arguments))
    footer = f"{plural(listing.hidden, 'thread')} not shown; see `gitthreads list --all`."
    if not listing:
        footer = f"No thread matches. {footer}"
    print_threads(arguments, listing, footer if listing.hidden else "")
    if packages := packages_notice(store.repository, search):
        remark(packages)
    elif not (listing or listing.hidden or listing.problems or arguments.json):
        remark('No threads yet. Start one with `gitthreads open "TITLE"`.')
    return report_problems(listing.problems)


def print_threads(arguments: Arguments, listing: Listing, footer: str) -> None:
    if arguments.json:
        say_json(listing.to_json())
        return
    threads = list(zip(listing, with_dates(open_any_store().repository, listing), strict=True))
    groups = {
        status: [(shown, _detail(shown, listing.where(thread))) for thread, shown in members]
        for status in (Status.IN_PROGRESS, Status.OPEN, Status.RESOLVED)
        if (members := [pair for pair in threads if pair[0].status is status])
    }
    if on_terminal():
        from gitthreads.cli.render.terminal import print_listing

        print_listing(groups, footer)
        return
    lines = []
    for status, members_and_details in groups.items():
        lines.append(f"{status}:")
        lines += [_line(thread, detail) for thread, detail in members_and_details]
    if lines or footer:
        say("\n".join([*lines, footer] if footer else lines))


def _detail(thread: Summary, places: list[str]) -> str:
    """A row's last part: the resolution or the wait's state, and where the thread is."""
    parts = []
    if not thread.active:
        parts.append(one_line(thread.resolution or "", 100) + " [disputed]" * thread.disputed)
    elif thread.wait:
        parts.append(f"waiting, {wait_state(thread)}")
        parts.append(wait_facts(thread.wait, beside=thread.title))
    if places:
        parts.append(one_line(", ".join(places), 120))
    return "; ".join(filter(None, parts))


def _line(thread: Summary, detail: str) -> str:
    facts = [thread.last_active_on or "undated"]
    if thread.active:
        facts.insert(0, size_of(thread))
    tags = f" [{one_line(', '.join(thread.tags), 80)}]" if thread.tags else ""
    line = f"  {one_line(thread.id)}: {one_line(thread.title, 100)}{tags} ({', '.join(facts)})"
    return f"{line} — {detail}" if detail else line
