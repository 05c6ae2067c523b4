"""Choosing and wording the notes that the file hook gives."""

from gitthreads.citations.citation import UNKNOWN, Citation
from gitthreads.citations.locator import Locator
from gitthreads.citations.reference import covers, is_folder
from gitthreads.citations.states import (
    by_importance,
    located,
    with_states,
)
from gitthreads.index.index import Index
from gitthreads.knowledge.statement import BINDING
from gitthreads.secrets import mask
from gitthreads.store.dates import Dates
from gitthreads.text import DATA_LABEL, one_line, shell_word

_CHARACTERS = 800 - len(DATA_LABEL) - 1
_NOTES = 4
_DATES_SECONDS = 0.15
_THREADS_READ = 8
# A note cut shorter than this would say too little.
_SHORTEST_TEXT = 120
_STATES = {"changed": ", code CHANGED since", "gone": ", code GONE", "current": ", current"}


def notes_on(
    locator: Locator,
    index: Index,
    citing: dict[str, dict[str, int]],
    files: list[str],
    arrived: set[str],
) -> tuple[str, list[str]]:
    """The text, and the paths that need not be told again. `citing` ranks each path's threads.

    `arrived` are the fingerprints of lines that may have moved into these files.
    """
    ranked = sorted((rank, thread) for each in citing.values() for thread, rank in each.items())
    threads = list(dict.fromkeys(thread for _, thread in ranked))
    said = (
        one
        for one in index.statements(threads[:_THREADS_READ])
        if one.citations and one.is_volunteered
    )
    found = [
        citation
        for citation in located(locator, Dates(index.repository, _DATES_SECONDS).fill_in(said))
        if (citation.path in citing or citation.reference.fingerprint in arrived)
        and (citation.statement.rank <= BINDING or not is_folder(citation.path))
    ]
    with_states(locator, [citation for citation in found if citation.path not in citing])
    found = [citation for citation in found if citation.path in citing]
    same_text: dict[str, list[Citation]] = {}
    for citation in by_importance(found, files):
        same_text.setdefault(citation.content, []).append(citation)
    groups = list(same_text.values())[:_NOTES]
    with_states(
        locator, [citation for group in groups for citation in group if citation.state == UNKNOWN]
    )
    notes = [next((one for one in group if one.outdated), group[0]) for group in groups]
    has_more = len(same_text) > _NOTES or len(threads) > _THREADS_READ
    text, count = _fitted(notes, has_more, files)
    told = {citation.path for group in groups[:count] for citation in group}
    if not has_more and count == len(groups):
        told = set(citing)
    # Of several files in one call, those whose notes did not fit get their turn when next touched.
    return text, [*told, *files] if len(files) == 1 else list(told)


def _fitted(notes: list[Citation], has_more: bool, files: list[str]) -> tuple[str, int]:
    """As many notes as fit, and how many that is. A constraint is cut only if it is alone."""
    for count in range(len(notes), 0, -1):
        shown = notes[:count]
        heads = list(map(_head, shown))
        texts = [one_line(mask(note.content)) for note in shown]
        lines = [head + text for head, text in zip(heads, texts, strict=True)]
        if count == len(notes) and not has_more and len("\n".join(lines)) <= _CHARACTERS:
            return "\n".join(lines), count
        path = next((path for path in files if covers(notes[0].path, path)), files[0])
        pointer = f"More: `gitthreads why {shell_word(path) if len(path) < 120 else 'PATH'}`"
        room = _CHARACTERS - len("\n".join([*heads, pointer]))
        needs = [
            len(text) if note.kind == "constraint" else min(len(text), _SHORTEST_TEXT)
            for note, text in zip(shown, texts, strict=True)
        ]
        if sum(needs) > room and count > 1:
            continue
        lines = []
        for at, (head, text) in enumerate(zip(heads, texts, strict=True)):
            text = one_line(text, room - sum(needs[at + 1 :]))
            room -= len(text)
            lines.append(head + text)
        return "\n".join([*lines, pointer]), count
    return "", 0


def _head(note: Citation) -> str:
    place = one_line(note.place if len(note.place) <= 100 else "…" + note.place[-99:])
    return f"- {one_line(note.kind, 20)} on {place} ({note.source}{_STATES.get(note.state, '')}): "
