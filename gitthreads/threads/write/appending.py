"""Adding an entry, which may correct, finish, answer, confirm or retire what was said before."""

from collections.abc import Iterable, Mapping
from functools import partial

from gitthreads.citations.recording import Citing, Files
from gitthreads.errors import UsageError
from gitthreads.formats.document import Document
from gitthreads.formats.edit import Edit
from gitthreads.knowledge.rule_terms import CHECKED_KINDS, RuleTerms, Texts, given_terms
from gitthreads.knowledge.standing import last_statement, statements_of
from gitthreads.knowledge.statement import Statement
from gitthreads.model import ENTRY_TYPES, KIND_TYPES, Entry, Thread
from gitthreads.secrets import mask
from gitthreads.store.own_rules import note_as_own
from gitthreads.text import PERSONAL, first_line
from gitthreads.threads.store import ThreadStore
from gitthreads.threads.write.repeats import remark_on_repeat
from gitthreads.threads.write.targets import Targets, ids_of
from gitthreads.threads.write.validation import clean_tags, clean_text
from gitthreads.threads.write.writer import append_edit, writer_for

_RESERVED = {"timestamp", "author", "type", "content", "kind", "anchors", "was"}
_RESERVED |= {"corrects", "settles", "answers", "done", "reopens", "confirms", "retires"}
_RESERVED |= {"edited", "former_title", "duplicate", "duplicate_of", "nesting"}

# An entry's number or id, or several.
Names = int | str | Iterable[int | str]


class _NotGiven(str):
    """Tells the default type from the same word given on purpose."""


DEFAULT_TYPE = _NotGiven("note")


def append_entry(
    store: ThreadStore,
    ref: str,
    text: str,
    *,
    type: str = DEFAULT_TYPE,
    corrects: Names | None = None,
    answers: int | str | None = None,
    done: Names | None = None,
    confirms: Names | None = None,
    files: Files = (),
    applies_to: Texts = (),
    forbid: Texts = (),
    forbid_command: Texts = (),
    no_edit: bool = False,
    requires: Texts = (),
    tags: Iterable[str] = (),
    attributes: Mapping[str, str] | None = None,
    author: str | None = None,
    commit: bool | None = None,
) -> Thread:
    """Add an entry. `corrects`, `answers`, `done` and `confirms` take an entry's number or id.

    All but `answers` take several. Each confirmation is an entry, since it holds its target's code.
    Without `type`, a correction keeps the kind of what it corrects, and one that only gives a new
    scope or check needs no text. `files` are the code that the entry cites, each
    `PATH[:LINE[-LINE]]` from the current folder. `applies_to` are the globs of the files for which
    it holds. The other four are the checks of a constraint or dead end.
    """
    check_entry_type(type)
    _check_attributes(attributes or {})
    to_correct, to_finish, to_confirm = _listed(corrects), _listed(done), _listed(confirms)
    if to_confirm and to_correct:
        hint = "use --confirms if it still holds, or --corrects if it does not"
        raise UsageError("an entry cannot both confirm and correct", hint=hint)
    if len(to_confirm) > 1 and (files or to_finish or answers is not None):
        cause = "--file, --done and --answers cannot go with more than one --confirms"
        raise UsageError(cause, hint="confirm them one at a time")
    terms = given_terms(applies_to, forbid, forbid_command, no_edit, requires)
    keeps_wording = terms and len(to_correct) == 1
    content = clean_text(text, "the entry", required=not (to_finish or to_confirm or keeps_wording))
    if terms and to_confirm:
        hint = "use --corrects to give an entry a new scope or check"
        raise UsageError("a confirmation has no scope or check of its own", hint=hint)
    new_tags = clean_tags(tags)
    writer = writer_for(store, author, commit)
    citing = Citing(store.repository, files, store.notify)
    kinds = []

    def plan(turn: int, document: Document) -> Edit:
        thread, targets = document.thread, Targets(store, document)
        said, kind, links = content, str(type), dict(attributes or {})
        confirmed = None
        if files and thread.store == PERSONAL:
            hint = "use --applies-to, or cite the file in a private thread"
            raise UsageError("a personal thread cites no one repository's files", hint=hint)
        if corrected := [targets.find(name) for name in to_correct]:
            links |= targets.correction_links(corrected)
            said = said or corrected[0].text
            if type is DEFAULT_TYPE:
                kind = targets.type_to_keep(corrected)
                said = targets.with_heading(said, corrected[0])
            elif type == "note":  # a plain note would take the kind of what it corrects
                links["kind"] = "note"
        if answers is not None:
            links["answers"] = targets.answer_link(answers)
        if steps := {step.id: step for step in map(targets.open_step, to_finish)}:
            finished = "; ".join(first_line(mask(step.text)) for step in steps.values())
            said = content or f"Done: {finished}"
            links["done"] = ids_of(targets.with_typed_copies(steps.values()))
        if to_confirm:  # all are checked before the first is written
            confirmed = [targets.to_confirm(name) for name in to_confirm][turn]
            said, links["confirms"] = said or "Still holds.", confirmed.id
        if terms:
            _check_terms(terms, kind, corrected)
            links |= terms.to_attributes()
        links |= citing.attributes(said, corrected, confirmed)
        entry = writer.entry(thread, kind, said, **links)
        kinds.append(kind)
        # What a closed thread says is still shown, so it must be possible to put it right.
        if not thread.active and (to_correct or to_finish or to_confirm):
            return Edit(entry, tags=[tag for tag in new_tags if tag not in thread.tags])
        return append_edit(thread, entry, new_tags)

    for turn in range(len(to_confirm) or 1):
        threads = writer.change([ref], partial(plan, turn))
    if kinds[-1] in CHECKED_KINDS and not threads[0].store:
        note_as_own(store.repository, [last_statement(threads[0])])
    if not (to_correct or to_finish or to_confirm or attributes or answers):
        remark_on_repeat(store, threads[0])
    writer.finish(f"add a {kinds[-1].replace('next', 'next step')} to", threads)
    return threads[0]


