"""The ledger's rules that have landed on the default branch."""

from gitthreads.errors import FileError, GitthreadsError
from gitthreads.git.default_branch import landed_ref
from gitthreads.git.history_key import refs_stamp
from gitthreads.git.repository import Repository
from gitthreads.index.database import exists
from gitthreads.index.memos import read_memo, write_memo
from gitthreads.index.source import Content, Record, Stamps, digest_of
from gitthreads.knowledge.statement import LEDGER
from gitthreads.store.ledger_location import ledger_path

NAME = LEDGER
_MEMO = "landed ledger"


def stamps(repository: Repository) -> Stamps:
    """git is asked, and the ledger's code loaded, only once a branch has moved."""
    path = ""
    try:
        key = (path := ledger_path(repository), refs_stamp(repository))
        if (files := read_memo(repository, _MEMO, key)) is None:
            files = {path: digest_of(data)} if (data := read_bytes(repository, path)) else {}
            if exists(repository):
                write_memo(repository, _MEMO, key, files)
    except GitthreadsError as error:
        return Stamps({}, [FileError(error.message, path=error.path or path, hint=error.hint)])
    return Stamps(files)


def read_bytes(repository: Repository, path: str) -> bytes:
    from gitthreads.ledger.file.storage import read_ledger_at

    ref = landed_ref(repository)
    return (read_ledger_at(repository, ref, path) if ref else None) or b""


def read(repository: Repository, path: str) -> Record | None:
    from gitthreads.ledger.prompt import landed_ledger
    from gitthreads.ledger.statements import rules_in

    document = landed_ledger(repository)
    if document is None:
        return None
    return Record(Content([rule for rule in rules_in(document, path) if rule.stands]))
