"""Users' text stays text in generated markdown."""

import html
import re

from hypothesis import given, strategies as st
from markdown_it import MarkdownIt

from gitthreads.formats.markdown.escape import escape_markdown

MARKDOWN = MarkdownIt().enable(["strikethrough", "table"])
PIECES = ["a", " ", "<b>", "*", "_", "[x](y)", "&amp;", "\\", "~~", "<!--", "@codex", "![", "\n"]
BLOCK_PIECES = ["`", "|", "# ", "- ", "+ ", "> ", "1. ", "2) ", "---", "]", ":"]


def texts(pieces):
    return st.lists(st.sampled_from(pieces), max_size=8).map("".join)


def assert_shows(shown, text):
    assert not re.search(r"(?<!\w)@\w", re.sub("<code>.*?</code>", "x", shown))
    unwrapped = re.sub("</?code>|\u200b", "", shown)
    assert "<" not in unwrapped and html.unescape(unwrapped) == " ".join(text.split())


@given(texts(PIECES))
def test_a_reply_shows_as_written_and_mentions_nobody(text):
    assert_shows(MARKDOWN.renderInline(escape_markdown(text, prose=True)), text)


@given(texts(PIECES + BLOCK_PIECES).filter(str.strip))
def test_so_does_a_line_or_a_table_cell(text):
    escaped = escape_markdown(text)
    assert_shows(re.fullmatch("<p>(.*)</p>\n", MARKDOWN.render(escaped))[1], text)
    table = MARKDOWN.render(f"| title |\n|---|\n| {escaped} |")
    assert_shows(re.search("<td>(.*)</td>", table)[1], text)


def test_code_spans_and_addresses_are_kept():
    text = "Use `List<T>` in snake_case, as https://example.invalid/a_/~b says"
    assert escape_markdown(text, prose=True) == text


def test_a_reply_is_spelled_as_it_was_posted_before():
    # A second run recognises its own reply by the exact text.
    assert escape_markdown("- a | b > [c] @d", prose=True) == r"- a | b > \[c] `@d`"
