"""Adding an entry, which may correct, finish, answer, confirm or retire what was said before."""

from collections.abc import Iterable, Mapping

from gitthreads.citations.recording import Citing, Files
from gitthreads.errors import UsageError
from gitthreads.formats.document import Document, Edit
from gitthreads.model import ENTRY_TYPES, KIND_TYPES, Thread
from gitthreads.secrets import mask
from gitthreads.text import first_line
from gitthreads.threads.store import ThreadStore
from gitthreads.threads.write.targets import Targets
from gitthreads.threads.write.validation import clean_tags, clean_text
from gitthreads.threads.write.writer import append_edit, writer_for

_RESERVED = {"timestamp", "author", "type", "content", "kind", "anchors", "was"}
_RESERVED |= {"corrects", "settles", "answers", "done", "reopens", "confirms", "retires"}
_RESERVED |= {"edited", "former_title", "duplicate", "duplicate_of"}


class _NotGiven(str):
    """Tells the default type from the same word given on purpose."""


DEFAULT_TYPE = _NotGiven("note")


def append_entry(
    store: ThreadStore,
    ref: str,
    text: str,
    *,
    type: str = DEFAULT_TYPE,
    corrects: int | str | None = None,
    answers: int | str | None = None,
    done: int | str | None = None,
    confirms: int | str | None = None,
    files: Files = (),
    tags: Iterable[str] = (),
    attributes: Mapping[str, str] | None = None,
    author: str | None = None,
    commit: bool | None = None,
) -> Thread:
    """Add an entry. `corrects`, `answers`, `done` and `confirms` take an id or a number.

    Without `type`, a correction keeps the kind of what it corrects. `files` are the code that the
    entry cites, each `PATH[:LINE[-LINE]]` from the current folder.
    """
    check_entry_type(type)
    _check_attributes(attributes or {})
    if confirms is not None and corrects is not None:
        hint = "use --confirms if it still holds, or --corrects if it does not"
        raise UsageError("an entry cannot both confirm and correct", hint=hint)
    content = clean_text(text, "the entry", required=done is None)
    new_tags = clean_tags(tags)
    writer = writer_for(store, author, commit)
    citing = Citing(store.repository, files, store.notify)
    kinds = []

    def plan(document: Document) -> Edit:
        thread, targets = document.thread, Targets(store, document)
        said, kind, links = content, str(type), dict(attributes or {})
        corrected = confirmed = None
        if corrects is not None:
            corrected = targets.find(corrects)
            links |= targets.correction_links(corrected)
            if type is DEFAULT_TYPE:
                kind = targets.type_to_keep(corrected)
            elif type == "note":  # a plain note would take the kind of what it corrects
                links["kind"] = "note"
        if answers is not None:
            links["answers"] = targets.answer_link(answers)
        if done is not None:
            step = targets.open_step(done)
            said, links["done"] = content or f"Done: {first_line(mask(step.text))}", step.id
        if confirms is not None:
            confirmed = targets.to_confirm(confirms)
            links["confirms"] = confirmed.id
        entry = writer.entry(thread, kind, said, **links | citing.attributes(corrected, confirmed))
        kinds.append(kind)
        # What a closed thread says is still shown, so it must be possible to put it right.
        if not thread.active and (corrects, done, confirms) != (None, None, None):
            return Edit(entry, tags=[tag for tag in new_tags if tag not in thread.tags])
        return append_edit(thread, entry, new_tags)

    threads = writer.change([ref], plan)
    writer.finish(f"add a {kinds[-1].replace('next', 'next step')} to", threads)
    return threads[0]


def retire(
    store: ThreadStore,
    ref: str,
    *entries: int | str | Iterable[int | str],
    reason: str = "",
    author: str | None = None,
    commit: bool | None = None,
) -> Thread:
    """Say that these no longer apply, and that nothing replaces them. Each is a number or an id."""
    names = [one for each in entries for one in ([each] if isinstance(each, int | str) else each)]
    if not names:
        raise UsageError("nothing to retire", hint="give the number or id of an entry")
    why = clean_text(reason, "the reason", required=False)
    writer = writer_for(store, author, commit)

    def plan(document: Document) -> Edit:
        thread, targets = document.thread, Targets(store, document)
        ids = " ".join(dict.fromkeys(targets.to_retire(name).id for name in names))
        entry = writer.entry(thread, "note", why or "No longer applies.", retires=ids)
        return append_edit(thread, entry) if thread.active else Edit(entry)

    threads = writer.change([ref], plan)
    writer.finish("retire entries of", threads)
    return threads[0]


def check_entry_type(type: str) -> None:
    if type == "resolution":  # a merge takes such an entry to mean that the thread was closed
        raise UsageError(
            "a resolution is written by closing the thread",
            hint="run `gitthreads close REF --resolution TEXT`",
        )
    if type not in ENTRY_TYPES and type not in KIND_TYPES:
        hint = "use note, decision, finding, question, next, dead-end or constraint"
        raise UsageError(f"no such type: {type}", hint=hint)


def _check_attributes(attributes: Mapping[str, str]) -> None:
    for name in attributes:
        if name in _RESERVED or not name.replace("-", "_").isidentifier():
            hint = "use one word that gitthreads does not use itself"
            raise UsageError(f"an attribute cannot be called {name!r}", hint=hint)
