"""Putting back what a rebase removed by replaying the removal of a doubled entry or hit.

The new base may have had only one copy, and then plain git removes that one.
"""

from collections import Counter
from collections.abc import Iterator

from gitthreads.branches.identity import written_entries
from gitthreads.branches.merge.duplicate_lines import is_timed
from gitthreads.branches.report.changes import Changes
from gitthreads.formats.parse import parse
from gitthreads.git.refs import finished_rebase, read_at
from gitthreads.git.repository import Repository
from gitthreads.ledger.file import grammar


def lost_by_rebase(repository: Repository) -> Iterator[tuple[str, bytes, bytes]]:
    """(path, base, theirs): merges that add what both sides of the rebase had, and HEAD lacks."""
    if not (sides := finished_rebase(repository)):
        return
    tip, onto = sides
    since_tip, since_onto = Changes(repository, tip, "HEAD"), Changes(repository, onto, "HEAD")
    at_tip = {new.path: written_entries(old) for old, new in since_tip.threads if new}
    for old, new in since_onto.threads:
        if old and since_onto.old_documents[old.path].changes:
            continue  # git never doubles a fragment
        if old and new and (data := read_at(repository, onto, old.path)):
            # Counted by time, so that an entry that was redacted on the way stays redacted.
            fewer = Counter(entry.timestamp for entry in old.entries)
            fewer -= Counter(entry.timestamp for entry in new.entries)
            lost = [
                at
                for at, entry in enumerate(written_entries(old))
                if is_timed(entry)
                and fewer[entry.timestamp]
                and entry in at_tip.get(new.path, ())
                and entry not in new.entries
            ]
            if lost:
                yield new.path, parse(data, old.path, old.id).without_entries(lost), data
    path, now = since_onto.ledger_path, since_onto.ledger
    threads = {hit.thread for hit in now.hits}
    hits = set(since_tip.old_ledger.hits) & set(since_onto.old_ledger.hits)
    rules = set(since_tip.old_ledger.rules) & set(since_onto.old_ledger.rules)
    missing = {hit for hit in hits if hit.thread not in threads} | (rules - set(now.rules))
    if missing and (data := read_at(repository, onto, path)):
        ledger = grammar.scan(data, path)
        without = ledger.edited(
            hits=[hit for hit in ledger.hits if hit not in missing],
            rules=[rule for rule in ledger.rules if rule not in missing],
        )
        yield path, without, data
