"""Adding exceptions to ignore rules that would keep threads or the ledger out of git."""

import os

from gitthreads.errors import FileError
from gitthreads.git.repository import Repository, confined
from gitthreads.git.work_tree.status import ignoring_rule
from gitthreads.setup.config_lines import append_lines
from gitthreads.store import paths

_MAX_RULES = 8


def ignored_by(repository: Repository, folder: str) -> tuple[str, int, str] | None:
    """The file, line and pattern that would keep a new thread in this folder out of git."""
    return ignoring_rule(repository, _sample_thread_path(folder))


def unignore(repository: Repository, folder: str) -> list[str]:
    """Stop git ignoring the folder's threads, and return what changed. The folder must exist."""
    names = ["KT-*.json"] if folder == paths.KT_FOLDER else ["**/", "**/*.md"]
    return add_exceptions(
        repository, _sample_thread_path(folder), folder, [*names, paths.INDEX_NAME]
    )


def unignore_folder(repository: Repository, folder: str, names: list[str]) -> list[str]:
    """The same for any folder that exists, and its files that match these patterns."""
    samples = {name: f"{folder}/{name.replace('*', 'a')}" for name in names}
    added = (add_exceptions(repository, samples[name], folder, [name]) for name in names)
    return [change for changes in added for change in changes]


def add_exceptions(repository: Repository, sample: str, target: str, names: list[str]) -> list[str]:
    """Let git see the file `sample`: by `target`, or if that is a folder by these `names` in it."""
    changes: list[str] = []
    # One rule can hide another, so ask git again after each.
    for _ in range(_MAX_RULES):
        rule = ignoring_rule(repository, sample)
        if rule is None:
            return changes
        source, line, pattern = rule
        if os.path.basename(source) == ".gitignore" and not os.path.isabs(source):
            location, base = confined(repository, source), os.path.dirname(source)
        else:  # a rule that is not committed gets an exception that is not committed either
            location, base = os.path.join(repository.common_dir, "info", "exclude"), ""
        added = _exceptions(repository, target, base, names)
        append_lines(location, added)
        changes.append(
            f"{os.path.relpath(location, repository.root)}: added {' '.join(added)}, "
            f"because `{pattern}` ignored {target}"
        )
    cause = f"`{pattern}` still keeps {target} out of git"
    raise FileError(cause, path=source, line=line, hint="remove that rule")


def _sample_thread_path(folder: str) -> str:
    return paths.path_of("KT-001" if folder == paths.KT_FOLDER else "a", folder == paths.KT_FOLDER)


def _exceptions(repository: Repository, target: str, base: str, names: list[str]) -> list[str]:
    """git never looks inside an ignored folder, so unignore each parent and ignore its contents."""
    parts = target.removeprefix(base).strip("/").split("/") if target != base else []
    levels = ["/".join(parts[: depth + 1]) for depth in range(len(parts))]
    while levels and not ignoring_rule(repository, os.path.join(base, levels[0])):
        del levels[0]
    if not levels:  # the rule names the files, not a folder
        inside = "".join(f"/{part}" for part in parts)
        return [f"!{inside}/{name}" for name in names]
    opened = [line for level in levels[:-1] for line in (f"!/{level}/", f"/{level}/*")]
    return [*opened, f"!/{levels[-1]}" + ("/" if names else "")]
