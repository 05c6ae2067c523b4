"""The switch of the hook that gates `gh pr create`, in the user's own JSON settings."""

from gitthreads.config.folders import config_files
from gitthreads.errors import FileError
from gitthreads.formats.encoding import decode
from gitthreads.formats.json.text import load_json
from gitthreads.git.clone import came_by_git
from gitthreads.git.repository import Repository
from gitthreads.system.files import read_file

_SWITCH = "enforce_pr_create_thread"


def gate_is_on(repository: Repository) -> bool:
    for location in config_files():
        try:
            settings = load_json(decode(read_file(location, 1 << 20) or b"{}", "").text, location)
        except FileError:
            continue
        switched_on = isinstance(settings, dict) and settings.get(_SWITCH) is True
        if switched_on and not came_by_git(repository, location):
            return True
    return False
