"""The ledger's rules that have landed on the default branch. Each cites the sites of its hits."""

import re

from gitthreads.errors import FileError, GitthreadsError
from gitthreads.git.default_branch import landed_ref
from gitthreads.git.repository import Repository
from gitthreads.index.source import Content, Record, Stamps, digest_of
from gitthreads.knowledge.statement import Reference, Statement, split_place
from gitthreads.ledger.file.location import ledger_path
from gitthreads.ledger.file.storage import read_ledger_at
from gitthreads.ledger.prompt import landed_ledger

NAME = "ledger"


def stamps(repository: Repository) -> Stamps:
    path = ""
    try:
        data = read_bytes(repository, path := ledger_path(repository))
    except GitthreadsError as error:
        return Stamps({}, [FileError(error.message, path=error.path or path, hint=error.hint)])
    return Stamps({path: digest_of(data)} if data else {})


def read_bytes(repository: Repository, path: str) -> bytes:
    ref = landed_ref(repository)
    return (read_ledger_at(repository, ref, path) if ref else None) or b""


def read(repository: Repository, path: str) -> Record | None:
    """The most hit rule comes first."""
    _, document = landed_ledger(repository)
    if document is None:
        return None
    sites: dict[str, list[str]] = {rule.class_name: [] for rule in document.rules}
    for hit in document.hits:
        sites.get(hit.class_name, []).append(hit.site)
    rules = [
        Statement(
            NAME,
            thread=NAME,
            path=path,
            id=rule.class_name,
            kind="rule",
            text=rule.text,
            citations=tuple(map(_place, sites[rule.class_name])),
            attributes={"sites": sites[rule.class_name]},
        )
        for rule in document.rules
    ]
    return Record(Content(sorted(rules, key=lambda rule: -len(rule.citations))))


def _place(site: str) -> Reference:
    """A site is `FILE` or `FILE:LINE`, and perhaps more words."""
    place = re.sub(r"(:[0-9]+(?:-[0-9]+)?)\D.*", r"\1", site).removeprefix("./")
    return Reference(*split_place(place))
