"""Reading a text file however it was saved, and saving it the same way."""

import codecs

from gitthreads.errors import FileError

_MARKED = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),  # begins with the UTF-16 mark, so it comes first
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


class Source:
    """A file's text, line ends untouched, with the encoding and mark it was saved with."""

    def __init__(self, text: str, encoding: str = "utf-8", mark: bytes = b"") -> None:
        self.text = text
        self.encoding = encoding
        self.mark = mark

    @property
    def newline(self) -> str:
        """The line end that most of the file uses."""
        if "\r" not in self.text:
            return "\n"
        if "\n" not in self.text:
            return "\r"
        return "\r\n" if self.text.count("\r\n") * 2 > self.text.count("\n") else "\n"

    def encode(self, text: str) -> bytes:
        """New text in this file's encoding, or in UTF-8 when that cannot hold it."""
        if self.encoding != "cp1252":
            return self.mark + text.encode(self.encoding)
        try:
            data = text.encode(self.encoding)
            if decode(data, "").text == text:  # some Windows-1252 text looks like UTF-8
                return data
        except (UnicodeEncodeError, FileError):
            pass
        return text.encode()


def decode(data: bytes, path: str) -> Source:
    """Read UTF-8, UTF-16, UTF-32 or Windows-1252, with or without a byte-order mark."""
    mark, encoding = next(
        (known for known in _MARKED if data.startswith(known[0])), (b"", _unmarked_encoding(data))
    )
    body = data[len(mark) :]
    try:
        text = body.decode(encoding)
    except UnicodeDecodeError as error:
        if not mark and (legacy := _as_windows_1252(body)) is not None:
            return Source(legacy, "cp1252")
        line = body[: error.start].decode(encoding).count("\n") + 1
        raise _not_text(f"not valid {encoding.upper()} text", path, line) from None
    if "\0" in text and "\0" in text.partition("\n")[0]:
        raise _not_text("binary data, not text", path, 1)
    return Source(text, encoding, mark)


def _unmarked_encoding(data: bytes) -> str:
    start = data[:8]
    if len(start) == 8 and start.count(0) == 4:
        if not any(start[1::2]):
            return "utf-16-le"
        if not any(start[::2]):
            return "utf-16-be"
    return "utf-8"


def _as_windows_1252(data: bytes) -> str | None:
    lossy = data.decode("utf-8", "replace")
    invalid = lossy.count("\ufffd")
    valid = len(lossy) - len(lossy.encode("ascii", "ignore")) - invalid
    if valid > invalid or b"\0" in data:  # damaged UTF-8, or not text at all
        return None
    try:
        return data.decode("cp1252")
    except UnicodeDecodeError:
        return None


def _not_text(cause: str, path: str, line: int) -> FileError:
    return FileError(cause, path=path, line=line, hint="save it as UTF-8, or restore it from git")
