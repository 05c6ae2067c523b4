"""The edits in a patch of the `*** Begin Patch` kind, which several agents' models write."""

from gitthreads.agents.event import Edit

_UPDATE, _ADD, _DELETE = "*** Update File: ", "*** Add File: ", "*** Delete File: "
_MOVE = "*** Move to: "


def is_patch(text: str) -> bool:
    return "*** Begin Patch" in text or text.startswith((_UPDATE, _ADD, _DELETE))


def edits_in(patch: str) -> list[Edit]:
    """One edit for each hunk, with its context. Where a file is moved to gets an empty one."""
    edits = []
    for header, lines in _sections(patch):
        path = _path_in(header)
        if not header.startswith(_UPDATE):
            edits.append(Edit(path, None, _side(lines, "+")))
            continue
        hunks: list[list[str]] = [[]]
        for line in lines:
            if line.startswith("@@"):
                hunks.append([])
            elif line[:1] in ("", " ", "+", "-"):
                hunks[-1].append(line)
        changes = [Edit(path, _side(hunk, "-"), _side(hunk, "+")) for hunk in hunks if hunk]
        edits += changes or [Edit(path, "", "")]
        edits += [Edit(_path_in(line), "", "") for line in lines if line.startswith(_MOVE)]
    return edits


def _sections(patch: str) -> list[tuple[str, list[str]]]:
    sections: list[tuple[str, list[str]]] = []
    for line in patch.partition("\n*** End Patch")[0].rstrip("\n").split("\n"):
        if line.startswith((_UPDATE, _ADD, _DELETE)):
            sections.append((line, []))
        elif sections:
            sections[-1][1].append(line)
    return sections


def _path_in(header: str) -> str:
    return header.partition(": ")[2].strip()


def _side(lines: list[str], sign: str) -> str:
    """The text before the change (`-`) or after it (`+`)."""
    return "".join(f"{line[1:]}\n" for line in lines if line[:1] in (sign, " ", ""))
