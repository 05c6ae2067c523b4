"""The `show` command."""

from gitthreads.briefing.full_thread import whole_thread
from gitthreads.cli.common import add_ref, add_type_filter, open_any_store, say_laid_out
from gitthreads.cli.parser import Arguments, Parser
from gitthreads.cli.render.output import say_json
from gitthreads.knowledge.standing import statements_of
from gitthreads.store.dates import with_opening_date
from gitthreads.threads.log import select_entries
from gitthreads.threads.reading import get_thread, statements_for


def declare(parser: Parser) -> None:
    add_ref(parser)
    parser.add_argument("--at", metavar="REV", help="as it is in a commit or on another branch")
    add_type_filter(parser)
    parser.add_argument("--last", type=int, metavar="N", help="only the last N entries")
    parser.runs(_show, "show gateway --type decision --last 5", "show gateway --at origin/main")


def _show(arguments: Arguments) -> int:
    store = open_any_store()
    thread = get_thread(store, arguments.ref, at=arguments.at)
    is_filtered = arguments.type or arguments.last is not None
    if arguments.json and not is_filtered:
        say_json({"thread": thread.to_json()})
        return 0
    statements = statements_of(thread) if arguments.at else statements_for(store, thread)
    only = (
        select_entries(thread, statements, arguments.type, arguments.last) if is_filtered else None
    )
    if arguments.json:
        entries = [row.entry.to_json() | {"id": row.statement.id} for row in only or ()]
        say_json({"thread": thread.to_json() | {"entries": entries}})
    else:
        dated = thread if arguments.at else with_opening_date(store.repository, thread)
        say_laid_out(whole_thread(dated, statements, only))
    return 0
