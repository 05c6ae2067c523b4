"""The briefing on one thread."""

from gitthreads.briefing.brief import Brief
from gitthreads.briefing.budget import lines_of
from gitthreads.briefing.digest import size_of, wait_state
from gitthreads.briefing.excerpts import excerpt
from gitthreads.citations.marks import Marks
from gitthreads.errors import ThreadError
from gitthreads.knowledge.statement import Statement, joined
from gitthreads.model import Thread
from gitthreads.sources import paused
from gitthreads.sources.paused_record import parse_paused
from gitthreads.store.dates import with_opening_date
from gitthreads.text import one_line, plural, printable, shell_word
from gitthreads.threads.reading import get_thread, statements_for
from gitthreads.threads.store import ThreadStore

_LINE = 320
_MINOR = ("past", "finished", "reference")
_CONTEXT_CHARS = 1200
_OTHER_CHARS = 2400


def resume(store: ThreadStore, ref: str) -> str:
    """A short briefing on one thread. It writes nothing."""
    return resume_text(store, thread_to_resume(store, ref))


def thread_to_resume(store: ThreadStore, ref: str) -> Thread:
    """A thread, or GSD's paused work by its path or its file's name."""
    try:
        return get_thread(store, ref)
    except ThreadError:
        for path in paused.stamps(store.repository).files:
            is_named = f"/{path}".endswith((f"/{ref}", f"/{ref}.md"))
            if is_named and (
                found := parse_paused(path, paused.read_bytes(store.repository, path))
            ):
                return found[0]
        raise


def resume_text(store: ThreadStore, thread: Thread) -> str:
    successors = store.index().successors
    statements = statements_for(store, thread, successors)
    superseded_by = successors.of(thread.id, thread.created)
    thread = with_opening_date(store.repository, thread)
    return briefing(Brief(thread, statements, Marks(store.repository)), thread, superseded_by)


def briefing(brief: Brief, thread: Thread, superseded_by: str | None = None) -> str:
    overdue = bool(thread.active and thread.wait and thread.wait.overdue)
    disagreements = [f"- {brief.disagreement(one, _LINE)}" for one in brief.disagreements]
    recorded = sum(point.entry is not None for point in brief.constraints)
    blocks = [
        _heading(brief, thread, superseded_by),
        _block("Constraints", _listed(brief, brief.constraints, recorded + 20, "constraint")),
        _block("Wait", _wait(thread) if overdue else []),
        _block("Blocked by", _listed(brief, brief.blockers, 5)),
        _block("Next steps", _steps(brief)),
        _block("Open questions", _questions(brief)),
        _block("Disagreements", disagreements),
        _block("Key decisions", _listed(brief, brief.decisions, 15, "decision")),
        _block("Dead ends", _listed(brief, brief.dead_ends, 15, "dead-end")),
        _block("Wait", [] if overdue else _wait(thread)),
        _block("Key findings", _listed(brief, brief.findings, 8, "finding")),
        *_last_entries(brief),
        *_other_sections(brief),
    ]
    return printable("\n\n".join("\n".join(block) for block in blocks if block))


def _heading(brief: Brief, thread: Thread, superseded_by: str | None) -> list[str]:
    is_document = thread.typed_lines and (thread.sections or thread.next_steps)
    size = f"Entries: {thread.entry_count}"
    if is_document or size_of(thread).endswith("lines"):
        size = f"Document: {thread.typed_lines} lines"
    steps, questions = (brief.count(kind, left_open=True) for kind in ("next", "question"))
    left_open = [plural(steps, "next step")] * bool(steps)
    left_open += [plural(questions, "question")] * bool(questions)
    verdict = " ".join(brief.say(point, 1200) for point in brief.verdict[:3])
    successor = one_line(shell_word(superseded_by)) if superseded_by else brief.name
    advice = f"{successor}. What follows may no longer hold: `gitthreads resume {successor}`"
    facts = {
        "Superseded by": advice if successor != brief.name else "",
        "Superseded": "what follows may no longer hold" if superseded_by == thread.id else "",
        "Status as written": excerpt(brief.status, _LINE),
        "Tags": one_line(", ".join(thread.tags), _LINE),
        "Closed as duplicates of this": one_line(", ".join(brief.duplicates), _LINE),
        "Goal" if brief.has_goal else "About": excerpt(brief.goal, 700),
        "Resolution" if thread.resolution else "Verdict": verdict,
        "Left when it closed": f"{' and '.join(left_open)}, not shown" if left_open else "",
    }
    return [
        f'{thread.id}: "{one_line(thread.title, 200)}" [{thread.status}]',
        f"  Opened: {thread.created or 'unknown'}"
        f" | {size}"
        f" | Last activity: {thread.last_active_on or 'unknown'}",
        *(f"  {name}: {text}" for name, text in facts.items() if text),
    ]


