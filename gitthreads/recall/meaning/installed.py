"""The model that `init --meaning` set up for this user, and loading it."""

import json
import os
from collections.abc import Callable
from functools import lru_cache, partial
from importlib.util import find_spec
from typing import TYPE_CHECKING, NamedTuple

from gitthreads.config.folders import cache_folder, meaning_file
from gitthreads.errors import FileError, Note
from gitthreads.index.index import Index
from gitthreads.recall.ranking.question import QuestionTerms
from gitthreads.text import one_line

if TYPE_CHECKING:
    from gitthreads.recall.meaning.model import Model
    from gitthreads.recall.meaning.nearness import Nearness
    from gitthreads.recall.meaning.vectors import Vectors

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


def load_model(folder: str, installed: Installed) -> "Model":
    require_extra()
    # Or onnxruntime reports its use to its maker over the network. It is read at the import.
    os.environ.update(ORT_DISABLE_TELEMETRY="1")
    try:
        from gitthreads.recall.meaning.model import Model  # 0.15 s

        return Model(folder, installed)
    except Exception as error:  # the libraries' errors have no other base
        raise ModelError(f"the model cannot be loaded: {error}", hint=SET_UP) from error


def open_vectors(index: Index) -> "Vectors":
    model = _loaded(model_folder(), json.dumps(read_installed()))
    from gitthreads.recall.meaning.vectors import Vectors

    return Vectors(index, model)


def prepare_nearness(
    index: Index, text: str, question: QuestionTerms, seconds: float
) -> Callable[[], "Nearness"]:
    """Embed what is new for at most `seconds`. Call the result inside `Index.query`."""
    vectors = open_vectors(index)
    from gitthreads.recall.meaning.nearness import Nearness

    if not vectors.model.reads(text):
        raise ModelError("the model reads only English")
    if seconds:
        vectors.fill(seconds)
    return partial(Nearness, vectors, text, question)


@lru_cache(maxsize=1)
def _loaded(folder: str, installed: str) -> "Model":
    """A server loads it once."""
    if not os.path.isdir(folder):
        raise ModelError("the model is no longer in the cache", path=folder, hint=SET_UP)
    return load_model(folder, Installed(*json.loads(installed)))
