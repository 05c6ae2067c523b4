"""The `browse` command."""

import sys
import webbrowser
from pathlib import Path

from gitthreads.cli.common import open_store, progress_bar, report_problems
from gitthreads.cli.parser import Arguments, Parser
from gitthreads.cli.render.output import on_terminal, remark, say_result
from gitthreads.site.build import build_site


def declare(parser: Parser) -> None:
    about = "only write the pages, to this folder (default: inside .git, and open them)"
    parser.add_argument("--output", "-o", metavar="DIR", help=about)
    parser.runs(_browse, "browse", "browse --output public")


def _browse(arguments: Arguments) -> int:
    progress = progress_bar if on_terminal(sys.stderr) else None
    site = build_site(open_store(), arguments.output, progress)
    say_result(arguments.json, site.to_json(), site.index)
    status = report_problems(site.problems)
    if arguments.output is None and not webbrowser.open(Path(site.index).as_uri()):
        remark("found no browser to start; open that file in one, or set BROWSER", "note")
    return status
