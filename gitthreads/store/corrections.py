"""What still stands in a thread once its corrections are followed."""

from __future__ import annotations

from gitthreads.model import Entry, Thread


def corrections(thread: Thread) -> dict[str, Entry]:
    """For each corrected entry's id, the last word on it."""
    direct = thread.linked_by("corrects")
    final: dict[str, Entry] = {}
    # Newest first, since a correction comes after what it corrects.
    for entry in reversed(thread.entries if direct else ()):
        if correction := direct.get(entry.id):
            final[entry.id] = final.get(correction.id, correction)
    return final


def key_entries(thread: Thread, type: str) -> list[tuple[Entry, Entry | None]]:
    """Each entry of the type with its correction, if any. A correction is not listed again."""
    corrected = corrections(thread)
    if not corrected:
        return [(entry, None) for entry in thread.entries if entry.type == type]
    listed: set[str] = set()
    found = []
    for entry in thread.entries:
        continues_one = str(entry.attributes.get("corrects")) in listed
        if continues_one or entry.type == type:
            listed.add(entry.id)
            found += [] if continues_one else [(entry, corrected.get(entry.id))]
    return found
