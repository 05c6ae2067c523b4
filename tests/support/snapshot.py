"""A folder's contents in memory, from where they are quicker to write than to copy."""

import os
import stat


def take(folder, name=""):
    """The mode, content and time of everything in it by name, each folder before what it holds."""
    path = f"{folder}{name}"
    try:
        info = os.lstat(path)
    except FileNotFoundError:
        return {}
    if stat.S_ISLNK(mode := info.st_mode):
        return {name: (mode, os.readlink(path), None)}
    if stat.S_ISREG(mode):
        with open(path, "rb", 0) as file:
            return {name: (mode, file.read(), info.st_mtime_ns)}
    found = {name: (mode, None, None)}
    for inner in os.listdir(path):
        found |= take(folder, f"{name}/{inner}")
    return found


def restore(folder, now, wanted):
    """Change the folder from one snapshot to another."""
    for name in reversed(now):
        if now[name] != wanted.get(name):
            (os.rmdir if now[name][1] is None else os.unlink)(f"{folder}{name}")
    for name, (mode, content, time) in wanted.items():
        path = f"{folder}{name}"
        if now.get(name) == wanted[name]:
            continue
        if stat.S_ISDIR(mode):
            os.makedirs(path, stat.S_IMODE(mode))
        elif stat.S_ISLNK(mode):
            os.symlink(content, path)
        else:
            with open(os.open(path, os.O_WRONLY | os.O_CREAT, stat.S_IMODE(mode)), "wb") as file:
                file.write(content)
            os.utime(path, ns=(time, time))  # the index's seal is its time
