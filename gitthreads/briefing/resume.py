"""The briefing on one thread."""

from gitthreads.briefing.digest import gist, own_context, real_entries, typed_section, wait_state
from gitthreads.formats.traits import traits_of
from gitthreads.model import Entry, Thread, corrections, key_entries
from gitthreads.text import first_line, one_line, printable, shell_word

_KEY_ENTRIES = 8
_DECISION_CHARS = 160
_QUESTIONS = 20


def briefing(thread: Thread) -> str:
    blocks = [
        _heading(thread),
        _block("Resolution", _excerpt(thread, thread.resolution or "", 1200)),
        _last_entry(thread),
        _block("Goal", _excerpt(thread, _separate_goal(thread), 600)),
        _block("Context", _excerpt(thread, _context(thread), 1200)),
        _block("Key findings", [f"- {item}" for item in _key(thread, "finding", 240)]),
        _block("Open questions", _questions(thread)),
        _block("Next steps", _excerpt(thread, thread.next_steps, 1000)),
        _block("Wait", _wait(thread)),
        _block("Earlier entries", _earlier(thread)),
        _other_sections(thread),
    ]
    return printable("\n\n".join("\n".join(block) for block in blocks if block))


def _heading(thread: Thread) -> list[str]:
    lines = [
        f'{thread.id}: "{one_line(thread.title, 200)}" [{thread.status}]',
        f"  Opened: {thread.created or 'unknown'} | Entries: {thread.entry_count}"
        f" | Last activity: {thread.last_active_on or 'unknown'}",
    ]
    if len((thread.status_as_written or "").split()) > 1:
        lines.append(f"  Status as written: {gist(thread.status_as_written or '', 200)}")
    if thread.tags:
        lines.append(f"  Tags: {one_line(', '.join(thread.tags))}")
    if decisions := _key(thread, "decision", _DECISION_CHARS):
        lines.append(f"  Key decisions: {', '.join(decisions)}")
    elif typed := typed_section(thread, "decision"):
        lines.append(f"  Key decisions: {gist(typed, 400)}")
    if questions := thread.open_questions:
        more = "; …" if len(questions) > 1 else ""
        lines.append(f"  Open questions: {len(questions)} ({gist(questions[0], 80)}{more})")
    return lines


def _key(thread: Thread, type: str, limit: int) -> list[str]:
    found = key_entries(thread, type)
    items = [f"{len(found) - _KEY_ENTRIES} earlier not shown"] if len(found) > _KEY_ENTRIES else []
    for entry, correction in found[-_KEY_ENTRIES:]:
        fixed = ""
        if correction:
            fixed = (
                f", corrected by entry {correction.number}: {one_line(correction.content, limit)}"
            )
        items.append(f"{one_line(entry.content, limit)} (entry {entry.number}{fixed})")
    return items


def _last_entry(thread: Thread) -> list[str]:
    if not (entries := real_entries(thread)):
        return []
    entry = entries[-1]
    text = _excerpt(thread, f"[{entry.type}] {entry.content}", 1500)
    return [f"  Last entry ({entry.date or 'undated'}):", *(f"  {line}".rstrip() for line in text)]


def _separate_goal(thread: Thread) -> str:
    return next((text for name, text in thread.sections if name.lower() == "goal"), "")


def _context(thread: Thread) -> str:
    if traits_of(thread).context_is_first_entry and len(real_entries(thread)) == 1:
        return ""  # it is the last entry, just above
    return own_context(thread)


def _questions(thread: Thread) -> list[str]:
    numbered = enumerate(thread.open_questions[:_QUESTIONS], 1)
    lines = [f"{number}. {one_line(question, 240)}" for number, question in numbered]
    left = len(thread.open_questions) - _QUESTIONS
    return [*lines, f"and {left} more"] if left > 0 else lines


def _wait(thread: Thread) -> list[str]:
    wait = thread.wait
    if wait is None:
        return []
    lines = [f"{one_line(wait.what or thread.title, 200)} ({wait_state(thread)})"]
    declared = {"Why": wait.why, "Owner": wait.owner, "Predicate": wait.predicate}
    return lines + [f"{name}: {one_line(text, 300)}" for name, text in declared.items() if text]


def _earlier(thread: Thread) -> list[str]:
    corrected = corrections(thread)

    def line(entry: Entry) -> str:
        fixed = (
            f", corrected by entry {corrected[entry.id].number}" if entry.id in corrected else ""
        )
        where = f"entry {entry.number}, {entry.date or 'undated'}{fixed}"
        return f"[{entry.type}] {one_line(entry.content, 300)} ({where})"

    key = (one for type in ("decision", "finding") for one, _ in key_entries(thread, type))
    shown_above = {entry.number for entry in key if len(entry.content) <= _DECISION_CHARS}
    return [line(entry) for entry in real_entries(thread)[-3:-1] if entry.number not in shown_above]


def _other_sections(thread: Thread) -> list[str]:
    names = [first_line(name) for name, _ in thread.sections if name and name.lower() != "goal"]
    return _block(f"Also in {thread.path}", [one_line("; ".join(names), 600)] if names else [])


def _block(label: str, lines: list[str]) -> list[str]:
    return [f"  {label}:", *(f"    {line}".rstrip() for line in lines)] if lines else []


def _excerpt(thread: Thread, text: str, limit: int) -> list[str]:
    if len(text) <= limit:
        return text.split("\n") if text else []
    cut = max(text.rfind("\n", limit // 2, limit), 0) or max(text.rfind(" ", limit // 2, limit), 0)
    rest = f"[… the rest: `gitthreads show {shell_word(thread.id)}`]"
    return [*text[: cut or limit].rstrip().split("\n"), rest]
