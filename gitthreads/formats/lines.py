"""A text file as lines that can be replaced one by one, each keeping its own line end."""

from gitthreads.errors import FileError
from gitthreads.formats.encoding import Source


class Lines:
    """Edits name lines of the original, and are applied together by `text()`."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self._newline = source.newline
        # Not splitlines(): form feeds and Unicode separators are text, not line ends.
        self._separator = "\r" if self._newline == "\r" else "\n"
        self._raw = source.text.split(self._separator)
        self._ends_with_newline = self._raw[-1] == ""
        if self._ends_with_newline:
            self._raw.pop()
        has_returns = "\r" in source.text
        self.lines = [line.rstrip("\r") for line in self._raw] if has_returns else self._raw
        self._edits: list[tuple[int, int, list[str]]] = []

    def replace(self, start: int, end: int, new: list[str]) -> None:
        """Put `new` in place of lines[start:end]."""
        self._edits.append((start, end, new))

    def insert(self, before: int, new: list[str]) -> None:
        self.replace(before, before, new)

    def text(self) -> str:
        usual_return = "\r" if self._newline == "\r\n" else ""
        raw = list(self._raw)
        if not self._ends_with_newline:
            raw[-1] += usual_return
        result: list[str] = []
        position = 0
        for start, end, new in sorted(self._edits, key=lambda edit: edit[:2]):
            result += raw[position:start]
            line_return = raw[start][len(self.lines[start]) :] if end > start else usual_return
            result += [line + line_return for line in new]
            position = max(position, end)
        result += raw[position:]
        text = self._separator.join(result)
        if self._ends_with_newline:
            return text + self._separator if result else ""
        return text.removesuffix(usual_return)

    def encode(self) -> bytes:
        return self.source.encode(self.text())


def is_conflict_marker(line: str) -> bool:
    return line.startswith(("<<<<<<<", ">>>>>>>")) and line.lstrip(line[0])[:1] in ("", " ", "\r")


def conflict_error(path: str, line: int) -> FileError:
    return FileError(
        "unresolved merge conflict", path=path, line=line, hint="run `gitthreads reconcile`"
    )
