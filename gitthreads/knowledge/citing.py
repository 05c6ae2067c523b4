"""The code that each statement cites, once corrections and confirmations are followed."""

import re
from collections.abc import Callable, Iterable, Mapping

from gitthreads.knowledge.statement import Reference, Statement, split_place
from gitthreads.model import Thread
from gitthreads.secrets import MASK

# What in a text may be a path. Only a repository can tell.
FindMentions = Callable[[str], list[Reference]]


def with_citations(
    statements: list[Statement], thread: Thread, find_mentions: FindMentions | None
) -> list[Statement]:
    """`statements` has each target of a link before the entry that links to it."""
    if find_mentions is None:
        return statements
    confirmations = {
        name: one
        for one in statements
        if "confirms" in one.attributes and not one.retired
        for name in one.attributes["confirms"].split()
    }
    cited: dict[str, list[Reference]] = {}
    result = []
    for statement in statements:
        writer = confirmations.get(statement.id, statement)
        if writer is not statement:
            references = from_attributes(writer.attributes)
        elif statement.entry and thread.entries[statement.entry - 1].prose:
            references = []  # each of its parts cites for itself
        else:
            references = _own(statement, find_mentions, cited)
        if references:
            cited[statement.id] = references
            written = _identifying_text(writer, references, thread)
            statement = statement._replace(citations=tuple(references), cited_with=written)
        result.append(statement)
    return result


def _own(
    statement: Statement, find_mentions: FindMentions, cited: Mapping[str, list[Reference]]
) -> list[Reference]:
    """A correction that is given no file inherits those of what it corrects."""
    attributes = statement.attributes
    mentions = find_mentions(statement.markdown or statement.text)
    if not statement.entry or not attributes:
        return mentions
    stored = from_attributes(attributes)
    own = [one for one in mentions if not any(_is_same(one, other) for other in stored)]
    if stored:  # a confirmation's files belong to its target
        return own if "confirms" in attributes else stored + own
    earlier = (
        one for name in attributes.get("corrects", "").split() for one in cited.get(name, ())
    )
    names = (one.name for one in earlier if not any(_is_same(one, other) for other in own))
    return own + [Reference(name, inherited=True) for name in dict.fromkeys(names)]


def _identifying_text(
    statement: Statement, references: list[Reference], thread: Thread
) -> tuple[str, ...]:
    """The entry's time, and the lines that name a path."""
    lines = (statement.markdown or statement.text).split("\n")
    names = [one.name.rstrip("/").rpartition("/")[2] for one in references]
    citing = [line for line in lines if any(name in line for name in names)] or lines[:1]
    time = thread.entries[statement.entry - 1].timestamp if statement.entry else None
    # The file has the secret itself where a typed statement has its mask.
    return tuple(filter(None, [time, *(part for line in citing for part in line.split(MASK))]))


def _is_same(mention: Reference, other: Reference) -> bool:
    short, long = sorted((f"/{one.name.rstrip('/')}" for one in (mention, other)), key=len)
    return long.endswith(short)


def to_attributes(references: Iterable[Reference]) -> dict[str, str]:
    """`file`, `file2` and so on. The backticks keep a formatter off a name like `__init__.py`."""
    attributes = {}
    for number, reference in enumerate(dict.fromkeys(references), 1):
        suffix = number if number > 1 else ""
        fingerprint, _, nesting = reference.fingerprint.partition("+")
        attributes[f"file{suffix}"] = f"`{reference}` {fingerprint}"
        if nesting:
            attributes[f"nesting{suffix}"] = nesting
    return attributes


def from_attributes(attributes: Mapping[str, object]) -> list[Reference]:
    found = []
    for key, value in attributes.items():
        if key.rstrip("0123456789") == "file" and isinstance(value, str) and value.isprintable():
            stored = re.fullmatch(r"`(.+)` ([0-9a-f.-]+)", value)
            place, fingerprint = stored.groups() if stored else (value.strip("`"), "")
            name, lines = (place, None) if fingerprint.isalnum() else split_place(place)
            if fingerprint and (nesting := attributes.get(f"nesting{key[4:]}")):
                fingerprint += f"+{nesting}"
            if name and not name.startswith("/") and ".." not in name.split("/"):
                found.append(Reference(name, lines, fingerprint))
    return found
