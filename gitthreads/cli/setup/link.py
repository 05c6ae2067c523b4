"""The `link` command."""

from gitthreads.cli.common import open_store
from gitthreads.cli.parser import Arguments, Parser
from gitthreads.cli.render.output import remark, say, say_json, say_result
from gitthreads.errors import UsageError
from gitthreads.store.links import Link
from gitthreads.text import one_line
from gitthreads.threads.linking import link, list_links, unlink


def declare(parser: Parser) -> None:
    parser.add_argument("path", metavar="PATH", nargs="?", help="a local clone; none lists them")
    how = parser.add_mutually_exclusive_group()
    how.add_argument("--name", help="its label here; default: its folder's name")
    how.add_argument("--remove", action="store_true", help="stop reading it; PATH may be its name")
    parser.runs(_link, "link ../team-rules", "link", "link --remove team-rules")


def _link(arguments: Arguments) -> int:
    store = open_store()
    if arguments.path is not None:
        if arguments.remove:
            done, verb = unlink(store, arguments.path), "removed"
        else:
            done, verb = link(store, arguments.path, name=arguments.name), "linked"
        said = one_line(f"{verb} {done.name}: {done.path}")
        say_result(arguments.json, {"link": done.to_json()}, said)
    elif arguments.remove or arguments.name is not None:
        raise UsageError("which clone?", hint="give its PATH; `gitthreads link` lists the links")
    elif arguments.json:
        say_json({"links": [one.to_json() for one in list_links(store)]})
    elif links := list_links(store):
        say("\n".join(map(_line, links)))
    else:
        remark("No links. Read another clone here with `gitthreads link PATH`.")
    return 0


def _line(one: Link) -> str:
    return one_line(f"{one.name}: {one.path}" + " (gone)" * one.gone)
