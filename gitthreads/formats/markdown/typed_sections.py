"""Which of a markdown file's prose is its context, its next steps and its resolution."""

from gitthreads.formats.markdown.layout import Layout
from gitthreads.formats.markdown.outline import Heading
from gitthreads.formats.markdown.prose import is_placeholder, read_prose
from gitthreads.formats.markdown.questions import holds_questions
from gitthreads.formats.markdown.sessions import holds_sessions

_CONTEXT_ALTERNATIVES = ("why", "purpose", "problem", "question", "what ", "background", "summary")
_NEXT_STEPS = ("next step", "next action", "next concrete", "remaining work", "follow-up", "todo")


class TypedSections:
    """`others` holds (heading, text) for the rest; the text above every heading has none."""

    def __init__(self, layout: Layout, resolution: str | None) -> None:
        self._layout = layout
        self._question_lines = {
            at for found in layout.questions for at in range(found.at, found.end)
        }
        texts = [
            (section, layout.text_of(section))
            for section in layout.sections
            if not holds_sessions(section) and not self._holds_only_questions(section)
        ]
        self._texts = [
            (section, text)
            for section, text in texts
            if text and not (section.name.startswith("resolution") and text == resolution)
        ]
        self.context = self._take_context()
        self.next_steps = self._take(*_NEXT_STEPS)
        preamble = read_prose(layout.preamble)
        self.others = (
            *([("", preamble)] if preamble else []),
            *((section.text, text) for section, text in self._texts),
        )

    def _holds_only_questions(self, section: Heading) -> bool:
        lines = self._layout.lines
        others = (
            lines[at] for at in range(section.at + 1, section.end) if at not in self._question_lines
        )
        return holds_questions(section) and all(map(is_placeholder, others))

    def _take_context(self) -> str:
        context = self._take("context") or self._take("goal")
        if context or self._layout.section("context"):
            return context
        declared = self._layout.declared("context", "purpose", "goal")
        return declared or self._take(*_CONTEXT_ALTERNATIVES)

    def _take(self, *names: str) -> str:
        """Remove and return the first section whose name begins with one of these."""
        for index, (section, text) in enumerate(self._texts):
            if section.name.startswith(names):
                del self._texts[index]
                return text
        return ""
