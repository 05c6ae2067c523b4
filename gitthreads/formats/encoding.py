"""Reading a text file however it was saved, and saving it the same way."""

import codecs
from typing import NamedTuple

from gitthreads.errors import FileError
from gitthreads.text import shell_word


class Source(NamedTuple):
    """A file's text, line ends untouched, with its encoding and byte-order mark."""

    text: str
    encoding: str = "utf-8"
    bom: str = ""
    path: str = ""
    data: bytes = b""

    @property
    def newline(self) -> str:
        """The line end that most of the file uses."""
        if "\r" not in self.text:
            return "\n"
        if "\n" not in self.text:
            return "\r"
        return "\r\n" if self.text.count("\r\n") * 2 > self.text.count("\n") else "\n"

    @property
    def is_unicode(self) -> bool:
        """Any other encoding is a guess, and holds only some characters."""
        return self.encoding.startswith("utf")

    def encode(self, text: str) -> bytes:
        """New text in this file's encoding. Raises FileError if that would lose or change any."""
        if self.is_unicode:
            return (self.bom + text).encode(self.encoding)
        if text == self.text:
            return self.data
        data = text.encode(self.encoding, "replace")
        # Shift-JIS has two codes for some characters, and Python writes only one of them.
        keeps_bytes = self.text.encode(self.encoding, "replace") == self.data
        if keeps_bytes and decode(data, self.path).text == text:
            return data
        old, new = shell_word(self.path), shell_word(f"{self.path}.utf8")
        raise FileError(
            f"nothing was written: the file seems to be {self.encoding}, "
            "which cannot safely hold this change",
            path=self.path,
            hint="if that is its encoding, convert it with "
            f"`iconv -f {self.encoding} -t UTF-8 {old} > {new} && mv {new} {old}`",
        )


def decode(data: bytes, path: str) -> Source:
    """The one place where a user's file becomes text. Raises FileError if it is not text."""
    try:
        text, encoding = data.decode(), "utf-8"
    except UnicodeDecodeError:
        text, encoding = _decode_with_chardet(data, path)
    else:
        if "\0" in text and "\0" in text.partition("\n")[0]:  # UTF-16 can pass for UTF-8
            text, encoding = _decode_with_chardet(data, path)
    bom = "\ufeff" if text.startswith("\ufeff") else ""
    return Source(text.removeprefix(bom), encoding, bom, path, data)


def _decode_with_chardet(data: bytes, path: str) -> tuple[str, str]:
    import chardet  # slow to import, and UTF-8 does not need it

    detected = chardet.detect(
        data,
        encoding_era=chardet.EncodingEra.MODERN_WEB,  # short files pass for rare DOS or HP ones
        max_bytes=len(data),
        prefer_superset=True,
        no_match_encoding=None,
    )
    encoding = (detected["encoding"] or "utf-8").lower().removesuffix("-sig")
    if encoding in ("utf-16", "utf-32"):  # Python would write these in this machine's byte order
        encoding += "-le" if data.startswith(codecs.BOM_LE) else "-be"
    try:
        text = data.decode(encoding)
        if detected["encoding"]:
            return text, encoding
        cause, line = "binary data, not text", 1
    except UnicodeDecodeError as error:
        cause = f"not valid {encoding.upper()} text"
        line = data[: error.start].decode(encoding).count("\n") + 1
    raise FileError(cause, path=path, line=line, hint="save it as UTF-8, or restore it from git")
