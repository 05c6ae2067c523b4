"""What a decision record says of its own status, and of the records that it supersedes."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from gitthreads.knowledge.successors import PARTLY_SUPERSEDED, SUPERSEDED
from gitthreads.sources.documents.passages import Passage, plain

ACCEPTED = "accepted"
STATUS = r"(?:current |decision )?status|state|statut|estado|ステータス|状态|статус"
_WORDS = {
    ACCEPTED: "accept|approv|adopt|agreed|decided|implemented|active|done|final|amended|in use"
    "|akzeptiert|angenommen|acept|aceit|承認|採用|已接受|已采纳|принят",
    SUPERSEDED: "super[sc]e+ded|replaced",
    "proposed": "propos",
    "rejected": "reject|declined|withdrawn|abandoned|not accepted",
    "deprecated": "deprecat|obsolete|retired",
}
_IN_PART = r"(?i)\bpart(?:ly|ially|s? of)\b|\bin part\b|\bonly\b|\d['’]s\b"
_BY = r"(?i)\b(?:super[sc]e+ded|replaced)(?: in part| partly| partially)?[ _-]by\b[\s:*_]*"
_OVER = r"(?i)\b(?:super[sc]e+des|replaces)\b[\s:*_]*"
# A record speaks of itself at the start of a sentence: "Supersedes 4", "This ADR is superseded".
_OF_ITSELF = (
    r"(?i)(?:^|[.;:(\n]\s*)[\W_]*(?:this (?:adr|decision|record|document|one) |it )?"
    r"(?:(?:is|was|has been|now|also|partly|partially|in part) )*$"
)
_NAME = re.compile(
    r"(?:the |adrs? (?=\[)|records? |decisions? )?[`*\"']*"
    r"(?:\[(?P<text>[^\[\]]*)\]\((?P<link>[^()\s]+)\)"
    r"|\[*(?P<file>[\w./-]+\.md|(?:adr-)?[0-9]+-[a-z][\w-]*)"
    r"|\[*(?P<id>(?:adr[ #]{1,2}|[a-z]{1,8}-?|#)?[0-9]{1,6})(?![\w-]))[`*\"'\]]*",
    re.I,
)


class Name(NamedTuple):
    """Another record: how to show it, and the alias that it has in the index."""

    shown: str
    alias: str


class Standing(NamedTuple):
    """`supersedes` has each alias, and whether it is superseded only in part."""

    status: str
    successor: str | None
    supersedes: list[tuple[str, bool]]


def read_standing(written: list[str], passages: list[Passage], path: str, scope: str) -> Standing:
    """`written` are the texts that give its status. Numbers count within the `scope`."""
    statuses = [_status(text) for text in written]
    known = [one for one in statuses if one in (*_WORDS, PARTLY_SUPERSEDED)]
    # A list of statuses is their history.
    status = known[-1] if known else statuses[0] if statuses else ""
    successor, supersedes = None, []
    body = [one.text for one in passages if not one.is_code]
    for text in (*written, *body):
        for found, sentence, is_own in _claims(_BY, text):
            names = list(_names(text[found.end() :], path, scope))
            is_partial = bool(re.search(_IN_PART, sentence))
            if names and is_own and status in ("", ACCEPTED):
                status = PARTLY_SUPERSEDED if is_partial else SUPERSEDED
            elif names and text in written and status == ACCEPTED:  # "the limit is superseded by"
                status = PARTLY_SUPERSEDED
            if names and not successor and status in (SUPERSEDED, PARTLY_SUPERSEDED, "deprecated"):
                successor = names[0].shown
        for found, sentence, is_own in _claims(_OVER, text):
            # "Replaces 3 servers" is about no record.
            if text in written or (
                is_own and not re.match(r"(?i)replaces \d", text[found.start() :])
            ):
                names = list(_names(text[found.end() :], path, scope))
                supersedes += [(one.alias, bool(re.search(_IN_PART, sentence))) for one in names]
    return Standing(status, successor, supersedes)


def numbered(name: str, scope: str) -> str | None:
    """The alias of a record whose name starts with its number, as `0004-dns` or `D-4: DNS` do."""
    found = re.match(r"(?i)\W*(?:adr[ _#-]*|([a-z]{1,8})-?)?([0-9]{1,6})(?![0-9]|-\d\d-)", name)
    return found and f"{scope}#{int(found[2])}"


def file_alias(path: str) -> str:
    return re.sub(r"\.(?:mdx?|markdown|html)$", "", path).lower()


def _status(text: str) -> str:
    """Any other, such as "pending", is given as it is written, and does not stand."""
    words = re.sub(r"^[\W\d_]+", "", plain(re.sub(r"~~.*?~~", "", text))).lower()
    status = next((name for name, starts in _WORDS.items() if re.match(starts, words)), "")
    if re.match(r"(?:part\w+ |in part )(?:super|replaced)|super\w+ (?:in part|part)", words):
        return PARTLY_SUPERSEDED
    if words.startswith("amended by"):
        return ""
    return status or re.split(r"[.;,(]", words)[0][:40].strip()


def _claims(verb: str, text: str) -> Iterator[tuple[re.Match[str], str, bool]]:
    """Each use of the verb, its sentence, and whether the record is its subject."""
    for found in re.finditer(verb, text):
        before, after = (
            text[max(0, found.start() - 80) : found.start()],
            text[found.start() :][:300],
        )
        ends = r"[.;]\s|\n"
        sentence = re.split(ends, before)[-1] + re.split(ends, re.sub(r"\[.*?\)", "1", after))[0]
        yield found, sentence, bool(re.search(_OF_ITSELF, before))


def _names(text: str, path: str, scope: str) -> Iterator[Name]:
    """Those that the text starts with, as in `ADR-3, ADR-4 and [DNS](0015-dns.md)`."""
    while found := _NAME.match(text):
        link = found["link"] or ""
        file = found["file"] or ("" if "://" in link else link.partition("#")[0])
        if file:
            folder = "" if file.startswith(("/", scope)) else posixpath.dirname(path)
            target = posixpath.normpath(posixpath.join(folder, file.lstrip("/")))
            yield Name(target, file_alias(target))
        elif alias := numbered(name := found["id"] or found["text"], scope):
            yield Name(name, alias)
        text = re.sub(r"^(?:[\s,&/]|and\b)*", "", text[found.end() :])
