"""Finding the statement that a new entry corrects, finishes, answers, confirms or retires."""

from collections.abc import Iterable
from functools import cached_property

from gitthreads.errors import ThreadError, UsageError
from gitthreads.formats.document import Document
from gitthreads.formats.links import Links
from gitthreads.knowledge.handwritten.section_kinds import is_neutral
from gitthreads.knowledge.handwritten.sorting import speaks_for_itself
from gitthreads.knowledge.standing import as_it_stands, is_copy
from gitthreads.knowledge.stated import entries_asking
from gitthreads.knowledge.statement import Statement, disagreements, replacements
from gitthreads.model import KIND_TYPES, Entry, Question, Thread, short_hash
from gitthreads.sources.thread_record import statements_in
from gitthreads.text import one_line, plural, shell_word
from gitthreads.threads.store import ThreadStore

_LISTED = 10


class Targets:
    """The statements of one thread. Each method takes a number or an id, as a user gives it."""

    def __init__(self, store: ThreadStore, document: Document) -> None:
        self._store = store
        self._document = document
        self._thread = document.thread
        self._name = shell_word(document.thread.id)

    @cached_property
    def _statements(self) -> list[Statement]:
        return statements_in(self._store.repository, self._thread)

    def find(self, name: int | str) -> Statement:
        wanted = str(name).strip().lower()
        for one in self._statements:
            if wanted == one.attributes.get("question") or (wanted == one.id and not one.entry):
                return one
        return self._statements[find_entry(self._thread, name).number - 1]

    def correction_links(self, targets: list[Statement]) -> dict[str, str]:
        """Correcting one side of a disagreement, or one copy, replaces the others too."""
        sides = [
            side
            for disagreement in disagreements(self._statements)
            if any(target in disagreement.sides for target in targets)
            for side in disagreement.sides
            if side not in targets
        ]
        copies = [
            one
            for one in self._statements
            if one.entry and one.stands and one not in (*targets, *sides)
            if any(is_copy(one, target) for target in targets)
        ]
        for others, cause in ((sides, "settles a disagreement"), (copies, "was said twice")):
            if numbers := " and ".join(dict.fromkeys(str(one.entry) for one in others)):
                self._store.notify(f"this {cause}, so it also replaces entry {numbers}")
        settled = ids_of([*sides, *copies, *self.with_typed_copies(targets)[len(targets) :]])
        return {"corrects": ids_of(targets)} | ({"settles": settled} if settled else {})

    def type_to_keep(self, targets: list[Statement]) -> str:
        """For any other kind the correction is stored as a note, which takes that kind on."""
        target = targets[0]
        if len(kinds := sorted({one.kind for one in targets})) > 1:
            cause = f"the entries to correct are of different kinds: {', '.join(kinds)}"
            raise UsageError(cause, hint="give the correction a --type")
        if target.kind == "question":  # an entry of this type is listed as an open question
            return "question" if target.stands else "note"
        return target.kind if target.kind in ("decision", "finding", *KIND_TYPES) else "note"

    def with_heading(self, text: str, target: Statement) -> str:
        """An item under "Non-goals" means the opposite without that, and so would its rewording."""
        first = self.first_wording(target)
        if first.entry:
            return text
        sense = first.attributes.get("label", first.heading)
        is_clear = target.kind != "constraint" or is_neutral(sense) or speaks_for_itself(text)
        for name in filter(None, (first.attributes.get("subheading"), not is_clear and sense)):
            if f"{name}: " in target.text and f"{name}:" not in text:
                text = f"{name}: {text}"
        return text

    def first_wording(self, statement: Statement) -> Statement:
        """The start of its chain of corrections."""
        by_id = {one.id: one for one in reversed(self._statements)}
        while earlier := by_id.pop(statement.attributes.get("corrects", "").split(" ")[0], None):
            statement = earlier
        return statement

    def with_typed_copies(self, targets: Iterable[Statement]) -> list[Statement]:
        """A link names each, so that it leaves alone the same words when they are typed later."""
        named = list(targets)
        said = {(one.kind, one.words) for one in named}
        typed = (one for one in self._statements if one.stands and not one.entry)
        return [*named, *(s for s in typed if (s.kind, s.words) in said and s not in named)]

    def answer_link(self, name: int | str) -> str:
        """What an answer's `answers` attribute must hold."""
        thread = self._thread
        question = find_question(as_it_stands(thread, self._statements), name)
        asked = self.find(question.id)
        if not asked.entry and sum(one.text == question.text for one in thread.questions) > 1:
            return question.id  # a hash of the text would name the first
        listed = [one.id for one in thread.questions if one.open]
        if question.id in listed:
            return self._document.question_id(listed.index(question.id) + 1)
        return asked.id if asked.entry else short_hash(question.text)

    def open_step(self, name: int | str) -> Statement:
        """The next step with that id, or its correction."""
        named = self.find(name)
        latest = replacements(named, self._statements) if named.state == "corrected" else [named]
        steps = [step for step in latest if step.kind == "next"]
        if step := next((one for one in steps if one.state != "done" and not one.retired), None):
            return step
        cause = "is not a next step"
        if steps:
            cause = "is retired" if steps[0].retired else "is already done"
        hint = f"see the steps with `gitthreads show {self._name} --type next`"
        raise ThreadError(f"{named.name} of {self._thread.id} {cause}", hint=hint)

    def to_confirm(self, name: int | str) -> Statement:
        """To confirm a confirmation is to confirm its target again."""
        target = self.find(name)
        first = target.attributes.get("confirms", "").partition(" ")[0]
        target = next((one for one in self._statements if one.id == first), target)
        self._refuse_withdrawn(target, "confirm")
        if target.entry and not target.citations:  # a session's note cites through its parts
            parts = (s for s in self._statements if s.attributes.get("in_entry") == target.entry)
            return target._replace(citations=tuple(one for part in parts for one in part.citations))
        return target

    def to_retire(self, name: int | str) -> Statement:
        target = self.find(name)
        self._refuse_withdrawn(target, "retire")
        if target.kind == "resolution":
            raise ThreadError(
                f"{target.name} is how {self._thread.id} ended, so something must replace it",
                hint=f"run `gitthreads append {self._name} TEXT --corrects {name}`, or `reopen` it",
            )
        return target

    def with_same_retirements(self, targets: list[Statement]) -> list[Statement]:
        """Two branches may each have retired an entry. It comes back only if both are undone.

        Retiring the correction of a retirement, or of a `--done`, undoes that too.
        """
        firsts = (one for one in map(self.first_wording, targets) if one not in targets)
        targets = [*targets, *(one for one in firsts if {"retires", "done"} & set(one.attributes))]
        undone = {name for one in targets for name in one.attributes.get("retires", "").split()}
        same = []
        for one in self._statements:
            names = set(one.attributes.get("retires", "").split())
            if not one.retired and one not in targets and names & undone:
                if names <= undone:
                    same.append(one)
                how = "so it is undone too" if names <= undone else "with more, and still does"
                self._store.notify(f"entry {one.entry} also retired that, {how}")
        return [*targets, *same]

    def _refuse_withdrawn(self, target: Statement, verb: str) -> None:
        subject = f"{target.name} of {self._thread.id}"
        numbers = " or ".join(map(str, target.settled_by))
        if target.state == "corrected":
            hint = f"{verb} its correction, entry {numbers}"
            raise ThreadError(f"{subject} has been corrected", hint=hint)
        if target.retired:
            hint = f"to bring it back, run `gitthreads retire {self._name} {numbers}`"
            raise ThreadError(f"{subject} is already retired", hint=hint)


