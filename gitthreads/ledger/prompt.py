"""What a briefing says of the ledger besides its rules, and which of those have landed."""

from gitthreads.config.agents_toml import read_threshold
from gitthreads.errors import GitthreadsError
from gitthreads.git.default_branch import landed_ref
from gitthreads.git.refs import short_ref
from gitthreads.git.repository import Repository
from gitthreads.ledger.analysis.counting import count_due
from gitthreads.ledger.file.grammar import LedgerDocument, parse
from gitthreads.ledger.file.storage import read_ledger, read_ledger_at
from gitthreads.store.ledger_location import ledger_path
from gitthreads.text import one_line


def due_classes(repository: Repository) -> tuple[list[tuple[str, int]], str | None]:
    """The classes due a rule, with their hits, and any problem. It neither raises nor runs git."""
    try:
        path = ledger_path(repository)
        if (data := read_ledger(repository, path)) is None:
            return [], None
        due = count_due(parse(data, path), read_threshold(repository).value)
    except (GitthreadsError, OSError) as error:
        return [], one_line(str(error), 300)
    return [(row.class_name, row.hits) for row in due], None


def landed_ledger(repository: Repository) -> LedgerDocument | None:
    """That of the default branch, if it can be told and has one."""
    path, ref = ledger_path(repository), landed_ref(repository)
    if ref is None or (data := read_ledger_at(repository, ref, path)) is None:
        return None
    return parse(data, f"{short_ref(ref)}:{path}")


def count_unlanded(repository: Repository) -> int:
    """The rules, or wordings of them, that only the work tree has."""
    path, landed = ledger_path(repository), landed_ledger(repository)
    own = parse(data, path).rules if (data := read_ledger(repository, path)) else []
    return len(set(own) - set(landed.rules if landed else ()))
