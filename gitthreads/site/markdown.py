"""Users' markdown as HTML that runs nothing, loads nothing and shows no secret."""

import re

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape

from gitthreads.model import Thread
from gitthreads.secrets import mask
from gitthreads.site.links import MENTION, SiteLinks, mentions
from gitthreads.text import printable

_WEB = re.compile(r"(?i)https?://|mailto:")
_BARE_URL = r"https?://[^\s<>\"]*[^\s<>\".,;:!?)\]']"
# Most entries are one plain sentence, and the parser is most of a build's time.
_PLAIN = re.compile(r"[^\W\d_][^\n\\`*_\[<&~]*")
_MARKUP = r"(?m)[\\`]|\*\*|^#+ |^\|[-:| ]+$"
_BOXES = {"[ ] ": "☐ ", "[x] ": "☑ ", "[X] ": "☑ "}


def searchable(text: str) -> str:
    """On one line and without markup, which could also hide a secret from the mask."""
    return printable(" ".join(re.sub(_MARKUP, "", mask(text)).split()))


class Markdown:
    def __init__(self, links: SiteLinks) -> None:
        self._links = links
        self._parser = MarkdownIt("js-default", {"html": False})

    def block(self, text: str, thread: Thread, root: str = "") -> Markup:
        """`root` leads from the page to the top of the site."""
        text = printable(text)
        if _PLAIN.fullmatch(text):
            return Markup("<p>%s</p>") % self._linked(text, thread, root)
        tokens = self._parser.parse(text)
        for token in tokens:
            if token.type in ("heading_open", "heading_close"):  # below the page's own
                token.tag = f"h{max(3, int(token.tag[1]))}"
            elif style := token.attrs.pop("style", None):  # the pages allow no inline style
                token.attrs["class"] = str(style).removeprefix("text-align:")
            self._make_safe(token.children or [], thread, root)
        return Markup(self._parser.renderer.render(tokens, self._parser.options, {}))

    def line(self, text: str, limit: int = 240) -> Markup:
        """The start of the text on one line, with only its code marked, for use inside a link."""
        text = " ".join(mask(re.sub(r"\\(?=[^\w\s]|_)|\*\*", "", mask(text))).split())
        text = re.sub(r"!?\[([^\[\]]+)\]\([^()\s]*\)", r"\1", text)
        if len(text) > limit:
            text = text[:limit].rsplit(" ", 1)[0] + "…"
        parts = enumerate(re.split("`+", printable(text)))
        return Markup().join(Markup("<code>%s</code>") % p if at % 2 else p for at, p in parts)

    def _make_safe(self, tokens: list[Token], thread: Thread, root: str) -> None:
        """Replace links, images and text by our own HTML."""
        closing = ""
        for at, token in enumerate(tokens):
            text = printable(token.content)  # again, now that escapes and entities are undone
            if token.type == "link_open":
                html, closing = self._link_tags(str(token.attrs["href"]), thread, root)
            elif token.type == "link_close":
                html, closing = closing, ""
            elif token.type == "image":
                source = "" if closing else str(token.attrs["src"])
                start, end = self._link_tags(source, thread, root)
                html = f'{start}<span class="image">Image: {escape(searchable(text))}</span>{end}'
            elif token.type in ("text", "code_inline"):
                if at == 0 and token.type == "text" and text[:4] in _BOXES:
                    text = _BOXES[text[:4]] + text[4:]
                html = str(escape(text) if closing else self._linked(text, thread, root))
                html = html if token.type == "text" else f"<code>{html}</code>"
            else:
                continue
            tokens[at] = Token("html_inline", "", 0, content=html)

    def _link_tags(self, address: str, thread: Thread, root: str) -> tuple[str, str]:
        if _WEB.match(address) and printable(address) == address:
            return f'<a href="{escape(address)}" rel="noreferrer nofollow">', "</a>"
        if other := self._links.find(address, thread):
            return f'<a href="{root}{self._links.page(other)}">', "</a>"
        return f'<span title="{escape(printable(address))}">', "</span>"

    def _linked(self, text: str, thread: Thread, root: str) -> Markup:
        """The text with web addresses and other threads' names as links."""
        if "://" not in text and not mentions(text):
            return escape(text)
        html = []
        for at, part in enumerate(re.split(f"({_BARE_URL}|{MENTION.pattern})", text)):
            is_link = at % 2 and (_WEB.match(part) or self._links.find(part, thread))
            start, end = self._link_tags(part, thread, root) if is_link else ("", "")
            html.append(f"{start}{escape(part)}{end}")
        return Markup("".join(html))
