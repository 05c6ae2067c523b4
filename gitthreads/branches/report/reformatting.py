"""Telling a formatter's work from a change of words."""

from dataclasses import replace

from gitthreads.formats.links import without_layout
from gitthreads.formats.markdown.unformatted import unformatted
from gitthreads.formats.traits import traits_of
from gitthreads.ledger.file.entries import LedgerHit
from gitthreads.model import Thread


def in_layout_of(new: Thread, old: Thread) -> Thread:
    """`old`, with each entry that was only reformatted as `new` has it. Itself if there is none."""
    gone = set(old.entries) - set(new.entries)
    if not gone or not traits_of(new).formatters_change_text:
        return old
    fresh = {without_layout(entry): entry for entry in set(new.entries) - set(old.entries)}
    entries = tuple(
        replace(now, number=entry.number)
        if entry in gone and (now := fresh.pop(without_layout(entry), None))
        else entry
        for entry in old.entries
    )
    return old if entries == old.entries else replace(old, entries=entries)


def is_reformatted(old: LedgerHit, new: LedgerHit) -> bool:
    same_summary = unformatted(old.summary or "") == unformatted(new.summary or "")
    return same_summary and old._replace(summary=new.summary) == new
