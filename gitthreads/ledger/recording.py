"""Adding hits, and what to tell whoever recorded one."""

from hashlib import sha256

from gitthreads.config.agents_toml import SettingsError, read_threshold
from gitthreads.git.repository import Repository
from gitthreads.git.work_tree.activity import unexplained_lock
from gitthreads.ledger.analysis import counting
from gitthreads.ledger.classes import did_you_mean
from gitthreads.ledger.file.editing import edit_ledger
from gitthreads.ledger.file.entries import Hit
from gitthreads.ledger.file.grammar import LedgerDocument
from gitthreads.ledger.results import Recorded


def add_hits(
    repository: Repository, path: str, hits: list[Hit]
) -> tuple[LedgerDocument, list[Hit]]:
    """The ledger as it was before, and the hits whose threads were new to it."""

    def missing(document: LedgerDocument) -> list[Hit]:
        known = {hit.thread for hit in document.hits}
        new: dict[str, Hit] = {}
        for hit in hits:
            if hit.thread not in known:
                new.setdefault(hit.thread, hit)
        return list(new.values())

    def with_hits(document: LedgerDocument) -> bytes | None:
        new = missing(document)
        return document.edited(hits=[*document.hits, *new]) if new else None

    before = edit_ledger(repository, path, with_hits, lambda document: not missing(document))
    return before, missing(before)


def recorded(
    repository: Repository, hit: Hit, before: LedgerDocument, warnings: list[str]
) -> Recorded:
    name = hit.class_name
    row = counting.count_class(before, name)
    warnings += unexplained_lock(repository)
    known = {old.class_name for old in before.hits} | {old.class_name for old in before.rules}
    if guess := did_you_mean(name, known):
        warnings.append(f"{name} is a new class; {guess}")
    try:
        due = not row.promoted and row.new_hits + 1 >= read_threshold(repository).value
    except SettingsError as error:  # the hit is already saved, so only warn
        due = False
        warnings.append(f"cannot tell whether {name} is due: {error}")
    return Recorded(hit, row.hits + 1, due, warnings)


def local_thread_id(class_name: str, site: str, fix: str) -> str:
    # Seven digits, so that a commit gives one id however it is abbreviated.
    key = f"{class_name}\n{site}\n{fix[:7]}".encode("utf-8", "replace")
    return f"local-{sha256(key).hexdigest()[:16]}"
