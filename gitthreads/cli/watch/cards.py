"""send, inbox and ack."""

from gitthreads.cli.common import add_writer_flags, open_store, report_problems, say_laid_out
from gitthreads.cli.inputs import read_text
from gitthreads.cli.parser import Arguments, Parser
from gitthreads.cli.render.output import on_terminal, remark, say, say_json, say_result
from gitthreads.text import one_line, plural
from gitthreads.watch.cards import Card
from gitthreads.watch.errors import NotRungError, UncommittedError
from gitthreads.watch.watch import Watch


def declare_send(parser: Parser) -> None:
    parser.add_argument("name", metavar="NAME", help="the seat that the card is for")
    parser.add_argument("text", metavar="TEXT", help="- reads standard input")
    parser.add_argument("--thread", metavar="REF", required=True, help="the thread to write it in")
    parser.add_argument(
        "--type", default="note", metavar="T", help="note (default), decision, finding or question"
    )
    parser.add_argument(
        "--buffer", action="store_true", help="hold it until NAME sends one or gets an urgent one"
    )
    _add_writer_flags(parser)
    parser.runs(_send, 'send reviewer "May I drop the old index?" --thread gateway --type question')


def declare_inbox(parser: Parser) -> None:
    add_seat_flag(parser)
    parser.runs(_inbox, "inbox --as reviewer")


def declare_ack(parser: Parser) -> None:
    parser.add_argument("cards", metavar="CARD", nargs="+", help="an id from the inbox")
    _add_writer_flags(parser)
    parser.runs(_ack, "ack 3fa9c1e --as reviewer")


def add_seat_flag(parser: Parser) -> None:
    about = "your seat (default: GITTHREADS_AUTHOR, else git's user)"
    parser.add_argument("--as", dest="name", metavar="NAME", help=about)


def open_watch() -> Watch:
    return Watch(open_store())


def _add_writer_flags(parser: Parser) -> None:
    parser.add_argument("--as", dest="author", metavar="NAME", help="the same as --author")
    add_writer_flags(parser)


def _send(arguments: Arguments) -> int:
    def show(card: Card) -> None:
        state = "buffered" if card.buffered else "stored"
        text = one_line(f"{card.thread}: card {card.id} {state} for {card.to}")
        say_result(arguments.json, {"card": card.to_json()}, text)

    try:
        card = open_watch().send(
            arguments.name,
            read_text(arguments.text),
            thread=arguments.thread,
            type=arguments.type,
            buffer=arguments.buffer,
            author=arguments.author,
            commit=arguments.commit,
        )
    except NotRungError as error:
        show(error.card)
        raise
    except UncommittedError as error:
        show(error.cards[0])
        raise
    show(card)
    return 0


def _inbox(arguments: Arguments) -> int:
    inbox = open_watch().inbox(arguments.name)
    if arguments.json:
        cards = [card.to_json() for card in inbox]
        problems = [problem.to_json() for problem in inbox.problems]
        say_json({"cards": cards, "buffered": inbox.buffered, "problems": problems})
    elif inbox:
        say_laid_out("\n\n".join(map(_card_text, inbox)))
    elif on_terminal() and not inbox.problems:
        held = f"; {plural(inbox.buffered, 'card')} buffered" if inbox.buffered else ""
        remark(f"no unread cards{held}")
    return report_problems(inbox.problems)


def _card_text(card: Card) -> str:
    head = f"{card.id} from {card.author} in {card.thread} [{card.kind}] ({card.timestamp})"
    # The text is indented so that it cannot pose as another card's heading.
    return "\n".join([one_line(head), *(f"  {line}" for line in card.content.split("\n"))])


def _ack(arguments: Arguments) -> int:
    failure = None
    try:
        cards = open_watch().ack(arguments.cards, arguments.author, commit=arguments.commit)
    except UncommittedError as error:
        cards, failure = error.cards, error
    if arguments.json:
        say_json({"cards": [card.to_json() for card in cards]})
    elif cards:
        say(f"acknowledged {', '.join(card.id for card in cards)}")
    else:
        remark("already acknowledged")
    if failure:
        raise failure
    return 0
