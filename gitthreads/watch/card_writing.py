"""Writing cards and acknowledgements, always into the current worktree."""

import time
from dataclasses import replace

from gitthreads import times
from gitthreads.errors import ThreadError
from gitthreads.formats.document import Document, Draft
from gitthreads.formats.edit import Edit
from gitthreads.formats.links import anchors_for
from gitthreads.index.index import Index
from gitthreads.index.summaries import summaries
from gitthreads.knowledge.sharing import may_be_shared
from gitthreads.model import Status, Thread
from gitthreads.sources import threads
from gitthreads.store.reading import load
from gitthreads.text import plural, shell_word
from gitthreads.threads.write.writer import Writer, append_edit
from gitthreads.watch.cards import Card, Mail, card_of

_CLOCK_WAIT_SECONDS = 3


def write_card(
    writer: Writer, mail: Mail, ref: str, *, to: str, type: str, content: str, buffer: bool
) -> tuple[Card, Thread]:
    held = [*mail.held(writer.author), *(() if buffer else mail.held(to))]
    _wait_until_after(held)
    attributes = {"to": to, **({"buffered": "true"} if buffer else {})}
    written = []

    def plan(document: Document) -> Edit:
        thread = document.thread
        if not may_be_shared(thread):
            cause = f"{thread.id} is {thread.store}, so no seat would get the card"
            raise ThreadError(cause, hint="name a thread of this repository")
        # A card is known by its id alone, so no card of another thread may share it.
        while (entry := writer.entry(thread, type, content, **attributes)).id in mail.sources:
            time.sleep(0.1)  # the id changes with the second
        written.append(entry)
        return append_edit(thread, entry)

    try:
        [thread] = writer.change([ref], plan)
    except ThreadError as error:
        holders = [card.worktree for card in mail.cards if card.thread == ref]
        if not written and holders and writer.repository.root not in holders:
            command = f"gitthreads -C {shell_word(holders[0])} send …"
            error.hint = f"it is in another worktree: name a thread of this one, or run `{command}`"
        raise
    return card_of(written[0], thread, writer.repository.root), thread


def write_acks(writer: Writer, mail: Mail, cards: list[Card]) -> list[Thread]:
    """One entry in each thread concerned. Returns the threads that were written."""
    by_path: dict[str, list[Card]] = {}
    elsewhere = []
    for card in cards:
        source = mail.sources[card.id]
        here = load(writer.repository, source.path)
        if here and here.thread.title == source.title:
            by_path.setdefault(source.path, []).append(card)
        else:
            elsewhere.append(card)
    if elsewhere:
        by_path.setdefault(_ack_thread_path(writer, elsewhere[0]), []).extend(elsewhere)

    def plan(document: Document) -> Edit:
        thread = document.thread
        acked = by_path[thread.path]
        names = (
            f"{card.id} from {card.author}" + (f" in {card.thread}" if card in elsewhere else "")
            for card in acked
        )
        content = f"Acknowledged {plural(len(acked), 'card')}: {', '.join(names)}"
        entry = writer.entry(thread, "note", content, acks=" ".join(card.id for card in acked))
        sources = {mail.sources[card.id].path: mail.sources[card.id] for card in acked}
        anchors = (anchors_for(entry.attributes, source.entries) for source in sources.values())
        entry = replace(entry, anchors=" ".join(anchors))  # a card may be in another worktree
        return append_edit(thread, entry) if thread.active else Edit(entry)

    return writer.change(by_path, plan)


def _ack_thread_path(writer: Writer, first: Card) -> str:
    """A resolved thread for acknowledging cards whose own thread is only in another worktree.

    Copying that thread here instead would make both branches add one file, which conflicts.
    """
    title = f"Cards acknowledged by {writer.author}"
    for thread in summaries(Index(writer.repository, threads), threads, [Status.RESOLVED]):
        if thread.title == title:
            return thread.path
    draft = Draft(title, timestamp=times.format_timestamp(times.now()), author=writer.author)
    kt = writer.uses_kt(None, None)
    path = writer.create(draft, kt=kt, thread_id=None if kt else f"acks-{first.id}").path
    reason = "Holds acknowledgements of cards whose threads are in another worktree."
    writer.change(
        [path],
        lambda new: Edit(writer.entry(new.thread, "resolution", reason), status=Status.RESOLVED),
    )
    return path


def _wait_until_after(held: list[Card]) -> None:
    """Sleep into the next second: a card releases only held cards with an earlier timestamp."""
    pauses = (times.instant(card.timestamp) + 1 - time.time() for card in held)
    time.sleep(max((pause for pause in pauses if 0 < pause <= _CLOCK_WAIT_SECONDS), default=0))
