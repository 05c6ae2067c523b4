"""The ledger's rules on the default branch, less what this branch has retired or redacted."""

from contextlib import suppress

from gitthreads.errors import FileError, GitthreadsError
from gitthreads.git.default_branch import landed_ref
from gitthreads.git.history_key import refs_stamp
from gitthreads.git.repository import Repository
from gitthreads.index.database import exists
from gitthreads.index.memos import read_memo, write_memo
from gitthreads.index.source import Content, Record, Stamps, digest_of
from gitthreads.knowledge.statement import LEDGER, Statement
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
    if not ref or not (landed := read_ledger_at(repository, ref, path)):
        return b""
    with suppress(GitthreadsError):
        return landed + (read_ledger_at(repository, "HEAD", path) or b"")
    return landed


def read(repository: Repository, path: str) -> Record | None:
    from gitthreads.knowledge.redaction import redacted_rules
    from gitthreads.ledger.file.grammar import parse
    from gitthreads.ledger.file.storage import read_ledger_at
    from gitthreads.ledger.prompt import landed_ledger
    from gitthreads.ledger.statements import rules_in

    document = landed_ledger(repository)
    if document is None:
        return None
    landed, committed = rules_in(document, path), list[Statement]()
    with suppress(GitthreadsError):  # a damaged ledger on this branch lifts no rule
        committed = rules_in(parse(read_ledger_at(repository, "HEAD", path) or b"", path), path)
    redacted = {(was.id, was.text): now for was, now in redacted_rules(landed, committed)}
    retired = {(one.id, one.text) for one in committed if not one.stands}
    rules = (redacted.get((one.id, one.text), one) for one in landed if one.stands)
    return Record(Content([one for one in rules if (one.id, one.text) not in retired]))
