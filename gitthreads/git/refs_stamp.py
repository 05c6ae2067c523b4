"""Telling that no branch has moved, without starting git."""

import os
from contextlib import suppress

from gitthreads.git.repository import Repository


def refs_stamp(repository: Repository) -> list[tuple[int, int, int]]:
    """It changes whenever HEAD, a branch or a remote-tracking branch does, or the clone's config.

    git moves a ref by renaming a file, which shows in that file's folder.
    """
    common, own = repository.common_dir, repository.git_dir
    places = [f"{own}/HEAD", f"{own}/reftable", f"{common}/reftable"]
    places += [f"{common}/packed-refs", f"{common}/config"]
    for kind in ("heads", "remotes"):
        places += [folder for folder, _, _ in os.walk(f"{common}/refs/{kind}")]
    stamp = []
    for place in places:
        with suppress(OSError):
            info = os.stat(place)
            stamp.append((info.st_ino, info.st_size, info.st_ctime_ns))
    return stamp
