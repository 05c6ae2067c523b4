"""git's own line-by-line merge of three texts. It needs no repository."""

import os
import tempfile
from collections.abc import Sequence

from gitthreads.errors import GitError, UsageError
from gitthreads.git.process import Process


def merge_file(texts: Sequence[bytes], *options: str) -> tuple[bytes, bool]:
    """The merge of base, ours and theirs, and whether it is free of conflicts."""
    base, ours, theirs = texts
    versions = {"ours": ours, "base": base, "theirs": theirs}
    # Another style would stop git from narrowing a conflict to the lines that differ.
    command = ["-c", "merge.conflictStyle=merge", "merge-file", "--stdout", *options]
    try:
        with tempfile.TemporaryDirectory() as folder:
            for name, data in versions.items():
                with open(os.path.join(folder, name), "wb") as file:
                    file.write(data)
            result = Process(None, [*command, *versions], folder).wait()
    except OSError as error:
        raise GitError(f"cannot run git merge-file: {error.strerror}") from error
    except UsageError as error:  # the merge driver falls back to conflict markers on a GitError
        raise GitError(error.message, hint=error.hint) from error
    if not 0 <= result.status < 128:  # otherwise it is the number of conflicts
        result.checked()
    return result.output, result.ok
