"""git's own line-by-line merge of three texts. It needs no repository."""

import os
from collections.abc import Sequence

from gitthreads.errors import GitError

# Inherited from git, and perhaps relative to another folder.
_PLACES = ("GIT_DIR", "GIT_WORK_TREE")


def merge_file(texts: Sequence[bytes], *options: str) -> tuple[bytes, bool]:
    """The merge of base, ours and theirs, and whether it is free of conflicts."""
    import subprocess
    import tempfile

    base, ours, theirs = texts
    versions = {"ours": ours, "base": base, "theirs": theirs}
    # Another style would stop git from narrowing a conflict to the lines that differ.
    command = ["git", "-c", "merge.conflictStyle=merge", "merge-file", "--stdout", *options]
    try:
        with tempfile.TemporaryDirectory() as folder:
            for name, data in versions.items():
                with open(os.path.join(folder, name), "wb") as file:
                    file.write(data)
            elsewhere = {key: value for key, value in os.environ.items() if key not in _PLACES}
            done = subprocess.run(
                [*command, *versions], cwd=folder, env=elsewhere, capture_output=True
            )
    except OSError as error:
        raise GitError(f"cannot run git merge-file: {error.strerror}") from error
    if not 0 <= done.returncode < 128:  # otherwise it is the number of conflicts
        raise GitError(f"git failed: {done.stderr.decode('utf-8', 'replace').strip()}")
    return done.stdout, done.returncode == 0
