"""The entry point: pick the command, run it, and turn errors into messages and exit codes."""

import gc
import os
import sys

from gitthreads import __version__
from gitthreads.cli.render.output import print_error, say
from gitthreads.errors import GitthreadsError, UsageError
from gitthreads.system.files import file_errors


def program() -> int:
    """The installed command."""
    # A command makes little garbage. Collecting it as usual, and at exit, is a tenth of its time.
    gc.set_threshold(100_000)
    status = main()
    if sys.argv[1:2] == ["hook"] and not {"-h", "--help"} & set(sys.argv):
        os._exit(status)  # it buffers nothing, and Python's own exit is a twentieth of its time
    gc.freeze()
    return status


def main(argv: list[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    words = [_decode_argument(word) for word in sys.argv[1:]] if argv is None else argv
    try:
        with file_errors("use"):
            return _dispatch(words)
    except GitthreadsError as error:
        print_error(error)
        return error.exit_code
    except KeyboardInterrupt:
        return 130


def _decode_argument(word: str) -> str:
    """Read an argument as UTF-8, which Python does not do in an ASCII locale."""
    try:
        return word if word.isascii() else word.encode("utf-8", "surrogateescape").decode()
    except UnicodeError:
        return word  # `clean_text` refuses it later, with a clear error


def _dispatch(words: list[str]) -> int:
    """Imports only the code of the command that was asked for."""
    if "_ARGCOMPLETE" in os.environ:
        from gitthreads.cli.setup.completion import complete

        return complete()
    while words and words[0].startswith("-C"):
        words = _change_folder(words)
    if words[:1] in (["-V"], ["--version"]):  # git asks before each run of the merge driver
        say(f"gitthreads {__version__}")
        return 0
    # A hook runs before every prompt, and argparse would exit 2, which blocks that prompt.
    if words[:1] == ["hook"] and not {"-h", "--help"} & set(words):
        from gitthreads.agents.hooks.run import run_hook

        return run_hook(words[1:])
    if not words:
        from gitthreads.cli.setup.first_screen import show_first_screen

        return show_first_screen()
    from gitthreads.cli.parser import run_command

    return run_command(words)


def _change_folder(words: list[str]) -> list[str]:
    if words == ["-C"]:
        raise UsageError("-C needs a path", hint="for example `gitthreads -C ../app list`")
    folder, rest = (words[1], words[2:]) if words[0] == "-C" else (words[0][2:], words[1:])
    try:
        os.chdir(folder or ".")
    except OSError as error:
        if rest[:1] == ["hook"]:
            raise SystemExit(0) from None
        raise UsageError(f"cannot change to {folder}: {error.strerror}") from error
    for name in ("GIT_DIR", "GIT_WORK_TREE"):  # -C wins over what a git hook inherits
        os.environ.pop(name, None)
    return rest