def retire(
    store: ThreadStore,
    ref: str,
    *entries: Names,
    reason: str = "",
    author: str | None = None,
    commit: bool | None = None,
) -> Thread:
    """Say that these no longer apply, and that nothing replaces them. Each is a number or an id."""
    names = [one for each in entries for one in _listed(each)]
    if not names:
        raise UsageError("nothing to retire", hint="give the number or id of an entry")
    why = clean_text(reason, "the reason", required=False)
    writer = writer_for(store, author, commit)

    def plan(document: Document) -> Edit:
        thread, targets = document.thread, Targets(store, document)
        retired = targets.with_same_retirements(list(map(targets.to_retire, names)))
        is_undoing = all("retires" in targets.first_wording(one).attributes for one in retired)
        said = why or ("Undone." if is_undoing else "No longer applies.")
        ids = ids_of(targets.with_typed_copies(retired))
        entry = writer.entry(thread, "note", said, retires=ids)
        return append_edit(thread, entry) if thread.active else Edit(entry)

    threads = writer.change([ref], plan)
    if not threads[0].store:
        restored = brought_back(statements_of(threads[0]), threads[0].entries[-1])
        note_as_own(store.repository, [one for one in restored if one.is_rule])
    writer.finish("retire entries of", threads)
    return threads[0]


def brought_back(statements: list[Statement], entry: Entry) -> list[Statement]:
    """What stands again because this entry retires its retirement."""
    undone = entry.targets("retires")
    links = (one.attributes.get("retires", "") for one in statements if one.id in undone)
    ids = " ".join(links).split()
    return [one for one in statements if one.id in ids and one.stands]


def check_entry_type(type: str) -> None:
    if type == "resolution":  # a merge takes such an entry to mean that the thread was closed
        raise UsageError(
            "a resolution is written by closing the thread",
            hint="run `gitthreads close REF --resolution TEXT`",
        )
    if type not in ENTRY_TYPES and type not in KIND_TYPES:
        hint = "use note, decision, finding, question, next, dead-end or constraint"
        raise UsageError(f"no such type: {type}", hint=hint)


def _check_terms(terms: RuleTerms, kind: str, corrected: list[Statement]) -> None:
    if terms.checks and kind not in CHECKED_KINDS:
        cause = f"--{terms.checks[0][0]} cannot go on a {kind}"
        raise UsageError(cause, hint="add --type constraint, or --type dead-end")
    terms.over(RuleTerms(tuple(glob for one in corrected for glob in one.scope))).validate()


def _listed(names: Names | None) -> list[int | str]:
    return [names] if isinstance(names, int | str) else list(dict.fromkeys(names or ()))


def _check_attributes(attributes: Mapping[str, str]) -> None:
    for name in attributes:
        if name in _RESERVED or not name.replace("-", "_").isidentifier():
            hint = "use one word that gitthreads does not use itself"
            raise UsageError(f"an attribute cannot be called {name!r}", hint=hint)
