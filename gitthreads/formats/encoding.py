"""Reading a text file however it was saved, and saving it the same way."""

import codecs
from collections import Counter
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
    is_guess: bool = False

    @property
    def newline(self) -> str:
        """The line end that most of the file uses."""
        if "\r" not in self.text:
            return "\n"
        if "\n" not in self.text:
            return "\r"
        return "\r\n" if self.text.count("\r\n") * 2 > self.text.count("\n") else "\n"

    @property
    def doubt(self) -> FileError | None:
        """What a reader must be told if the text may not be what its writer saw."""
        if not self.is_guess:
            return None
        if self.encoding == "utf-8":
            cause = "has bytes that are not UTF-8, which are shown as \ufffd"
            line = self.text.partition("\ufffd")[0].count("\n") + 1
            return FileError(cause, path=self.path, line=line, hint="retype those characters")
        old, new = shell_word(self.path), shell_word(f"{self.path}.utf8")
        return FileError(
            f"is not UTF-8, and is read as {self.encoding}, which is a guess",
            path=self.path,
            hint="if that is its encoding, convert it with "
            f"`iconv -f {self.encoding} -t UTF-8 {old} > {new} && mv {new} {old}`",
        )

    def encode(self, text: str, *others: "Source") -> bytes:
        """New text in this file's encoding. Raises FileError rather than write on a guess.

        Beyond ASCII it may then only keep what it has, or what `others` have in the same encoding.
        """
        if (doubt := self.doubt) is None:
            return (self.bom + text).encode(self.encoding)
        if text == self.text:
            return self.data
        alike = [self, *(one for one in others if one.encoding == self.encoding)]
        added = _beyond_ascii(text) - _beyond_ascii("".join(one.text for one in alike))
        # Shift-JIS has two codes for some characters, and Python writes only one of them.
        if not added and all(one.text.encode(one.encoding, "replace") == one.data for one in alike):
            return text.encode(self.encoding)
        cause = f"nothing was written: the file {doubt.message}"
        raise FileError(cause, path=self.path, line=doubt.line, hint=doubt.hint)


def _beyond_ascii(text: str) -> Counter[str]:
    return Counter(char for char in text if not char.isascii())


def decode(data: bytes, path: str) -> Source:
    """The one place where a user's file becomes text. Raises FileError if it is not text."""
    try:
        text, encoding, is_guess = data.decode(), "utf-8", False
    except UnicodeDecodeError:
        text, encoding, is_guess = data.decode(errors="replace"), "utf-8", True
    # UTF-16 can pass for UTF-8.
    if ("\0" in text and "\0" in text.partition("\n")[0]) or (is_guess and not _is_damaged(text)):
        text, encoding = _decode_with_chardet(data, path)
        is_guess = not text.startswith("\ufeff")
    bom = "\ufeff" if text.startswith("\ufeff") else ""
    return Source(text.removeprefix(bom), encoding, bom, path, data, is_guess)


def _is_damaged(text: str) -> bool:
    """Whether it is UTF-8 with stray bytes, which chardet would take for another encoding."""
    counts = _beyond_ascii(text)
    return text.startswith("\ufeff") or 2 * counts["\ufffd"] <= counts.total()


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
