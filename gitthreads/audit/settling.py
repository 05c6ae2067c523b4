"""Taking an item off the queue."""

import os

from gitthreads.audit.count import kept_file
from gitthreads.audit.item import CONFIRMED, DONE, KEEP, RETIRE_FIRST, REWORD, Item
from gitthreads.audit.queue import AUDITED, find_items
from gitthreads.errors import UsageError
from gitthreads.system.files import file_errors, make_folder
from gitthreads.text import one_line
from gitthreads.threads.store import ThreadStore
from gitthreads.threads.write.appending import append_entry, retire
from gitthreads.threads.write.closing import close_thread


def settle(store: ThreadStore, item: Item, action: str, text: str = "") -> None:
    """Do what `item.commands[action]` does. Only `reword` needs the `text`."""
    if action not in item.commands:
        cause = f"cannot {one_line(action, 20)} this item"
        raise UsageError(cause, hint=f"use {', '.join(item.commands)}")
    one = item.statements[0 if action == RETIRE_FIRST else -1]
    if not item.is_in_a_thread:
        location = kept_file(store.repository)
        with file_errors("write", location):
            make_folder(os.path.dirname(location))
            with open(location, "a", encoding="ascii") as file:
                file.write(f"{item.id}\n")
    elif item.kind == "idle" and action == KEEP:
        append_entry(store, one.path, text or "Still open.", attributes={"kept": "thread"})
    elif item.kind == "idle":
        close_thread(store, one.path, text or "Closed after it had been idle.")
    elif action == KEEP:
        kept = {} if item.kind in CONFIRMED else {"kept": item.id}
        append_entry(store, one.path, text, confirms=one.id, attributes=kept)
    elif action == REWORD:
        append_entry(store, one.path, text, corrects=one.id)
    elif action == DONE:
        append_entry(store, one.path, text, done=one.id)
    else:
        retire(store, one.path, one.id, reason=text)


def keep(store: ThreadStore, *ids: str) -> None:
    """Keep the items that have these ids, or none if one is unknown."""
    items = {item.id: item for item in find_items(store.index(*AUDITED)).items}
    if unknown := [one_line(name, 40) for name in ids if name not in items]:
        raise UsageError(
            f"no such item: {', '.join(unknown)}", hint="run `gitthreads audit --json`"
        )
    for name in dict.fromkeys(ids):
        settle(store, items[name], KEEP)
