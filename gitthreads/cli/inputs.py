"""Text that comes from an argument or from standard input."""

import sys

from gitthreads.errors import UsageError
from gitthreads.system.files import too_large

_INPUT_LIMIT = 8 << 20


def read_text(argument: str) -> str:
    """The argument itself, or standard input when it is `-`."""
    if argument != "-":
        return argument
    if sys.stdin is None:
        raise UsageError("standard input is closed", hint="give the text in place of `-`")
    data = sys.stdin.buffer.read(_INPUT_LIMIT + 1)
    if len(data) > _INPUT_LIMIT:
        raise too_large("standard input", _INPUT_LIMIT, "the text is")
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise _not_utf_8(f"line {line} has the byte 0x{error.object[error.start]:02X}") from None
    if "\0" in text.partition("\n")[0]:
        raise _not_utf_8("line 1 has a zero byte, as UTF-16 does")
    return text


def _not_utf_8(cause: str) -> UsageError:
    hint = "pipe it through `iconv -f ENCODING -t UTF-8`"
    return UsageError(f"standard input is not UTF-8: {cause}", hint=hint)
