"""Merging index.json by id. It is derived, so a best guess beats a conflict."""

from typing import Any

from gitthreads import times
from gitthreads.branches.merge.three_way import changed, disagree, merge_order, survivors
from gitthreads.errors import FileError
from gitthreads.formats.encoding import decode
from gitthreads.formats.json.index_json import BETWEEN_ROWS, render_index, render_row
from gitthreads.formats.json.text import load_json
from gitthreads.store import paths

Row = dict[str, Any]
_PROGRESS = ["open", "in_progress", "resolved", "closed"]


def merge_index(base: bytes, ours: bytes, theirs: bytes, path: str) -> bytes:
    """Raises FileError if a side is not an index, or the rows show one thread under two ids."""
    left, right = _rows(ours, path), _rows(theirs, path)
    try:
        before = _rows(base, path)
    except FileError:
        before = {}
    rows = {
        name: _merge_row(before.get(name), left.get(name), right.get(name))
        for name in sorted(survivors(before, left, right), key=paths.id_order)
    }
    # Two clones that renamed one thread differently have no other file in conflict.
    only_ours = {_title_and_opened(row): name for name, row in left.items() if name not in right}
    for name, row in rows.items():
        twin = only_ours.get(_title_and_opened(row)) if name not in left else None
        if twin in rows and ":" in str(row.get("opened")):
            raise FileError(f"{twin} and {name} may be one thread", path=path)
    merged = render_index(BETWEEN_ROWS.join(map(render_row, rows.values())))
    return merged.replace(b"\n", b"\r\n") if b"\r\n" in ours[:8] else merged


def _rows(data: bytes, path: str) -> dict[str, Row]:
    index = load_json(decode(data, path).text, path)
    rows = index.get("threads") if isinstance(index, dict) else None
    if not isinstance(rows, list) or not all(map(_is_row, rows)):
        raise FileError("not an index of threads", path=path)
    return {row["id"]: row for row in rows}


def _is_row(row: object) -> bool:
    kinds = {"tags": list, "entry_count": int, "last_activity": str, "resolution": str}
    return (
        isinstance(row, dict)
        and isinstance(row.get("id"), str)
        and all(row.get(key) is None or isinstance(row[key], kind) for key, kind in kinds.items())
    )


def _title_and_opened(row: Row) -> str:
    return repr((row.get("title"), row.get("opened")))


def _merge_row(base: Row | None, ours: Row | None, theirs: Row | None) -> Row:
    if not (ours and theirs and disagree(base, ours, theirs)):
        return changed(base, ours, theirs) or {}
    if ours.get("opened") != theirs.get("opened"):  # two threads, whose own file is in conflict
        return ours
    versions = (base or {}, ours, theirs)
    row = {key: changed(*(one.get(key) for one in versions)) for key in ours | theirs}
    later = max(
        ours,
        theirs,
        key=lambda one: (times.instant(one.get("last_activity")), one.get("resolution") or ""),
    )
    counts = [one.get("entry_count") or 0 for one in versions]
    merged = {
        "last_activity": later.get("last_activity"),
        "tags": merge_order(*(list(map(str, one.get("tags") or ())) for one in versions)),
        "entry_count": max(0, counts[1] + counts[2] - counts[0]) if base else max(counts),
    }
    if disagree(*(one.get("status") for one in versions)):
        known = [one["status"] for one in (ours, theirs) if one.get("status") in _PROGRESS]
        merged["status"] = max(known, key=_PROGRESS.index, default=row.get("status"))
    if disagree(*(one.get("resolution") for one in versions)):
        resolutions = (one.get("resolution") for one in (later, ours, theirs))
        merged["resolution"] = next(filter(None, resolutions), None)
    return row | {key: value for key, value in merged.items() if key in row}
