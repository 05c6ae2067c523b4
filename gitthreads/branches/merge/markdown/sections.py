"""Merging markdown threads: section by section, and within one, piece by piece."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from gitthreads.branches.merge.markdown.header import HeaderMerger
from gitthreads.branches.merge.markdown.pieces import BodyPiece, Section, SplitBody, by_key
from gitthreads.branches.merge.merged_state import MergedState, is_earlier
from gitthreads.branches.merge.text import encode_merged
from gitthreads.branches.merge.three_way import Chooser, changed, disagree, merge_order, survivors
from gitthreads.formats.markdown.document import MarkdownDocument
from gitthreads.formats.markdown.editor import MarkdownEditor
from gitthreads.formats.markdown.prose import write_prose
from gitthreads.model import Status, standing_resolutions

Pieces = dict[Hashable, BodyPiece]


def merge_markdown(
    base: MarkdownDocument | None,
    ours: MarkdownDocument,
    theirs: MarkdownDocument,
    state: MergedState,
    chooser: Chooser,
) -> bytes:
    base, ours, theirs = base and _restored(base), _restored(ours), _restored(theirs)
    if base and base.status_place and state.status == Status.RESOLVED:
        ours, theirs = map(_with_status_line, (ours, theirs))
    versions = (base, ours, theirs)
    header = HeaderMerger(versions, state, chooser)
    bodies = [
        SplitBody(version, header.body_lines(version), version.front.end if version.front else 0)
        if version
        else None
        for version in versions
    ]
    above = [one.lines[: one.front.start] if one and one.front else [] for one in versions]
    lines = [*chooser.lines("the title", *above), *header.front_matter()]
    lines += _section_body(
        "the header", [body.header if body else None for body in bodies], chooser
    )
    sections = [body.sections if body else {} for body in bodies]
    kept = survivors(*sections)
    copy_key, copy = _resolution_copy(versions[1:], bodies[1:], state)
    for key in merge_order(*map(list, sections), keep={*sections[1], *sections[2]}):
        found = [version.get(key) for version in sections]
        present = [section for section in found[1:] if section]
        heading = changed(*((section or present[0]).lines[0] for section in found))
        body = _section_body(f"the text under {heading.lstrip('# ')!r}", found, chooser, 1)
        body += ["", *copy] if copy and key == copy_key else []
        if body or key in kept:
            gap = changed(*((section or present[0]).gap for section in found))
            lines += [*(gap if lines else []), heading, *body]
    lines += changed(*(body.ending if body else [] for body in bodies))
    return encode_merged(base.source if base else None, ours.source, theirs.source, lines)


def _restored(side: MarkdownDocument) -> MarkdownDocument:
    data = side.restored()
    return MarkdownDocument(data, side.thread.path, side.thread.id) if data else side


def _with_status_line(side: MarkdownDocument) -> MarkdownDocument:
    """Put back a Status line lost (say) in a revert, or the merge would delete it too."""
    if side.status_place or side.declared("status"):
        return side
    return MarkdownDocument(MarkdownEditor(side).resolved(), side.thread.path, side.thread.id)


def _resolution_copy(
    sides: Sequence[MarkdownDocument | None], bodies: Sequence[SplitBody | None], state: MergedState
) -> tuple[Hashable, list[str]]:
    """The text that the Resolution section repeats, and that section's key."""
    resolution = state.resolution
    key, copy = None, None
    if resolution is None:
        return None, []
    for side, body in zip(sides, bodies, strict=True):
        if side and body and (section := body.sections.get(body.resolution_key)):
            if resolution in section.copies:
                key, copy = body.resolution_key, section.copies[resolution]
            elif standing_resolutions(side.thread.entries)[-1:] == [resolution]:
                return None, []  # reworded or removed by hand
            key = key or body.resolution_key
    if copy is None and state.status == Status.RESOLVED:
        copy = write_prose(resolution.content, allow_fences=False)
    return key, copy or []


