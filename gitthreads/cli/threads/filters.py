"""The flags by which `list`, `search` and `recall` choose threads."""

from typing import Any

from gitthreads.cli.parser import Arguments, Parser


def add_filters(parser: Parser) -> None:
    status = parser.add_mutually_exclusive_group()
    for flag, word, about in (
        ("--all", "all", "active and resolved threads"),
        ("--open", "active", "those that are not resolved"),
        ("--resolved", "resolved", "those that are"),
    ):
        status.add_argument(flag, dest="status", action="store_const", const=word, help=about)
    status.add_argument("--status", metavar="S", help="open, in_progress or resolved")
    parser.add_argument("--tag", action="append", default=[], metavar="T", help="has every T")
    parser.add_argument("--ref", metavar="R", help="refers to R, such as phase:3 or '#118'")
    parser.add_argument("--owner", metavar="O", help="has a wait that O owns")
    parser.add_argument("--stale", metavar="DAYS", type=int, help="no activity for that long")


def filters_of(arguments: Arguments) -> dict[str, Any]:
    """The filters other than the status, as keyword arguments for the library."""
    chosen = {name: getattr(arguments, name) for name in ("ref", "owner", "stale")}
    return {**chosen, "tags": arguments.tag}
