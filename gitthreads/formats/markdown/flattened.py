"""Front matter that a formatter took for markdown.

With no plugin, mdformat reads the first `---` as a rule and the second as the underline of a
heading, and so leaves a rule and `## key: value key: value`.
"""

import re

from gitthreads.formats.yaml_block import quoted

_KEY = r"[a-z][\w-]*+:(?= |\Z)"
_QUOTED = r"""'(?:[^']|'')*+'|"(?:\\.|[^"\\])*+\""""


def is_rule(line: str) -> bool:
    return line.rstrip() == "---" or (len(line) > 2 and not line.rstrip().strip("_"))


def unflatten(lines: list[str]) -> tuple[int, list[str]] | None:
    """How many lines the flattened block takes up, and the block with its delimiters."""
    if len(lines) < 3 or not lines[0].strip() or not is_rule(lines[0]) or lines[1].strip():
        return None
    if not re.match(_KEY, lines[2].removeprefix("## ")):
        return None
    # After a list, the second `---` is a rule too.
    end = next((at for at in range(2, len(lines)) if _ends_block(lines[at])), None)
    if end is None or not (is_rule(lines[end]) or re.match(f"## {_KEY}", lines[end])):
        return None
    typed = lines[2 : end + (not is_rule(lines[end]))]
    text = " ".join(line.removeprefix("## ").strip() for line in typed if line.strip())
    text = re.sub(r"\\([*_\[\]<>#`\\&|~-])", r"\1", text)
    block, seen = [], set()
    for key, value in re.findall(
        rf"({_KEY}) ?((?:{_QUOTED})?.*?)(?:(?:^| |(?<= ))(?={_KEY})|\Z)", text
    ):
        if key == "predicate:" and not re.fullmatch(r"""(['"]?)\w[\w ./:=@+-]*\1|''|\"\"""", value):
            # Its spaces or backslashes may have been changed, so it must not run.
            block += ['predicate: ""', f"predicate_as_formatted: {_as_yaml(value)}"]
        else:  # a repeated key was nested in another
            block.append(f"{'# ' * (key in seen)}{key} {_as_yaml(value)}".rstrip())
        seen.add(key)
    return end + 1, ["---", *block, "---"]


def unflatten_wait(lines: list[str]) -> tuple[int, list[str]] | None:
    """The same for a block with comments or capitals, which only a wait's keys tell from prose."""
    ends = (at for at in range(2, len(lines)) if lines[at].startswith("## ") or is_rule(lines[at]))
    typed = lines[2 : next(ends, 1) + 1]
    comments = [line for line in typed if line.startswith("# ")]
    text = "\n".join(line for line in typed if line not in comments).strip()
    keys = rf"(?im)(?:^(?:## )?{_KEY}|(?<= )(?:predicate|expected_by):)"
    text = re.sub(keys, lambda key: key[0].lower(), text)
    if not all(re.search(rf"(?<!\S){key}: ", text) for key in ("predicate", "expected_by")):
        return None
    found = unflatten([*lines[:2], *text.split("\n")])
    return found and (2 + len(typed), ["---", *comments, *found[1][1:]])


def _ends_block(line: str) -> bool:
    return line.startswith("#") or (bool(line.strip()) and is_rule(line))


def _as_yaml(value: str) -> str:
    if value.startswith("- "):
        return f"[{', '.join(map(_as_yaml, value[2:].split(' - ')))}]"
    value = re.sub(r"^[>|][+-]? ", "", value)
    is_yaml = re.fullmatch(r"""'([^']|'')*'|"[^"\\]*"|\[[^\[\]]*\]|(\w((?!: | #).)*)?""", value)
    return value if is_yaml else quoted(value)
