"""The markdown parser, set up to drop none of the author's characters."""

import re
from collections.abc import Callable
from functools import cache
from itertools import pairwise

from markdown_it import MarkdownIt, rules_inline
from markdown_it.rules_block.table import escapedSplit
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from gitthreads.text import printable

_NOT_IN_LITERAL = "autolink blockquote code entity escape heading hr image lheading link list"
_NOT_IN_LITERAL += " newline strikethrough"
_LINK = re.compile(r"!?\[(?:[^\[\]]|\[[^\[\]]{0,200}+\]){0,1000}+\]\(")
_WRAPPED_AT = 60  # a shorter line was ended on purpose


@cache
def parser_for(literal: bool) -> MarkdownIt:
    """Literal text, as from a command line, keeps its lines. Only code, bold and tables count."""
    # A link's definition would be hidden, whether or not a link uses it.
    parser = MarkdownIt("js-default", {"html": False}).disable("reference")
    parser.inline.ruler.at("link", _only_at_links(rules_inline.link))
    parser.inline.ruler.at("image", _only_at_links(rules_inline.image))
    parser.core.ruler.after("block", "extra cells", _keep_extra_cells)
    parser.core.ruler.after("inline", "marks", lambda state: _keep_marks(state, literal))
    parser.core.ruler.push("page", _fit_the_page)
    return parser.disable(_NOT_IN_LITERAL.split() if literal else [])


def _only_at_links(rule: Callable[[StateInline, bool], bool]) -> Callable[..., bool]:
    """The rule looks a hundred brackets deep at each `[`, which takes seconds on a line of them."""
    return lambda state, silent: bool(_LINK.match(state.src, state.pos)) and rule(state, silent)


def _keep_extra_cells(state: StateCore) -> None:
    """A row with more cells than the header, as a `|` in code makes, has the rest in its last."""
    lines, row, columns = state.src.split("\n"), "", 0
    for at, token in enumerate(state.tokens):
        if token.type == "tr_open" and token.map:
            row, columns = lines[token.map[0]].strip("> \t").removeprefix("|"), 0
        columns += token.type == "td_open"
        if token.type == "tr_close" and columns:
            rest = "|".join(escapedSplit(row)[columns - 1 :])
            state.tokens[at - 2].content = rest.removesuffix("|").strip()


def _keep_marks(state: StateCore, literal: bool) -> None:
    for block in state.tokens:
        tokens, opened = block.children or [], []
        for at, token in enumerate(tokens):
            if token.type in ("em_open", "strong_open"):
                opened.append(at)
            elif token.type in ("em_close", "strong_close"):
                start = opened.pop()
                if not _is_emphasis(tokens, start, at, literal):
                    tokens[start] = Token("text", "", 0, content=token.markup)
                    tokens[at] = Token("text", "", 0, content=token.markup)
        breaks = (at for at, token in enumerate(tokens) if token.type == "softbreak")
        for at, (above, below) in zip(breaks, pairwise(block.content.split("\n")), strict=False):
            if len(above) < _WRAPPED_AT or re.match(r"\s*(\*\*)?[A-Z][\w -]{0,20}(\*\*)?:", below):
                tokens[at] = Token("hardbreak", "br", 0)


def _is_emphasis(tokens: list[Token], start: int, end: int, literal: bool) -> bool:
    """As opposed to the marks in `__init__.py`, `src/**/*.py`, `2*3*4` and `*.py src/*`."""

    def text(at: int) -> str:
        return tokens[at].content if 0 <= at < len(tokens) and tokens[at].type == "text" else ""

    mark, first, last = tokens[start].markup, text(start + 1), text(end - 1)
    if (literal and mark != "**") or (mark == "__" and first.isidentifier()):
        return False
    is_in_a_word = re.match(r"(?a)[\w/*.]", text(start - 1)[-1:]) or re.match(
        r"(?a)[./]?[\w*]", text(end + 1)
    )
    return not (is_in_a_word or (first.startswith((".", "/")) and last.endswith((".", "/"))))


def _fit_the_page(state: StateCore) -> None:
    titles: list[str] = []
    column = 0
    for token, following in pairwise(state.tokens):
        if token.type == "heading_open":  # below the page's own
            token.tag = f"h{max(3, int(token.tag[1]))}"
        elif following.type == "heading_close":
            following.tag = f"h{max(3, int(following.tag[1]))}"
        elif token.type == "table_open":
            titles, column = [], 0
        elif token.type == "th_open":
            titles.append(printable("".join(one.content for one in following.children or [])))
        elif token.type == "td_open":  # a phone shows each cell under its column's title
            token.attrs["data-title"] = titles[column % len(titles)][:100]
            column += 1
        if style := token.attrs.pop("style", None):  # the pages allow no inline style
            token.attrs["class"] = str(style).removeprefix("text-align:")
