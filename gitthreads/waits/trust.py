"""Which predicates this user has approved, for which repository.

Approvals live outside the repository, as one empty file each, so that no pull can add one.
"""

import os
from hashlib import sha256

from gitthreads.config.folders import state_folder
from gitthreads.git.process import ask, literal
from gitthreads.git.repository import Repository
from gitthreads.system.files import as_file_error

# Blank-looking characters that Python counts as printable.
_FILLERS = "\u034f\u115f\u1160\u2800\u3164\uffa0"


def came_by_git(repository: Repository, location: str) -> bool:
    """Whether git tracks this file, so that a pull could change it (home may be a work tree)."""
    root = os.path.join(repository.root, "")
    for path in {os.path.abspath(location), os.path.realpath(location)}:
        if path.startswith(root):
            inside = path.removeprefix(root)
            tracked = ask(repository, "ls-files", "-z", "--", literal(inside.split(os.sep)[0]))
            # A tracked link or submodule on the way there counts as well.
            if not tracked.ok or any(
                f"{inside}/".startswith(f"{name}/") for name in tracked.fields
            ):
                return True
    return False


class Approvals:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._folder = os.path.join(state_folder(), "approved", _digest(repository.common_dir))

    def __contains__(self, predicate: str | None) -> bool:
        if not predicate or not os.path.isfile(location := self._location(predicate)):
            return False
        return not came_by_git(self._repository, location)

    def add(self, predicate: str) -> None:
        try:
            os.makedirs(self._folder, mode=0o700, exist_ok=True)
            os.close(os.open(self._location(predicate), os.O_CREAT | os.O_WRONLY, 0o600))
        except OSError as error:
            raise as_file_error("record the approval", self._folder, error) from error

    def remove(self, predicate: str | None) -> int:
        """Withdraw one approval, or with None all of this repository's, and count them."""
        known = os.listdir(self._folder) if os.path.isdir(self._folder) else []
        names = [name for name in known if predicate is None or name == _digest(predicate)]
        try:
            for name in names:
                os.unlink(os.path.join(self._folder, name))
        except OSError as error:
            raise as_file_error("withdraw the approval", self._folder, error) from error
        return len(names)

    def _location(self, predicate: str) -> str:
        return os.path.join(self._folder, _digest(predicate))


def visible(predicate: str) -> str:
    """The command with invisible characters written as <U+XXXX>."""
    import unicodedata

    def spelled(char: str) -> str:
        unseen = not char.isprintable() or char in _FILLERS or unicodedata.category(char) == "Mn"
        return f"<U+{ord(char):04X}>" if unseen and char != "\n" else char

    return "".join(map(spelled, predicate))


def _digest(text: str) -> str:
    return sha256(text.encode("utf-8", "surrogatepass")).hexdigest()
