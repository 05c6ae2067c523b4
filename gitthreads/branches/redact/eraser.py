"""What a redaction removes, and replacing each copy of it in a text."""

import re
from collections.abc import Iterable

from gitthreads.errors import ThreadError
from gitthreads.formats.document import Document
from gitthreads.model import Entry
from gitthreads.secrets import REDACTED, find_secrets
from gitthreads.text import first_line

_DISTINCTIVE_CHARACTERS = 8


class Eraser:
    """Replaces some secrets, or the `text` that `pattern` finds, wherever a file repeats it."""

    def __init__(
        self, *, secrets: set[str] | None = None, text: str = "", pattern: str = ""
    ) -> None:
        self._secrets = secrets or set()
        self.texts = [*self._secrets, *filter(None, [text])]
        # A password such as `admin` goes only where it is a password.
        copies = [
            _spelled(secret)
            for secret in sorted(self._secrets, key=len, reverse=True)
            if len(secret) >= _DISTINCTIVE_CHARACTERS * (2 if secret.isalpha() else 1)
        ]
        self._pattern = pattern or "|".join(copies)

    def __call__(self, text: str) -> str:
        for start, end, _ in reversed(find_secrets(text) if self._secrets else ()):
            if text[start:end] in self._secrets:
                text = text[:start] + REDACTED + text[end:]
        if not self._pattern:
            return text
        return re.sub(
            self._pattern, lambda found: (found.groupdict().get("lead") or "") + REDACTED, text
        )

    def finds_in(self, document: Document) -> bool:
        return any(self(text) != text for text in _texts_of(document))


def eraser_for(document: Document, entry: Entry | None, text: str | None, whole: bool) -> Eraser:
    if text is not None:
        erase = Eraser(text=text, pattern=_spelled(text))
        if entry and erase(entry.content) == entry.content:
            hint = "copy it exactly, or leave out --text to redact the whole entry"
            raise ThreadError(f"entry {entry.number} does not hold that text", hint=hint)
        return erase
    if entry is None:
        texts = _texts_of(document)
        return Eraser(secrets={one[a:b] for one in texts for a, b, _ in find_secrets(one)})
    secrets = {entry.content[start:end] for start, end, _ in find_secrets(entry.content)}
    if not whole:
        return Eraser(secrets=secrets)
    if entry.content == REDACTED:
        raise ThreadError(f"entry {entry.number} is already redacted")
    # A question's bullet and a finished step's note repeat the first line.
    copies = [entry.content]
    if entry.kind in ("question", "next"):
        copies.append(first_line(entry.content))
    as_line = rf"(?m)(?P<lead>^(?:[ \t]*|- (?:~~)?\\?|Done: ))(?:{'|'.join(map(_spelled, copies))})"
    pattern = as_line + r"(?=(?:~~)?[ \t\r]*$)"
    if not is_short(entry.content) or entry.prose:
        pattern += rf"|(?<!\w){_spelled(entry.content)}(?!\w)"
    long_secrets = (_spelled(secret) for secret in secrets if not is_short(secret))
    return Eraser(text=entry.content, pattern="|".join([pattern, *long_secrets]))


def eraser_between(old: Iterable[str], new: Iterable[str]) -> Eraser:
    """The eraser that made each of the new texts from the old one."""
    removed: set[str] = set()
    for was, now in zip(old, new, strict=False):
        at, (first, *kept) = len(now.partition(REDACTED)[0]), now.split(REDACTED)
        for count, part in enumerate(kept if was.startswith(first) else (), 1):
            end = len(was) - len(part) if count == len(kept) else was.find(part, at + 1)
            removed.add(was[at : max(at, end)])
            at = end + len(part)
    texts = sorted(filter(str.strip, removed - {REDACTED}), key=len, reverse=True)
    return Eraser(pattern="|".join(map(_spelled, texts)))


def is_short(text: str) -> bool:
    """Whether other text could say the same by chance."""
    return len(text) < 2 * _DISTINCTIVE_CHARACTERS


def _texts_of(document: Document) -> list[str]:
    """Every text in the file, as it reads once unescaped."""
    texts: list[str] = []

    def collect(text: str) -> str:
        texts.append(text)
        return text

    document.rewritten(collect, {})
    for entry in document.entries:
        texts += [entry.content, entry.author, *map(str, entry.attributes.values())]
    for change in document.changes:  # one that is folded already shows nowhere else
        texts += [change.fragment.body, change.edit.title or "", *change.edit.tags]
    return texts


def _spelled(text: str) -> str:
    """A pattern for the text, however its lines are indented or wrapped."""
    return r"\s+".join(map(re.escape, text.split()))
