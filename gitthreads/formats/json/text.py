"""Reading JSON strictly, with errors that name the line."""

import json
from collections import Counter

from gitthreads.errors import FileError
from gitthreads.formats import limits
from gitthreads.formats.lines import conflict_error, is_conflict_marker


def load_json(text: str, path: str) -> object:
    """The value in the text, or a FileError with the line that is wrong."""
    try:
        value = json.loads(text, strict=False, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise _invalid(text, path, error) from None
    except RecursionError:
        raise _too_deep(path) from None
    except _Repeated as repeated:
        key = json.dumps(repeated.args[0], ensure_ascii=False)
        line = text.count("\n", 0, max(0, text.rfind(key))) + 1
        cause = f"the key {key} is there twice in one object"
        raise FileError(cause, path=path, line=line, hint="remove one of them") from None
    except ValueError as error:
        raise FileError("a number is too long", path=path, hint="put it in quotes") from error
    if text.count("[") + text.count("{") > limits.NESTING and _depth(value) > limits.NESTING:
        raise _too_deep(path)
    return value


class _Repeated(Exception):
    pass


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    members = dict(pairs)
    if len(members) < len(pairs):
        raise _Repeated(Counter(key for key, _ in pairs).most_common(1)[0][0])
    return members


def _depth(value: object) -> int:
    depth, level = 0, [value]
    while level := [item for item in level if isinstance(item, dict | list)]:
        depth += 1
        level = [
            inner
            for item in level
            if isinstance(item, dict | list)
            for inner in (item.values() if isinstance(item, dict) else item)
        ]
    return depth


def _invalid(text: str, path: str, error: json.JSONDecodeError) -> FileError:
    for number, line in enumerate(text.split("\n"), 1):
        if is_conflict_marker(line):
            return conflict_error(path, number)
    cause = f"not valid JSON: {error.msg.removesuffix(' at')}" if text.strip() else "it is empty"
    return FileError(cause, path=path, line=error.lineno, hint="fix it, or restore it from git")


def _too_deep(path: str) -> FileError:
    return FileError(
        f"nested past the limit of {limits.NESTING} levels", path=path, hint="flatten it"
    )
