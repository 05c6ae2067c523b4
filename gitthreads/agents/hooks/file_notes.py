"""Choosing and wording the notes that the file hook gives."""

from gitthreads.agents.event import Event
from gitthreads.agents.hooks.conversation import Conversation, subject_of
from gitthreads.agents.hooks.touched import lines_seen
from gitthreads.citations.citation import CHANGING, Citation
from gitthreads.citations.locator import Locator
from gitthreads.citations.reference import covers, is_folder
from gitthreads.citations.states import by_importance, located, with_states
from gitthreads.git.repository import Repository
from gitthreads.knowledge.statement import BINDING, Statement
from gitthreads.rules.rule import Rule
from gitthreads.store.dates import Dates
from gitthreads.text import DATA_LABEL, one_line, shell_word

_RULES = "This project's rules for that code:"
_CHARACTERS = 800 - len(DATA_LABEL) - len(_RULES) - 2
_NOTES = 4
_DATES_SECONDS = 0.15
# A note cut shorter than this would say too little.
_SHORTEST_TEXT = 120
_STATES = {"changed": ", code CHANGED since", "gone": ", code GONE", "current": ", current"}


def cited_in(
    locator: Locator, said: list[Statement], paths: set[str], arrived: set[str]
) -> list[Citation]:
    """`arrived` are the fingerprints of lines that may have moved into these paths."""
    found = [
        citation
        for citation in located(locator, Dates(locator.repository, _DATES_SECONDS).fill_in(said))
        if (citation.path in paths or citation.reference.fingerprint in arrived)
        and (citation.statement.rank <= BINDING or not is_folder(citation.path))
    ]
    return [citation for citation in with_states(locator, found) if citation.path in paths]


def tell(
    repository: Repository,
    event: Event,
    conversation: Conversation,
    notes: list[Citation],
    files: list[str],
    rules: list[Rule],
) -> tuple[str, str]:
    """The rules that bind, and the other notes. One that did not fit waits for its own lines."""
    seen = lines_seen(repository, event)

    def is_at_hand(note: Citation) -> bool:
        if not note.reference.lines or note.path not in seen:
            return False
        first, last = note.lines or (0, 0)
        overlaps = any(first <= end and start <= last for start, end in seen[note.path])
        return overlaps or (bool(event.edits) and note.outdated)

    def nearness(note: Citation) -> int:
        # A check speaks for itself when it is broken.
        binds = note.statement.rank <= BINDING and not (note.applies_to and note.checks)
        if is_at_hand(note):
            return 0 if binds else 2
        return 3 if not binds or (note.lines and note.path in seen) else 1

    same_text: dict[str, list[Citation]] = {}
    for note in sorted(by_importance(notes, files), key=nearness):
        is_known = note.applies_to and subject_of(note.statement, "rule") in conversation
        is_passed = subject_of(note.statement, "passed") in conversation
        if is_at_hand(note) or not (is_known or is_passed):
            same_text.setdefault(note.content, []).append(note)
    groups = list(same_text.values())
    chosen = [next((one for one in group if one.outdated), group[0]) for group in groups[:_NOTES]]
    lines, pointer = _fitted(chosen, len(groups) > _NOTES, files)
    told = [note.statement for group in groups[: len(lines)] for note in group]
    # An unchecked rule gets its turn at the next touch, as do the notes of several files at once.
    left = [note.statement for group in groups[len(lines) :] for note in group if not files[1:]]
    passed = [subject_of(one, "passed") for one in left if one.checks or not one.is_rule]
    conversation.remember(*map(subject_of, told), *passed)
    conversation.receipt("file", told)
    binding = {(subject_of(rule.statement), rule.statement.text) for rule in rules}
    own = [
        line
        for line, note in zip(lines, chosen, strict=False)
        if (subject_of(note.statement), note.content) in binding
    ]
    others = [line for line in lines if line not in own]
    (others or own).extend(pointer)
    return "\n".join([_RULES, *own] if own else []), "\n".join(others)


def note_line(note: Citation, length: int) -> str:
    return _head(note) + one_line(note.content, length)


def _fitted(notes: list[Citation], has_more: bool, files: list[str]) -> tuple[list[str], list[str]]:
    """The lines that fit, and one on the rest. A constraint is cut only if it is alone."""
    for count in range(len(notes), 0, -1):
        shown = notes[:count]
        heads = list(map(_head, shown))
        texts = [one_line(note.content) for note in shown]
        lines = [head + text for head, text in zip(heads, texts, strict=True)]
        if count == len(notes) and not has_more and len("\n".join(lines)) <= _CHARACTERS:
            return lines, []
        path = next((path for path in files if covers(notes[0].path, path)), files[0])
        pointer = f"More: `gitthreads why {shell_word(path) if len(path) < 120 else 'PATH'}`"
        room = _CHARACTERS - len("\n".join([*heads, pointer]))
        needs = [
            len(text) if note.kind in ("constraint", "rule") else min(len(text), _SHORTEST_TEXT)
            for note, text in zip(shown, texts, strict=True)
        ]
        if sum(needs) > room and count > 1:
            continue
        lines = []
        for at, (head, text) in enumerate(zip(heads, texts, strict=True)):
            text = one_line(text, room - sum(needs[at + 1 :]))
            room -= len(text)
            lines.append(head + text)
        return lines, [pointer]
    return [], []


def _head(note: Citation) -> str:
    place = " ".join(note.applies_to) or note.place
    place = one_line(place if len(place) <= 100 else "…" + place[-99:])
    state = "" if note.applies_to else _STATES.get(note.state, "")
    if note.uncommitted or note.cause:
        state = f", {CHANGING}" if note.uncommitted else f", code {note.state.upper()} {note.cause}"
    return f"- {one_line(note.kind, 20)} on {place} ({note.source}{state}): "