def _section_body(
    what: str, sections: Sequence[Section | None], chooser: Chooser, heading_lines: int = 0
) -> list[str]:
    texts = [section.lines[heading_lines:] if section else [] for section in sections]
    if not disagree(*texts) and not any(section and section.copies for section in sections):
        return changed(*texts)
    versions: list[Pieces] = []
    for section in sections:
        known = [piece for version in versions for piece in version.values()]
        versions.append(by_key(section.pieces if section else [], known))
    in_sessions = any(section and section.holds_sessions for section in sections)
    merged = {}
    for key in versions[1] | versions[2]:
        if piece := _merge_piece(what, [one.get(key) for one in versions], in_sessions, chooser):
            merged[key] = piece
    order = merge_order(
        *map(list, versions),
        keep=set(merged),
        precedes=lambda ours, theirs: _precedes(merged[ours], merged[theirs]),
    )
    return _render([merged[key] for key in order], versions, follows_heading=bool(heading_lines))


def _merge_piece(
    what: str, found: list[BodyPiece | None], in_sessions: bool, chooser: Chooser
) -> BodyPiece | None:
    base, ours, theirs = found
    piece = ours or theirs
    assert piece is not None
    if piece.kind != "prose" and base and not (ours and theirs):
        return None
    texts = [one.lines if one else [] for one in found]
    if piece.kind != "prose":
        struck = theirs and theirs.struck and disagree(*texts) and not (ours and ours.struck)
        lines = texts[2] if struck else changed(*texts)
    elif in_sessions and not texts[0] and disagree(*texts):
        lines = _both_notes(texts[1], texts[2])
    else:
        lines = chooser.lines(what, *texts)
    if not lines and (any(texts) or (base and not (ours and theirs))):
        return None
    if base and ours and theirs and ours.session == base.session:
        piece = replace(piece, session=theirs.session)
    return replace(piece, lines=lines)


def _both_notes(ours: list[str], theirs: list[str]) -> list[str]:
    """Notes that each side typed under one heading are two notes, not two edits of one."""
    shorter, longer = sorted((ours, theirs), key=len)
    if longer[: len(shorter)] == shorter:
        return longer
    first, second = sorted((ours, theirs))
    if any(line.startswith(("```", "~~~")) for line in second):
        return [*first, "", *second]
    known = _paragraphs(first)
    new = (paragraph for paragraph in _paragraphs(second) if paragraph not in known)
    return [*first, *(line for paragraph in new for line in ("", *paragraph))]


def _paragraphs(lines: list[str]) -> list[list[str]]:
    return [list(run) for filled, run in groupby(lines, key=bool) if filled]


def _precedes(ours: BodyPiece, theirs: BodyPiece) -> bool:
    if ours.entry and theirs.entry:
        return is_earlier(ours.entry, theirs.entry)

    def rank(piece: BodyPiece) -> tuple[object, ...]:
        # Prose stays right after what it followed, or at the start of its day.
        follows = piece.kind == "prose" and not piece.starts_session
        return not follows, piece.day, not piece.starts_session, piece.lines

    return rank(ours) <= rank(theirs)


def _render(pieces: list[BodyPiece], versions: list[Pieces], *, follows_heading: bool) -> list[str]:
    """Neighbours keep the blank lines between them, and new neighbours get the usual ones."""
    neighbours = [
        {(before, key): version[key] for before, key in pairwise([None, *version])}
        for version in versions
    ]
    lines: list[str] = []
    previous: BodyPiece | None = None
    session = None
    for piece in pieces:
        seen = [pairs.get((previous and previous.key, piece.key)) for pairs in neighbours]
        model = changed(*seen) or seen[1] or seen[2]
        opens_session = piece.session is not None and piece.session != session
        if piece.session and opens_session:
            session = piece.session
            lines += [*(model.session_gap if model else [""]), session[0]]
        if model and model.session == piece.session:
            gap = model.gap
        elif previous is None or opens_session:
            gap = [""] if follows_heading else []
        else:
            gap = [] if previous.kind == piece.kind != "prose" else [""]
        lines += [*gap, *piece.lines] if piece.lines else []
        previous = piece
    return lines
