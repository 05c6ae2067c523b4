"""Choosing the id of a new thread."""

import os
import unicodedata

from gitthreads.errors import ThreadError, UsageError
from gitthreads.git.repository import Repository
from gitthreads.git.work_tree.status import sparse_paths
from gitthreads.model import short_hash
from gitthreads.secrets import mask
from gitthreads.store import paths
from gitthreads.store.packages import visible_folders
from gitthreads.system.files import as_file_error
from gitthreads.text import composed, one_line, shell_word

_SLUG_CHARACTERS = 60
_NAME_BYTES = 240  # file systems allow 255, with the extension


def slug_of(title: str, limit: int = _SLUG_CHARACTERS) -> str:
    """The title in kebab case, with letters of any script kept."""
    # A file's name cannot be redacted.
    letters = composed(mask(title).lower()).replace("'", "").replace("’", "")
    words = "".join(char if _is_letter(char) else " " for char in letters).split()
    slug = "-".join(words)
    if len(slug) > limit:
        cut = slug.rfind("-", 0, limit + 1)
        slug = slug[: cut if cut > limit // 2 else limit].rstrip("-")
    if not any(char.isalnum() for char in slug):
        return f"thread-{short_hash(title)}"
    is_reserved = not paths.is_thread_name(f"{slug}.md", kt=False) or looks_like_kt(slug)
    return composed(f"{slug}-thread" if is_reserved else slug)


def looks_like_kt(thread_id: str) -> bool:
    return thread_id.upper().startswith("KT-") and paths.kt_number(thread_id) is not None


def checked_id(thread_id: str, kt: bool) -> str:
    """Validate and normalise a user's id, so that it can only name a thread file."""
    if kt:
        if not looks_like_kt(thread_id) or "/" in thread_id:
            raise UsageError(
                f"a JSON thread's id is KT- and a number, not {thread_id!r}",
                hint="leave out --id, or use --format markdown",
            )
        return paths.kt_id(paths.kt_number(thread_id) or 0)
    thread_id = composed(thread_id)
    parts = thread_id.split("/")
    if (
        not thread_id.isprintable()
        or any(char in '\\:*?"<>|' for char in thread_id)  # Windows could not check it out
        or any(part != part.strip() or part.startswith("-") for part in parts)
        or len(thread_id.encode()) > _NAME_BYTES
        or not paths.is_thread_path(paths.path_of(thread_id, kt=False))
    ):
        raise UsageError(
            f"{one_line(thread_id, 80)!r} cannot be a thread's id",
            hint="use letters, digits and dashes, and not README, INDEX or TEMPLATE",
        )
    return thread_id


def refuse_if_taken(repository: Repository, thread_id: str, *, is_new_number: bool = False) -> None:
    """Letter case is ignored, since it is on the usual macOS and Windows file systems."""
    for kt in (False, True) if looks_like_kt(thread_id) and not is_new_number else (False,):
        path = paths.path_of(thread_id, kt)
        hidden = sparse_paths(repository, paths.folder_of(path))
        taken = _existing_variant(repository, path) or _first_variant(path, hidden)
        for folder in () if kt else visible_folders(repository)[len(paths.FOLDERS) :]:
            taken = taken or _existing_variant(repository, f"{folder}/{thread_id}.md")
        if taken:
            name = shell_word(paths.id_of(taken))
            raise ThreadError(
                f"the thread {name} already exists ({taken})",
                hint=f"run `gitthreads resume {name}`, or choose another title or an --id",
            )


def _existing_variant(repository: Repository, path: str) -> str | None:
    """An existing file with this path, ignoring letter case and Unicode normalisation."""
    found = paths.folder_of(path)
    for wanted in path.removeprefix(f"{found}/").split("/"):
        try:
            name = _first_variant(wanted, os.listdir(repository.path(found)))
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise as_file_error("read", found, error) from error
        if name is None:
            return None
        exact = os.path.lexists(repository.path(f"{found}/{wanted}"))
        found = f"{found}/{wanted if exact else name}"
    return found


def _first_variant(wanted: str, names: list[str]) -> str | None:
    # Folded as one text, since there may be ten thousand of them.
    folded = paths.folded("\0".join(names)).split("\0")
    key = paths.folded(wanted)
    return names[folded.index(key)] if key in folded else None


def _is_letter(char: str) -> bool:
    if char.isalnum() or char.isascii():
        return char.isalnum()
    # Vowel signs are part of a word in many scripts; an emoji's variation selector is not.
    return unicodedata.category(char) in ("Mn", "Mc") and not "\ufe00" <= char <= "\ufe0f"
