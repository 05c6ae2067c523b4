import re
from html import unescape

import pytest
from hypothesis import given, strategies as st
from markdown_it import helpers

from gitthreads.formats.parse import parse
from gitthreads.site.links import SiteLinks
from gitthreads.site.markdown import Markdown, line

THREAD = parse(b"# Any\n", ".planning/threads/any.md", "any").thread
MARKDOWN = Markdown(SiteLinks([THREAD]))


def shown(html):
    return unescape(re.sub("<[^>]*>", "", str(html))).strip()


@pytest.mark.parametrize(
    "text", ["Plain, with 1 > 0.", "Two  spaces ", "Wow! #1 - a | b", 'Say "it" = so', "é\tb"]
)
def test_the_shortcut_for_plain_text_agrees_with_the_parser(text):
    parsed = MARKDOWN.block(f"\n{text}", THREAD)
    assert str(MARKDOWN.block(text, THREAD)).replace(" </p>", "</p>") == parsed.strip()


@pytest.mark.parametrize("literal", [True, False])
@pytest.mark.parametrize(
    "text",
    ["See __init__.py", "Call __init__", "src/**/*.py and **/a/**", "2*3*4", "2**3**4", "*.py a/*"],
)
def test_marks_in_code_like_text_stay(text, literal):
    assert shown(MARKDOWN.block(text, THREAD, literal=literal)) == text
    assert shown(line(text, literal=literal)) == text


PIECES = [*"ab1 \n*_#>+-=[]()!<\\~.", "__", "&amp;", "    ", "[a](b)", "1. "]


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_an_entry_keeps_every_character_but_the_marks_of_bold_and_code(text):
    html = MARKDOWN.block(text, THREAD, literal=True)
    if "<pre>" not in html:
        assert shown(re.sub("</?strong>", "**", html)).split() == text.split()


def test_prose_keeps_its_emphasis_and_the_breaks_that_were_meant():
    wrapped = "word " * 14
    html = MARKDOWN.block(f"*A* _b_ **c**, (**d**).\n{wrapped}\ne{wrapped}\n**Plan:** f", THREAD)
    assert html.startswith("<p><em>A</em> <em>b</em> <strong>c</strong>, (<strong>d</strong>).<br>")
    assert "word\neword" in html
    assert "word<br>\n<strong>Plan:" in html


def test_brackets_that_start_no_link_are_not_searched_for_one(monkeypatch):
    """That search took seconds on a line of them."""
    searches, search = [], helpers.parseLinkLabel
    monkeypatch.setattr(helpers, "parseLinkLabel", lambda *a: searches.append(1) or search(*a))
    html = MARKDOWN.block("[" * 500 + "![" * 500 + " [a](https://example.invalid)", THREAD)
    assert html.count("[") == 1000 and "<a " in html
    assert len(searches) == 1
