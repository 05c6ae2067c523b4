"""The `suggest-close` command."""

from gitthreads.briefing.suggest import suggest_close
from gitthreads.cli.common import open_store, report_problems
from gitthreads.cli.parser import Arguments, Parser
from gitthreads.cli.render.output import remark
from gitthreads.cli.threads.listing import print_threads
from gitthreads.text import plural


def declare(parser: Parser) -> None:
    parser.add_argument("--phase", metavar="N", required=True, help="as in `phase:N` in a thread")
    parser.runs(_suggest, "suggest-close --phase 3")


def _suggest(arguments: Arguments) -> int:
    listing = suggest_close(open_store(), arguments.phase)
    print_threads(arguments, listing, "")
    if listing.hidden and not listing:
        remark("Nothing is ready to close.")
    if listing.hidden:
        remark(f"Left out {plural(listing.hidden, 'thread')} with an open question or unmet wait.")
    if listing:
        remark("Close one with `gitthreads close REF --resolution TEXT`.")
    elif not listing.hidden:
        remark(f"No active thread refers to phase:{arguments.phase}.")
    return report_problems(listing.problems)