def ids_of(statements: Iterable[Statement]) -> str:
    """As a link holds them."""
    return " ".join(dict.fromkeys(one.id for one in statements))


def find_entry(thread: Thread, name: int | str) -> Entry:
    """The entry with this id or number, or that had this id before it was redacted."""
    wanted = str(name).strip().lower()
    by_number = {str(entry.number): entry for entry in thread.entries}
    if found := by_number.get(wanted) or Links(thread.entries).find(wanted):
        return found
    count = plural(thread.entry_count, "entry", "entries")
    raise ThreadError(
        f"{thread.id} has no entry {one_line(str(name), 40)}; it has {count}",
        hint=f"see them with `gitthreads show {shell_word(thread.id)}`",
    )


def find_question(thread: Thread, name: int | str) -> Question:
    """The open question with this id, or that the entry with this number or id asked."""
    wanted = str(name).strip().strip("[]").lower()
    entry = next((e for e in thread.entries if wanted in (e.id, str(e.number))), None)
    named = question_of(thread, entry) if entry else None
    if found := named or next((q for q in thread.questions if q.id == wanted), None):
        if found.open:
            return found
        written = (thread.as_written or thread).questions
        is_withdrawn = any(one.id == found.id and one.open for one in written)
        raise _refusal(
            thread,
            f"{'no longer asks' if is_withdrawn else 'has already answered'} {quoted(found)}",
        )
    if entry:
        raise _refusal(thread, f"asks no question in entry {entry.number}")
    raise _refusal(thread, f"has no open question or entry {one_line(str(name), 40)}")


def question_of(thread: Thread, entry: Entry) -> Question | None:
    """The question that this entry asked."""
    asking = entries_asking(thread.as_written or thread)
    name = next((asked.id for asked, by in asking.items() if by.number == entry.number), entry.id)
    return next((question for question in thread.questions if question.id == name), None)


def quoted(question: Question) -> str:
    return f'{question.id} "{one_line(question.text, 100)}"'


def _refusal(thread: Thread, cause: str) -> ThreadError:
    lines = [f"  {q.id}  {one_line(q.text, 70)}" for q in thread.questions if q.open]
    return ThreadError(
        "\n".join([f"{thread.id} {cause}", *lines[:_LISTED]]),
        hint=f"see them with `gitthreads resume {shell_word(thread.id)}`",
    )
