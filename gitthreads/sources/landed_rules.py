"""The ledger's rules that have landed on the default branch."""

from gitthreads.errors import FileError, GitthreadsError
from gitthreads.git.default_branch import landed_ref
from gitthreads.git.repository import Repository
from gitthreads.index.source import Content, Record, Stamps, digest_of
from gitthreads.ledger.file.storage import read_ledger_at
from gitthreads.ledger.prompt import landed_ledger
from gitthreads.ledger.statements import SOURCE, rules_in
from gitthreads.store.ledger_location import ledger_path

NAME = SOURCE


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
    _, document = landed_ledger(repository)
    if document is None:
        return None
    return Record(Content([rule for rule in rules_in(document, path) if rule.stands]))
