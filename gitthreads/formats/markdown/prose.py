"""Free text in a markdown section: what counts as content, and writing any text safely."""

from gitthreads.errors import FileError
from gitthreads.formats.markdown.outline import Outline

_INDENT = "    "
_EMPTY_WORDS = {"", "none", "none yet", "n/a", "tbd", "todo"}


def is_placeholder(text: str) -> bool:
    """Whether the text is a template's `<placeholder>`, or a way of saying "nothing here"."""
    item = text.strip().removeprefix("- ")
    if not item:
        return True
    bare = item.strip("*_ ")
    if item[:2] in ("*(", "_(") and item[-2:] in (")*", ")_"):  # as GSD writes them
        return "\n" not in item
    if bare[:1] == "<" and bare[-1:] == ">":
        return bare.count("<") == 1 and "://" not in bare and "@" not in bare
    return len(bare) < 20 and bare.strip("().-—… ").lower() in _EMPTY_WORDS


def read_prose(lines: list[str]) -> str:
    """The content of a section's lines."""
    text = "\n".join(lines)
    if not text.strip():
        return ""
    if text.lstrip("\n").startswith(_INDENT) and all(
        line.startswith(_INDENT) or not line.strip() for line in lines
    ):
        return "\n".join(line.removeprefix(_INDENT) for line in lines).strip()
    if "<!--" in text and "```" not in text:
        text = _without_comments(text)
    text = text.strip().removesuffix("\n---").removesuffix("\n" + "_" * 70).rstrip()  # mdformat's
    start = 0  # a placeholder may be left above what was added later
    while text[start : start + 1] in ("<", "\n") and (end := text.find("\n\n", start)) > 0:
        if not is_placeholder(text[start:end]):
            break
        start = end + 2
    text = text[start:].strip()
    return "" if is_placeholder(text) else text


def write_prose(text: str, *, allow_fences: bool = True) -> list[str]:
    """Lines that read back as the text: as it is, or as a code block if it could be misread."""
    lines = text.split("\n")
    try:
        outline = Outline(["# -", "", *lines], range(0), "")
    except FileError:
        return _as_code_block(lines)
    structured = len(outline.headings) > 1 or outline.entries or outline.has_unclosed_fence
    # git takes these for conflict markers even inside a fence.
    marked = any(line.startswith(("<<<<<<<", "=======", ">>>>>>>", "|||||||")) for line in lines)
    fenced = outline.fenced and not allow_fences
    if structured or marked or fenced or "<!--" in text or read_prose(lines) != text:
        return _as_code_block(lines)
    return lines


def _as_code_block(lines: list[str]) -> list[str]:
    return [_INDENT + line if line else "" for line in lines]


def _without_comments(text: str) -> str:
    kept = []
    position = 0
    while (start := text.find("<!--", position)) >= 0 and (end := text.find("-->", start)) >= 0:
        kept.append(text[position:start])
        position = end + 3
    return "".join([*kept, text[position:]])