def _listed(brief: Brief, points: list[Statement], count: int, kind: str = "") -> list[str]:
    lines = [f"- {brief.say(point, _LINE)}{_origin(point)}" for point in points[:count]]
    if left := points[count:]:
        command = f"`gitthreads show {brief.name} --type {kind}`"
        where = command if kind and not brief.thread.label else brief.thread.path
        lines.append(f"and {len(left)} more: {where}")
    return lines


def _origin(statement: Statement) -> str:
    """What a command calls it. Joined constraints have several ids."""
    if not statement.entry:
        return f" (id {statement.id})" if statement.thread != statement.path else ""
    step = f"id {statement.id}" if statement.kind == "next" else ""
    corrects = "a correction" if "corrects" in statement.attributes else ""
    return f" ({joined(statement.name, statement.date or 'undated', corrects, step)})"


def _steps(brief: Brief) -> list[str]:
    lines = _listed(brief, brief.steps, 15, "next")
    if lines and not brief.thread.label:
        lines.append(f"Finish one with `gitthreads append {brief.name} TEXT --done ID`.")
    if brief.thread.active and (done := brief.count("next")):
        lines.append(f"{plural(done, 'step')} marked done, not shown.")
    return lines


def _questions(brief: Brief) -> list[str]:
    lines = [f"- {line.text}" for line in lines_of(brief, "", brief.questions[:20], _LINE)]
    if left := brief.questions[20:]:
        lines.append(f"and {len(left)} more: `gitthreads show {brief.name}`")
    return lines


def _wait(thread: Thread) -> list[str]:
    wait = thread.wait
    if wait is None:
        return []
    lines = [f"{one_line(wait.what or thread.title, 200)} ({wait_state(thread)})"]
    declared = {"Why": wait.why, "Owner": wait.owner, "Predicate": wait.predicate}
    return lines + [f"{name}: {excerpt(text, 300)}" for name, text in declared.items() if text]


def _last_entries(brief: Brief) -> list[list[str]]:
    blocks: dict[str, list[str]] = {}
    for point in reversed(brief.latest(3)):
        kind = f"[{one_line(point.kind, 20)}]"
        if point is brief.entries[-1]:
            label = f"Last entry ({point.date or 'undated'})"
            blocks[label] = [f"{kind} {brief.say(point, 1500)}"]
        else:
            line = f"{kind} {brief.say(point, _LINE)}{_origin(point)}"
            blocks.setdefault("Earlier entries", []).append(line)
    return [_block(label, lines) for label, lines in blocks.items()]


def _other_sections(brief: Brief) -> list[list[str]]:
    """The first lines of each, the context's at more length."""
    rest = {name: items for name, items in brief.rest.items() if items}
    share = min(max(_OTHER_CHARS // max(len(rest), 1), 160), 600)
    blocks, cut = [], False
    for name, items in list(rest.items())[:20]:
        space = _CONTEXT_CHARS if "context" in items[0].attributes else share
        lines = _first_lines(items, 160 if _is_minor(items[0]) else space)
        cut |= len(lines) < len(items) or any("…" in line for line in lines)
        blocks.append(_block(one_line(name, 100) or "Introduction", lines))
    if unshown := list(rest)[20:]:
        blocks.append(_block("Other sections", [one_line("; ".join(unshown), 600)]))
    return [*blocks, [f"  The rest is in {brief.thread.path}."] if cut or unshown else []]


def _first_lines(notes: list[Statement], space: int) -> list[str]:
    """Prose before code and lists of files, and each subsection's start before any one's end."""
    starts = [at == 0 or notes[at - 1].heading != note.heading for at, note in enumerate(notes)]
    minor = ["code" in note.attributes or _is_minor(note) for note in notes]
    lines: dict[int, str] = {}
    for at in sorted(range(len(notes)), key=lambda at: (minor[at], not starts[at])):
        if space < 60:
            break
        note = notes[at]
        is_subsection = starts[at] and note.heading != note.attributes["section"]
        under = f"{one_line(note.heading, 80)}: " if is_subsection else ""
        box = f"[{note.attributes['box']}] " if "box" in note.attributes else ""
        lines[at] = f"- {under}{box}{excerpt(note.text, min(max(space, 160), _LINE))}"
        space -= len(lines[at])
    return [lines[at] for at in sorted(lines)]


def _is_minor(note: Statement) -> bool:
    return note.attributes.get("topic") in _MINOR


def _block(label: str, lines: list[str]) -> list[str]:
    return [f"  {label}:", *(f"    {line}".rstrip() for line in lines)] if lines else []
