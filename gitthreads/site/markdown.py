"""Users' markdown as HTML that runs nothing, loads nothing and shows no secret."""

import re
from functools import lru_cache
from html import unescape
from unicodedata import normalize
from urllib.parse import unquote

from markdown_it.token import Token
from markupsafe import Markup, escape

from gitthreads.model import Summary
from gitthreads.secrets import mask
from gitthreads.site.links import MENTION, SiteLinks, mentions
from gitthreads.site.parsing import parser_for
from gitthreads.text import printable

_WEB = re.compile(r"(?i)https?://|mailto:")
_BARE_URL = r"https?://[^\s<>\"]*[^\s<>\".,;:!?)\]']"
# Most entries are one plain sentence, and the parser is most of a build's time.
_PLAIN = re.compile(r"[^\W\d_][^\n\\`*_\[<&~]*")
_BOXES = {"[ ] ": "☐ ", "[x] ": "☑ ", "[X] ": "☑ "}


def searchable(text: str) -> str:
    """On one line. It is masked before and after, since a secret may or may not span lines."""
    joined = normalize("NFC", " ".join((shown := printable(text)).split()))
    return shown if joined == shown else mask(joined)


@lru_cache(256)
def line(text: str, limit: int = 240, *, literal: bool = True) -> Markup:
    """The start of the text on one line, with only its code marked, for use inside a link."""
    text = " ".join(mask(text).split())
    if re.search(r"[`*_\[\\&]", text):
        parsed = parser_for(literal).parseInline(text[: limit * 4 + 1])[0].children or []
        text = "".join(f"`{one.content}`" if one.tag == "code" else one.content for one in parsed)
    text = printable(text)  # again, since markup can hide a secret
    if len(text) > limit:
        text = text[:limit].rsplit(" ", 1)[0].rstrip(".,;:") + "…"
    if "`" not in text:
        return escape(text)
    parts = enumerate(re.split("`+([^`]+)(?:`+|(?<=…)$)", text))
    return Markup().join(Markup("<code>%s</code>") % p if at % 2 else p for at, p in parts)


class Markdown:
    def __init__(self, links: SiteLinks) -> None:
        self._links = links
        # A thread's page and its row in the list ask for the same texts, one after the other.
        self._tokens = lru_cache(4096)(lambda text, literal: parser_for(literal).parse(text))

    def block(self, text: str, thread: Summary, root: str = "", *, literal: bool = False) -> Markup:
        """`root` leads from the page to the top of the site. For `literal`, see `parser_for`."""
        if _PLAIN.fullmatch(text):
            return Markup(f"<p>{self.linked(text, thread, root)}</p>")
        tokens = [
            token.copy(children=self._safe(token.children, thread, root))
            if token.children
            else token
            for token in self._tokens(printable(text), literal)
        ]
        parser = parser_for(literal)
        return Markup(parser.renderer.render(tokens, parser.options, {}))

    def words(self, text: str, thread: Summary, *, literal: bool = False) -> str:
        """What a reader of the block sees, to be searched."""
        if _PLAIN.fullmatch(text):
            return searchable(text)
        html = str(self.block(text, thread, literal=literal))
        return searchable(unescape(re.sub("<[^>]*>", "", html)))

    def linked(self, text: str, thread: Summary, root: str) -> Markup:
        """The text with web addresses and other threads' names as links."""
        text = printable(text)
        if "://" not in text and not mentions(text):
            return escape(text)
        html = []
        for at, part in enumerate(re.split(f"({_BARE_URL}|{MENTION.pattern})", text)):
            start = self._link_to(part, thread, root) if at % 2 else ""
            html.append(f"{start}{escape(part)}</a>" if start else escape(part))
        return Markup("".join(html))

    def _safe(self, tokens: list[Token], thread: Summary, root: str) -> list[Token]:
        """With our own HTML for links, images and text, masked again as escapes are undone."""
        safe, closing = list(tokens), ""
        for at, token in enumerate(tokens):
            text = token.content
            if token.type == "link_open":
                html, closing = self._link_tags(str(token.attrs["href"]), thread, root)
            elif token.type == "link_close":
                html, closing = closing, ""
            elif token.type == "image":
                source = "" if closing else str(token.attrs["src"])
                start, end = self._link_tags(source, thread, root)
                label = line(text, len(text), literal=False)
                html = f'{start}<span class="image">Image: {label}</span>{end}'
            elif token.type in ("text", "code_inline"):
                if at == 0 and token.type == "text" and text[:4] in _BOXES:
                    text = _BOXES[text[:4]] + text[4:]
                html = str(escape(printable(text)) if closing else self.linked(text, thread, root))
                html = html if token.type == "text" else f"<code>{html}</code>"
            else:
                continue
            safe[at] = Token("html_inline", "", 0, content=html)
        return safe

    def _link_tags(self, address: str, thread: Summary, root: str) -> tuple[str, str]:
        """An address that leads to nothing here is given after the link's text."""
        if start := self._link_to(address, thread, root):
            return start, "</a>"
        shown = escape(printable(unquote(address)))
        return "", f' <span class="address">({shown})</span>' if address else ""

    def _link_to(self, address: str, thread: Summary, root: str) -> str:
        if _WEB.match(address) and printable(address) == address:
            return f'<a href="{escape(address)}" rel="noreferrer nofollow">'
        other = self._links.find(address, thread)
        return f'<a href="{root}{self._links.page(other)}">' if other else ""
