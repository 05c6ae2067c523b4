"""Linux's /proc. Each of these can find nothing: a process may end, or be another user's."""

import os


def read(name: str) -> str:
    try:
        with open(f"/proc/{name}", "rb") as file:
            return os.fsdecode(file.read())
    except OSError:
        return ""


def stat(pid: int | str) -> list[str]:
    """The fields that follow the program's name, which may hold spaces and brackets."""
    return read(f"{pid}/stat").rpartition(")")[2].split()


def names(folder: str = "") -> list[str]:
    try:
        return os.listdir(f"/proc/{folder}")
    except OSError:
        return []


def target(link: str) -> str:
    try:
        return os.readlink(f"/proc/{link}")
    except OSError:
        return ""
