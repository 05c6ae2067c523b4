"""`gitthreads` with no command."""

from gitthreads.cli.common import open_store, say_laid_out
from gitthreads.cli.registry import short_help
from gitthreads.cli.render.output import say
from gitthreads.errors import UsageError
from gitthreads.setup.situation import situation


def show_first_screen() -> int:
    try:
        store = open_store()
    except UsageError:  # no repository
        say(short_help())
    else:
        say_laid_out(f"{situation(store)}\n\n`gitthreads --help` lists the commands.")
    return 0
