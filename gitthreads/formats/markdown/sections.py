"""Which of a markdown file's prose is its context, its next steps and its resolution."""

from gitthreads.formats.markdown.layout import Layout
from gitthreads.formats.markdown.outline import Heading
from gitthreads.formats.markdown.prose import is_placeholder, read_prose
from gitthreads.formats.markdown.questions import holds_questions
from gitthreads.formats.markdown.sessions import holds_sessions

_CONTEXT_ALTERNATIVES = ("why", "purpose", "problem", "question", "what ", "background", "summary")
# What `context:` holds in GSD's paused work, where it only says what kind of work that is.
_GSD_CONTEXTS = ("phase", "spike", "sketch", "deliberation", "research", "default")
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
        self.context_heading, self.context = self._take_context()
        self.next_steps_heading, self.next_steps = self._take(*_NEXT_STEPS)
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

    def _take_context(self) -> tuple[str, str]:
        for name in ("context", "goal"):
            if (found := self._take(name))[1]:
                return found
        if self._layout.section("context"):
            return "", ""
        for label in ("context", "purpose", "goal"):
            if (declared := self._layout.declared(label)) and declared not in _GSD_CONTEXTS:
                return label.capitalize(), declared
        return self._take(*_CONTEXT_ALTERNATIVES)

    def _take(self, *names: str) -> tuple[str, str]:
        """Remove the first section whose name begins with one of these: its heading and text."""
        for index, (section, text) in enumerate(self._texts):
            if section.name.startswith(names):
                del self._texts[index]
                return section.text, text
        return "", ""
