"""The model that `init --meaning` set up for this user."""

import json
import os
from importlib.util import find_spec
from typing import NamedTuple

from gitthreads.config.folders import cache_folder, meaning_file
from gitthreads.errors import FileError, Note
from gitthreads.text import one_line

SET_UP = "run `gitthreads init --meaning`"
# How long a command embeds what is new. `init` has no limit.
COMMAND_SECONDS = 5.0


class ModelError(FileError):
    """Meaning is turned on and cannot be used, so readers fall back on words."""

    def as_notice(self) -> str:
        if not self.hint:  # nothing is wrong
            return Note(f"matched by words only: {self.message}")
        return f"matched by words only: {one_line(self.message, 200)}; {self.hint}"


class Installed(NamedTuple):
    """`hashes` has each file's SHA-256. `origin` is a name on the hub, or a folder."""

    origin: str
    hashes: dict[str, str]
    # What turns this model's cosines into those of the default, for which thresholds are set.
    scale: float = 1
    offset: float = 0
    is_multilingual: bool = False


def model_folder() -> str:
    return os.path.join(cache_folder(), "model")


def read_installed() -> Installed:
    try:
        with open(meaning_file(), "rb") as file:
            origin, hashes, scale, offset, is_multilingual = Installed(**json.load(file))
        return Installed(str(origin), dict(hashes), float(scale), float(offset), is_multilingual)
    except (OSError, ValueError, TypeError) as error:
        raise ModelError(f"cannot be read: {error}", path=meaning_file(), hint=SET_UP) from error


def require_extra(*more: str) -> None:
    for package in ("numpy", "onnxruntime", "tokenizers", *more):
        if not find_spec(package):
            raise ModelError(
                f"the `meaning` extra is not installed ({package} is missing)",
                hint="in gitthreads' checkout, run `pipx install --force '.[meaning]'`",
            )
