"""Links that lead out of the work tree, which only this clone's own settings can allow."""

from __future__ import annotations

import os

from gitthreads.errors import FileError
from gitthreads.git.process import ask
from gitthreads.text import one_line, shell_word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitthreads.git.process import Worktree

# It names the folder, so that a pull that points the link elsewhere is refused again.
LINKED_FOLDER = "gitthreads.linkedFolder"
_LINKABLE = ("/.planning", "/.aether", "/.aether/data", "/threads", "/.ai-dev-baseline")


def allowed_folders(worktree: Worktree) -> list[str]:
    named = ask(worktree, "config", "--local", "--path", "-z", "--get-all", LINKED_FOLDER).fields
    return [os.path.realpath(os.path.join(worktree.root, name)) for name in named if name]


def is_within(real: str, folder: str) -> bool:
    return f"{real}/".startswith(f"{folder}/") and ".git" not in real.lower().split("/")


def refusal(root: str, path: str, real: str) -> FileError:
    hint, above = "replace the link with what it points to", path
    while above:
        location = os.path.join(root, above)
        folder = os.path.realpath(location)
        if location.endswith(_LINKABLE) and os.path.islink(location) and is_within(real, folder):
            command = f"git config --add {LINKED_FOLDER} {one_line(shell_word(folder))}"
            hint = f"if you trust that folder, allow it in this clone: `{command}`"
        above = above.rpartition("/")[0]
    cause = "a symbolic link leads out of the repository, so it is neither read nor written"
    return FileError(cause, path=path, hint=hint)
