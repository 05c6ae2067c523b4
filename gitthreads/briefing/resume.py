"""The briefing on one thread."""

from __future__ import annotations

from gitthreads.briefing.brief import Brief, Point
from gitthreads.briefing.digest import real_entries, size_of, wait_state
from gitthreads.briefing.excerpts import excerpt, quoted
from gitthreads.citations.marks import Marks
from gitthreads.errors import ThreadError
from gitthreads.knowledge.prose.items import Item
from gitthreads.model import Thread
from gitthreads.store.cache.catalog import read_views
from gitthreads.store.successors import Successors
from gitthreads.text import one_line, plural, printable, shell_word
from gitthreads.threads.dates import with_opening_date
from gitthreads.threads.duplicates import duplicates_of
from gitthreads.threads.store import ThreadStore

_LINE = 320
_MINOR = ("past", "finished", "reference")
_CONTEXT_CHARS = 1200
_OTHER_CHARS = 2400


def thread_to_resume(store: ThreadStore, ref: str) -> Thread:
    """A thread, or GSD's paused work by its path or its file's name."""
    try:
        return store.get(ref)
    except ThreadError:
        from gitthreads.store.paused import paused_work

        for work in paused_work(store.repository):
            if f"/{work.path}".endswith((f"/{ref}", f"/{ref}.md")):
                return work
        raise


def resume_text(store: ThreadStore, thread: Thread) -> str:
    repository = store.repository
    claimed = read_views(repository, "supersedes", progress=store.progress)["supersedes"]
    brief = Brief(with_opening_date(repository, thread), Marks(repository))
    return briefing(brief, Successors(claimed).of(thread.id, thread.created))


def briefing(brief: Brief, superseded_by: str | None = None) -> str:
    thread = brief.thread
    overdue = bool(thread.active and thread.wait and thread.wait.overdue)
    disagreements = [f"- {brief.disagreement(one, _LINE)}" for one in brief.disagreements]
    recorded = sum(point.entry is not None for point in brief.constraints)
    blocks = [
        _heading(brief, superseded_by),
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


def _heading(brief: Brief, superseded_by: str | None) -> list[str]:
    thread = brief.thread
    is_document = thread.typed_lines and (thread.sections or thread.next_steps)
    size = f"Entries: {thread.entry_count}"
    if is_document or size_of(thread).endswith("lines"):
        size = f"Document: {thread.typed_lines} lines"
    steps, questions = brief.left_open
    left_open = [plural(steps, "next step")] * bool(steps)
    left_open += [plural(questions, "question")] * bool(questions)
    verdict = " ".join(brief.say(point, 1200) for point in brief.verdict[:3])
    successor = one_line(shell_word(superseded_by)) if superseded_by else brief.name
    advice = f"{successor}. What follows may no longer hold: `gitthreads resume {successor}`"
    facts = {
        "Superseded by": advice if successor != brief.name else "",
        "Status as written": excerpt(brief.status, _LINE),
        "Tags": quoted(", ".join(thread.tags), _LINE),
        "Closed as duplicates of this": quoted(", ".join(duplicates_of(thread)), _LINE),
        "Goal" if "goal" in brief.typed.of else "About": excerpt(brief.goal, 700),
        "Resolution" if thread.resolution else "Verdict": verdict,
        "Left when it closed": f"{' and '.join(left_open)}, not shown" if left_open else "",
    }
    return [
        f'{thread.id}: "{quoted(thread.title, 200)}" [{thread.status}]',
        f"  Opened: {thread.created or 'unknown'}"
        f" | {size}"
        f" | Last activity: {thread.last_active_on or 'unknown'}",
        *(f"  {name}: {text}" for name, text in facts.items() if text),
    ]


def _listed(brief: Brief, points: list[Point], count: int, kind: str = "") -> list[str]:
    lines = [f"- {brief.say(point, _LINE)}{_origin(point)}" for point in points[:count]]
    if left := points[count:]:
        command = f"`gitthreads show {brief.name} --type {kind}`"
        lines.append(f"and {len(left)} more: {command if left[0].entry else brief.thread.path}")
    return lines


def _origin(point: Point) -> str:
    if (entry := point.entry) is None:
        return ""
    corrects = ", a correction" if "corrects" in entry.attributes else ""
    step = f", id {point.name}" if point.name else ""
    return f" (entry {entry.number}, {entry.date or 'undated'}{corrects}{step})"


def _steps(brief: Brief) -> list[str]:
    lines = _listed(brief, brief.steps, 15, "next")
    if any(step.name for step in brief.steps):
        lines.append(f"Finish one with `gitthreads append {brief.name} TEXT --done ID`.")
    if brief.thread.active and (done := brief.typed.steps_done):
        lines.append(f"{plural(done, 'step')} marked done, not shown.")
    return lines


def _questions(brief: Brief) -> list[str]:
    lines = [
        f"- {brief.say(question, _LINE)}{question.suffix}" for question in brief.questions[:20]
    ]
    if left := brief.questions[20:]:
        lines.append(f"and {len(left)} more: `gitthreads show {brief.name}`")
    return lines


def _wait(thread: Thread) -> list[str]:
    wait = thread.wait
    if wait is None:
        return []
    lines = [f"{quoted(wait.what or thread.title, 200)} ({wait_state(thread)})"]
    declared = {"Why": wait.why, "Owner": wait.owner, "Predicate": wait.predicate}
    return lines + [f"{name}: {excerpt(text, 300)}" for name, text in declared.items() if text]


def _last_entries(brief: Brief) -> list[list[str]]:
    blocks: dict[str, list[str]] = {}
    for point in reversed(brief.latest(3)):
        assert point.entry is not None
        kind = f"[{quoted(point.entry.type, 20)}]"
        if point.entry is real_entries(brief.thread)[-1]:
            label = f"Last entry ({point.entry.date or 'undated'})"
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
        space = _CONTEXT_CHARS if name == brief.thread.context_heading else share
        lines = _first_lines(items, 160 if items[0].kind in _MINOR else space)
        cut |= len(lines) < len(items) or any("…" in line for line in lines)
        blocks.append(_block(quoted(name, 100) or "Introduction", lines))
    if unshown := list(rest)[20:]:
        blocks.append(_block("Other sections", [quoted("; ".join(unshown), 600)]))
    return [*blocks, [f"  The rest is in {brief.thread.path}."] if cut or unshown else []]


def _first_lines(items: list[Item], space: int) -> list[str]:
    """Prose before code and lists of files, and each subsection's start before any one's end."""
    starts = [at == 0 or items[at - 1].headings != item.headings for at, item in enumerate(items)]
    minor = [item.is_code or item.kind in _MINOR for item in items]
    lines: dict[int, str] = {}
    for at in sorted(range(len(items)), key=lambda at: (minor[at], not starts[at])):
        if space < 60:
            break
        item = items[at]
        under = f"{quoted(item.headings[-1], 80)}: " if starts[at] and item.headings[1:] else ""
        box = f"[{item.box}] " if item.box else ""
        lines[at] = f"- {under}{box}{excerpt(item.text, min(max(space, 160), _LINE))}"
        space -= len(lines[at])
    return [lines[at] for at in sorted(lines)]


def _block(label: str, lines: list[str]) -> list[str]:
    return [f"  {label}:", *(f"    {line}".rstrip() for line in lines)] if lines else []
