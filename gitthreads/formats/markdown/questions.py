"""The Open Questions section of a markdown thread."""

import re
from bisect import bisect_left
from operator import itemgetter

from gitthreads.formats.markdown.outline import Heading, Outline
from gitthreads.formats.markdown.prose import is_placeholder
from gitthreads.model import Entry, short_hash
from gitthreads.text import bare_words, first_line

# mdformat escapes a tick box.
_MARKER = r"(?:[-*+]|[0-9]{1,3}[.)])[ \t]+(\[[ xX]\] +|\\\[[ xX]\\\] +)?"


class ListedQuestion:
    """A question on lines `at` to `end`, whose text starts at `column`."""

    def __init__(self, at: int, end: int, column: int, written: str, ticked: bool) -> None:
        self.at = at
        self.end = end
        self.column = column
        crossed_out = written.startswith("~~") and "~~" in written[2:]
        self.struck = ticked or crossed_out
        if crossed_out:
            written = written[2:].rpartition("~~")[0]
        self.text = written.removeprefix("\\")
        self.entry: Entry | None = None

    @property
    def id(self) -> str:
        return self.entry.id if self.entry else short_hash(self.text)

    def struck_lines(self, lines: list[str]) -> list[str]:
        struck = lines[self.at : self.end]
        struck[0] = f"{struck[0][: self.column]}~~{struck[0][self.column :]}"
        struck[-1] = struck[-1].rstrip() + "~~"
        return struck


def holds_questions(heading: Heading) -> bool:
    name = heading.name
    if name.startswith(("resolved", "answered", "closed")) or name.endswith("(resolved)"):
        return False
    return "open question" in name or name in ("questions", "unresolved questions")


def question_line(content: str) -> str:
    text = first_line(content)
    # The backslash keeps the bullet from reading as struck, ticked, empty or an entry.
    misread = text.startswith(("\\", "~~", "[", "**")) or is_placeholder(text)
    return f"- \\{text}" if misread else f"- {text}"


def read_questions(outline: Outline, section: Heading) -> list[ListedQuestion]:
    """The section's bullets. A subheading with a number or a `?` counts as one question."""
    subheadings = {heading.at: heading for heading in outline.inside(section)}
    questions = []
    at = section.at + 1
    nested = 4  # a bullet indented this far belongs to the one above
    while at < section.end:
        line, end = outline.lines[at], at + 1
        if not line:
            pass
        elif (heading := subheadings.get(at)) and is_question_heading(heading):
            text = re.sub(r"^[0-9]+[.)] +", "", heading.text)
            questions.append(ListedQuestion(at, end, line.rindex(text), text, False))
            end = heading.end
        elif at in outline.entries:
            end, nested = outline.entries[at], 2
        elif at not in outline.fenced and (
            marker := re.match(f" {{,{nested - 1}}}{_MARKER}", line)
        ):
            nested = min(4, len(line) - len(line.lstrip()) + 2)
            while end < section.end and _continues(outline.lines[end]):
                end += 1
            parts = [line[marker.end() :], *outline.lines[at + 1 : end]]
            written = " ".join(part.strip() for part in parts)
            box, column = marker[1] or "", marker.end()
            if box and _was_asked(outline, box + written):
                box, column, written = "", marker.start(1), box + written
            if not is_placeholder(written):
                questions.append(ListedQuestion(at, end, column, written, "x" in box.lower()))
        elif _is_bare_question(outline, at):
            questions.append(ListedQuestion(at, end, 0, line.strip(), False))
        at = end
    return questions


def is_question_heading(heading: Heading) -> bool:
    return heading.text.rstrip("~").endswith("?") or bool(re.match(r"[0-9]+[.)] ", heading.text))


def still_open(questions: list[ListedQuestion], entries: tuple[Entry, ...]) -> list[ListedQuestion]:
    """Link each bullet to the entry that asked it, and leave out those that are answered."""
    if not questions:
        return []
    answered: set[str] | None = None
    asked: dict[str, list[Entry]] = {}
    for entry in reversed(entries):
        if entry.type == "question":
            asked.setdefault(first_line(entry.content), []).append(entry)
    listed = {question.text for question in questions}
    unlisted = (found for text, found in asked.items() if text not in listed)
    reformatted = sorted(((bare_words(one[0].content), one) for one in unlisted), key=itemgetter(0))
    remaining = []
    for question in questions:
        if question.struck:
            continue
        candidates = asked.get(question.text) or _asked_in_other_layout(question, reformatted)
        # The answered ones belong to struck bullets, unless no other is left for this one.
        if len(candidates) > 1 and answered is None:
            answered = {target for entry in entries for target in entry.targets("answers")}
        while len(candidates) > 1 and answered and candidates[-1].id in answered:
            candidates.pop()
        question.entry = candidates.pop() if candidates else None
        remaining.append(question)
    return remaining


def _was_asked(outline: Outline, text: str) -> bool:
    """Whether an entry begins with this text, whose `[x]` is no tick but has lost its backslash."""
    return any(said.startswith(bare_words(text)) for said in outline.bracketed_entries)


def _asked_in_other_layout(
    question: ListedQuestion, asked: list[tuple[str, list[Entry]]]
) -> list[Entry]:
    """Wrapping moves the end of an entry's first line, which is what its bullet repeats."""
    words = bare_words(question.text) if asked else ""
    at = bisect_left(asked, words, key=itemgetter(0)) if words else len(asked)
    begun = (found for text, found in asked[at : at + 20] if text.startswith(words))
    return next(filter(None, begun), [])


def _is_bare_question(outline: Outline, at: int) -> bool:
    """A line with no bullet that asks something, and is not the end of a longer sentence."""
    line, above = outline.lines[at].rstrip(), outline.lines[at - 1].rstrip("~ ")
    starts_sentence = not above or above.lstrip()[0] == "#" or above.endswith(("?", "--"))
    return line[:1].isalnum() and line[-1] == "?" and starts_sentence and at not in outline.fenced


def _continues(line: str) -> bool:
    text = line.lstrip()
    return text != line and bool(text) and not re.match(_MARKER, text)
