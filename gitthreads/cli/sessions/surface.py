"""The `surface` command."""

from gitthreads.briefing.surface import Surface
from gitthreads.cli.common import open_store, say_laid_out
from gitthreads.cli.parser import Arguments, Parser
from gitthreads.cli.render.output import say_json
from gitthreads.errors import FileError


def declare(parser: Parser) -> None:
    parser.runs(_surface, "surface")


def _surface(arguments: Arguments) -> int:
    surface = Surface(open_store())
    if arguments.json:
        say_json(surface.to_json())
    elif surface:
        say_laid_out(str(surface))
    return FileError.exit_code if surface.problems else 0
